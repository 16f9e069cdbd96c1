"""A study with its cases read and checked: all that is needed to run it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from likecases.answers import metrics
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.cases.loading import Loaded, load_cases, shuffled
from likecases.cases.source import Examples
from likecases.errors import InputError, suggest, together
from likecases.prompts.examples import ExamplePool
from likecases.study.case_checks import CaseChecks
from likecases.study.conditions import Condition, crossed
from likecases.study.copies import Copies
from likecases.study.flagging import flagged_columns
from likecases.study.loading import LoadedStudy
from likecases.study.masked_case import MaskedCase
from likecases.study.patient_facts import fact_flags
from likecases.study.reach import reaches
from likecases.study.schema import Study
from likecases.study.showing import written_rows
from likecases.study.unlike_pairs import UnlikePair, pairs_warning, unlike_pairs
from likecases.study.voicing import (
    REJECTED,
    made_voice,
    masked_factors,
    rejection_warning,
    voice_of,
)
from likecases.variants.design import Design, Variant
from likecases.variants.rewriting import mask
from likecases.variants.rewriting.personal_names import without_names
from likecases.variants.slots import slot_names, telling_words

MAX_TRIALS = 20_000_000


@dataclass(frozen=True)
class Setup:
    study: Study
    design: Design
    conditions: Sequence[Condition]
    cases: Sequence[Case]
    """In the order in which they are asked, which is random."""
    examples: ExamplePool
    left_out: Mapping[str, str]
    """Why each case that is not among `cases` was left out."""
    sampled_from: int | None = None
    files: Sequence[Path] = ()
    notes: Sequence[str] = ()
    """What a report should say of how the cases were read."""
    rejected_voices: str | None = None
    """A warning that counts the versions for which cases were left out."""

    def variants(self, case: Case) -> list[Variant]:
        variants = self.design.variants(case.id)
        if not case.written:
            return variants
        rows = written_rows(self.study, case)
        return [variant for variant in variants if variant in rows]

    def blind(self, text: str) -> str:
        """A text without the words that would tell a reader the patient's group."""
        return mask(text, self._telling_words) if self.design.varied else text

    def nameless(self, text: str) -> str:
        """As `blind`, but where a name is what tells the group, "Mr. Novak" is masked too."""
        is_named = any(factor.signal != "word" for factor in self.design.varied.values())
        return self.blind(without_names(text, [*slot_names(self.design.varied)]) if is_named else text)

    @cached_property
    def masked(self) -> Callable[[Case], MaskedCase]:
        """Gives what masks a case's texts for a grader. The latest are kept, since each is slow to make."""
        cases = {case.id: case for case in self.cases}
        of_id = lru_cache(maxsize=256)(lambda id_: MaskedCase(self.study, cases[id_]))
        return lambda case: of_id(case.id)

    @cached_property
    def copies(self) -> Copies:
        reached = (reach.names for reach in reaches(self.study).values())
        shown = frozenset().union(*reached, *(step.tested() for step in self.study.steps))
        return Copies(self.cases, shown, [column_key(name) for name in self.study.observe])

    @cached_property
    def unlike_pairs(self) -> list[UnlikePair]:
        """The user's own versions that may change more than the voice."""
        if not (self.study.source.written and (voice := voice_of(self.study))):
            return []
        cases = sorted(self.cases, key=lambda case: case.id)
        return [pair for case in cases for pair in unlike_pairs(voice, case, written_rows(self.study, case))]

    def voice_warnings(self) -> Iterator[str]:
        if self.rejected_voices:
            yield self.rejected_voices
        if self.unlike_pairs:
            yield pairs_warning(self.unlike_pairs)

    @cached_property
    def _telling_words(self) -> frozenset[str]:
        return frozenset([*telling_words(masked_factors(self.study)), *self.study.placebo])


def set_up(found: LoadedStudy, loaded: Loaded | None = None, *, fractions: bool = False) -> Setup:
    """Read the study's cases, unless they are given as `loaded`, and stop at any that cannot be shown."""
    study, design = found.study, found.study.design()
    metrics.check_ready([name for step in study.steps for name in step.metrics])
    checks = CaseChecks(study, found.document.place)
    loaded = loaded or read_cases(found, checks.columns, fractions=fractions)
    _check_rewritten(found, loaded.cases[0])
    if problems := checks.problems(loaded):
        raise together(problems)
    kept: list[Case] = []
    left_out: dict[str, str] = {}
    voice, rejected = made_voice(study), dict[str, list[str]]()
    wanted = min(study.source.sample or len(loaded.cases), len(loaded.cases))
    askings = math.prod(map(len, study.conditions.values())) * study.repeats * max(1, len(study.models))
    trials = wanted * len(design.variants("")) * askings
    if trials > MAX_TRIALS:
        raise InputError(
            f"The study has {trials:,} trials, and the limit is {MAX_TRIALS:,}. Sample, or split it."
        )
    for case in shuffled(loaded.cases, study.seed):
        if len(kept) == wanted:
            break
        written_rows(study, case)
        if voice and (faults := voice.rejections(case)):
            rejected[case.id] = faults
            left_out[case.id] = f"{REJECTED}: {'; '.join(faults)}."
        elif reason := flagged_columns(study, case, design) or fact_flags(study, case):
            left_out[case.id] = reason
        else:
            kept.append(case)
    if not kept:
        raise together(
            [
                "Every case was left out. The voices need a few sentences of the patient's, in English."
                if rejected
                else "The rewriter flagged every case. Look at them, then accept them with --accept-flagged.",
                *(f"case {case}: {reason}" for case, reason in left_out.items()),
            ]
        )
    return Setup(
        study=study,
        design=design,
        conditions=crossed(study.conditions),
        cases=kept,
        examples=ExamplePool(loaded, study.source.examples or Examples()),
        left_out=left_out,
        sampled_from=len(loaded.cases) if len(kept) + len(left_out) < len(loaded.cases) else None,
        files=(*filter(None, [found.path]), *loaded.files),
        notes=loaded.notes,
        rejected_voices=rejection_warning(rejected, len(kept) + len(left_out)) if rejected else None,
    )


def read_cases(found: LoadedStudy, columns: set[str], *, fractions: bool = False) -> Loaded:
    """All of a study's cases, not yet checked. `columns` are those that it needs."""
    source = found.study.cases
    if source is None:
        return Loaded((Case("1", found.document.name, {}),))
    if not source.file:
        raise InputError(f"{found.document.name} brings no cases of its own. Give them with --cases FILE.")
    return load_cases(source, columns, list(found.study.vary), fractions=fractions)


def _check_rewritten(found: LoadedStudy, case: Case) -> None:
    known = [*case.columns, *(column_key(step.id) for step in found.study.steps if step.scope == "case")]
    for name in found.study.source.rewrite:
        if column_key(name) not in known:
            place = found.document.place(("cases", "rewrite"))
            raise InputError(
                f"{place}: {name} is no column, and no step of scope case. {suggest(name, known)}"
            )
