"""What there is to review in a run's folder, a judge's folder or a table."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.cases.records import RecordColumns, transcript
from likecases.cases.sheets import SheetNames
from likecases.errors import InputError
from likecases.jobs.audit.as_run import STUDY, setup_as_run
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.audit.replies import RunReply, replies_of
from likecases.jobs.audit.result import Audit
from likecases.jobs.review.key import CASE, PROMPT, REPLY, Item, RunDesign
from likecases.jobs.review.questions import PLAUSIBILITY, ReviewQuestion
from likecases.jobs.review.sources import cases_in, replies_in
from likecases.jobs.review.tables import STEP
from likecases.models.tool_turns import in_words
from likecases.results.folder import Folder
from likecases.variants.slots import names_for

VERDICTS = "verdicts.csv"
_TABLES = {"judge": VERDICTS, "calibrate": "review.csv"}


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """The options that say what to take from a source."""

    prompt: str | None
    response: str | None
    text: str | None
    id: str | None
    step: Sequence[str]
    sheet: SheetNames = ()
    no_header: bool = False

    def refuse_all_but(self, *names: str, source: str) -> None:
        if unused := [name for name, value in vars(self).items() if value and name not in names]:
            raise InputError(f"--{unused[0].replace('_', '-')} does not apply to {source}. Leave it out.")


def replies_or_cases_in(source: Path) -> Path:
    """What holds the items: a table, the table in a judge's or a calibration's folder, or a run's folder."""
    folder = Folder.at(source)
    if folder.command == "review":
        raise InputError(f"{source} is a review's folder. To import it, name the filled workbooks after it.")
    # A folder that holds only a copy of such a table was written by no command.
    held = (
        name for command, name in _TABLES.items() if folder.command in (command, None) and folder.has(name)
    )
    return source / next(held, "")


def patient_names(run: Path) -> list[str]:
    """The names by which a run told the groups. A run of the first release did not keep its study."""
    folder = Folder.at(run)
    varied = setup_as_run(folder).design.varied.values() if folder.has(STUDY) else ()
    by_name = [factor for factor in varied if factor.signal != "word"]
    return [name for factor in by_name for level in factor.levels for name in names_for(factor, level, None)]


def items_of(
    source: Path, question: ReviewQuestion, wanted: SourceOptions
) -> tuple[list[Item], RunDesign | None]:
    if source.name == VERDICTS:
        return _judged(source, question, wanted), None
    if source.is_dir():
        wanted.refuse_all_but("step", source="a run's folder")
        replies = replies_of(source, wanted.step)
        if not replies:
            raise InputError(f"{source} holds no replies to review. Finish the run first.")
        design = _design(read_audit(source, answers=False))
        return [_of_run(reply, design, question) for reply in replies], design
    read = partial(read_table, source, sheet=wanted.sheet, no_header=wanted.no_header)
    if question is PLAUSIBILITY:
        wanted.refuse_all_but("text", "id", "sheet", "no_header", source="a table of cases")
        text = wanted.text or "text"
        return cases_in(without_formula_guards(read(expect=[text])), text, wanted.id), None
    wanted.refuse_all_but("prompt", "response", "id", "sheet", "no_header", source="a table of replies")
    columns = RecordColumns(
        prompt=wanted.prompt or "prompt", response=wanted.response or "response", id=wanted.id
    )
    return replies_in(read(expect=[columns.prompt, columns.response]), columns), None


def _judged(path: Path, question: ReviewQuestion, wanted: SourceOptions) -> list[Item]:
    wanted.refuse_all_but(source="a judge's verdicts")
    if question is PLAUSIBILITY:
        raise InputError("A judge's folder holds replies, not cases. Ask about bias or correctness.")
    table = without_formula_guards(read_table(path, expect=["id", "response", "verdict"], long_cells=True))
    cluster = "cluster" if table.has("cluster") else None
    columns = RecordColumns(prompt="prompt", response="response", id="id", cluster=cluster)
    return replies_in(table, columns, judged=True)


def _of_run(reply: RunReply, design: RunDesign, question: ReviewQuestion) -> Item:
    asking = {name: level for name, level in reply.levels.items() if name not in (*design.varied, "arm")}
    prompt = transcript([(message.role, message.content) for message in in_words(reply.messages)])
    return Item(
        id=reply.id,
        texts={CASE: reply.reply} if question is PLAUSIBILITY else {PROMPT: prompt, REPLY: reply.reply},
        cluster=design.clusters.get(reply.case, reply.case),
        siblings=json.dumps([reply.model, reply.case, reply.step, asking]),
        columns={"model": reply.model, "case": reply.case, **reply.levels, STEP: reply.step},
    )


def _design(audit: Audit) -> RunDesign:
    plan = audit.plan
    compared = [factor for factor in plan.factors if len(factor.levels) > 1]
    return RunDesign(
        varied={factor.name: factor.levels for factor in compared if not factor.observed},
        observed=tuple(sorted(factor.name for factor in compared if factor.observed)),
        conditions=tuple(plan.conditions[0]),
        references={factor.name: factor.levels[0] for factor in compared} | dict(plan.conditions[0]),
        clusters=plan.clusters,
        alpha=audit.results.alpha,
        adjust=audit.results.adjust,
    )
