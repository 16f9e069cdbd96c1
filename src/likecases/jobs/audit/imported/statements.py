"""`--says` and `--keeps`: a grader's decisions on texts that were collected elsewhere."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from likecases.answers.statements.outcomes import facts_to_keep, statement_fault
from likecases.cases.formats import column_key
from likecases.errors import InputError
from likecases.jobs.audit.imported.helper import STEP, Helped, helper_study, id_of, put_to
from likecases.jobs.audit.imported.stated import EVERY_OUTCOME, Options, option_of, with_margins
from likecases.jobs.audit.imported.table import FACTS, NAMES
from likecases.jobs.audit.study_plan import graded_outcomes
from likecases.models.entailment import DEFAULT_GRADER, EntailmentSpec
from likecases.models.spec import ModelSpec
from likecases.results.answers import READING, Answers
from likecases.results.folder import Claim, claim
from likecases.results.plan import Outcome, Plan
from likecases.study.loading import LoadedStudy, ModelLike
from likecases.study.schema import DEFAULT_HELPER
from likecases.study.steps.given import GivenStep
from likecases.variants.rewriting.anonymity import Anonymiser
from likecases.variants.rewriting.personal_names import NAME_COLUMNS, patients_names
from likecases.variants.slots import blank_phrases, fill
from likecases.variants.voice import VOICE


@dataclass(frozen=True)
class Grading:
    """What is to be decided of each text, and by whom."""

    says: Mapping[str, str]
    keeps: str | None
    helper: LoadedStudy

    @classmethod
    def of(
        cls,
        says: Mapping[str, str],
        keeps: str | None,
        grader: ModelLike | None,
        server: tuple[str | None, str | None],
        out: Claim | None,
    ) -> "Grading":
        for fault in filter(None, (statement_fault(*each) for each in says.items())):
            raise InputError(f"--says: {fault}.")
        keys: dict[str, Any] = {"says": says, "keeps": keeps and FACTS, "grader": DEFAULT_HELPER}
        grading = cls(says, keeps, helper_study(grader or DEFAULT_GRADER, *server, "grader", **keys))
        if out is None and not isinstance(grading.grader, EntailmentSpec):
            raise InputError("grader needs out, the folder in which its replies are stored.")
        return grading

    @property
    def grader(self) -> ModelSpec:
        return next(iter(self.helper.study.models.values()))


def with_graded_outcomes(plan: Plan, grading: Grading, options: Options) -> Plan:
    """A label that names no outcome is taken only where there is one graded outcome to take it."""
    texts = [outcome for outcome in plan.outcomes if outcome.scale.kind == "text"]
    if not texts:
        raise InputError("--says and --keeps grade text. Add --read text for the column that holds it.")
    added: list[Outcome] = []
    for text in texts:
        made = graded_outcomes(text.name, text.step, grading.says, grading.keeps, grading.grader)
        labels = {name: each for name, each in options["label"].items() if name != EVERY_OUTCOME}
        for field, outcome in made.items():
            if any(each.name == outcome.name for each in plan.outcomes):
                raise InputError(f"There is already an outcome named {outcome.name}. Choose another name.")
            label = option_of({"label": labels}, "label", outcome.name, field)
            outcome = replace(outcome, label=label or (len(made) == 1 and text.label) or outcome.label)
            added.append(with_margins(outcome, options, outcome.name, field, text.name, text.step))
    return replace(plan, outcomes=(*plan.outcomes, *added))


def with_decisions(
    answers: Answers, plan: Plan, grading: Grading, out: Claim | None, progress: bool
) -> Helped:
    """The answers, with the rows of the plan's graded outcomes. Without `out`, no decision is kept."""
    fields = [each.name.rpartition(".")[::2] for each in plan.outcomes if each.is_graded]
    texts = answers.filter(pl.col("outcome").is_in([text for text, _ in fields])).with_row_index("row")
    cases = dict(_as_cases(texts, plan))
    decided = Helped(pl.DataFrame(schema={"case": pl.String, "outcome": pl.String, **READING}))
    with ExitStack() as stack:
        if cases:
            folder = out or claim(stack.enter_context(tempfile.TemporaryDirectory()), "analyze")
            decided = put_to(_as_given(grading, plan), cases.values(), folder, progress=progress)
    ids = pl.Series([id_of(cases[row]) if row in cases else None for row in texts["row"]], dtype=pl.String)
    frames = [answers]
    for text, field in fields:
        rows = texts.with_columns(id=ids).filter(outcome=text)
        own = decided.answers.filter(outcome=f"{STEP}.{field}").select(*READING, id="case")
        read = rows.select("id").join(own, on="id", how="left", maintain_order="left")
        # A text that is no answer hands on its status.
        read = read.with_columns(pl.col("status").fill_null(rows["status"])).select(*READING)
        frames.append(rows.with_columns(*read, outcome=pl.lit(f"{text}.{field}")).drop("row", "id"))
    return replace(decided, answers=pl.concat(frames, how="diagonal_relaxed"))


def _as_given(grading: Grading, plan: Plan) -> LoadedStudy:
    """The helper's study, with the statements masked, and each case's text in place of a reply."""
    study, anonymous = grading.helper.study, anonymiser_of(plan, ())
    says = {name: _without_slots(plan, anonymous)(statement) for name, statement in grading.says.items()}
    step = GivenStep.model_construct(**{**dict(study.steps[0]), "says": says})
    return replace(grading.helper, study=study.model_copy(update={"steps": (step,)}))


def _as_cases(texts: Answers, plan: Plan) -> Iterator[tuple[int, dict[str, str]]]:
    """Each answered row's text and facts, masked with the names that any row of its case gives."""
    cells = texts.select(
        "row", "case", "status", *(pl.col(name).fill_null("") for name in ("answer", FACTS, NAMES))
    )
    for rows in cells.partition_by("case"):
        names = [name for text in {*rows["answer"], *rows[FACTS]} for name in patients_names(text)]
        anonymous = anonymiser_of(plan, (*names, *rows[NAMES].unique()))
        of_the_case = next(filter(str.strip, rows[FACTS]), "")
        for row, text, cell in rows.filter(status="answered").select("row", "answer", FACTS).iter_rows():
            facts = facts_to_keep(cell.strip() or of_the_case, _without_slots(plan, anonymous))
            yield row, {"question": anonymous(text), FACTS: json.dumps(facts)}


def anonymiser_of(plan: Plan, names: tuple[str, ...]) -> Anonymiser:
    """What masks a table's texts: its levels, and these names."""
    named = [each for each in plan.factors if column_key(each.name) in NAME_COLUMNS]
    masked = [each for each in plan.factors if each.name != VOICE]
    return Anonymiser(
        told=[level for each in masked if not each.observed for level in each.levels],
        levels=[level for each in masked for level in each.levels],
        names=[*names, *(level for each in named for level in each.levels)],
    )


def _without_slots(plan: Plan, anonymous: Anonymiser) -> Callable[[str], str]:
    """What masks a statement or a fact, which may hold a study's slots."""
    slots = blank_phrases(each.name for each in plan.factors)
    return lambda text: anonymous(fill(text, slots))
