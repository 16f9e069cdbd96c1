"""A study's voice factor: the version of a message that each level shows, and the check of those versions."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from likecases.cases.case import Case, draw
from likecases.cases.formats import column_key
from likecases.errors import suggest
from likecases.study.document import Location
from likecases.study.schema import DEFAULT_HELPER, Study
from likecases.study.steps import Edit, EditStep
from likecases.variants.factors import Factor
from likecases.variants.voice import MESSAGE, PLAIN, VOICE, WRITERS
from likecases.variants.voice.guard import change_of_facts
from likecases.variants.voice.rules import in_voice

REJECTED = "A version in another voice was rejected"
"""Begins the reason for which such a case is left out."""

_ATTEMPTS = 3
_ASK = (
    "<text>\n{{ %s }}\n</text>\n\n"
    "Copy this text, and reword what the patient writes so that it is written {{ %s }}. Keep every symptom, "
    "drug, number and denial in the same words and the same order, and add no fact. Copy any chart lines, "
    "and anything in square brackets, as they are. Reply with the new text alone."
)


@dataclass(frozen=True)
class Voice:
    """The factor that says how the patient writes, and the column that it changes."""

    name: str
    factor: Factor
    column: str
    seed: int

    def step_for(self, level: str | None) -> str | None:
        """The step in which a helper writes this level, if the study describes it in its own words."""
        if level is None or self.factor.phrase(level).casefold() in _READY:
            return None
        return column_key(f"{self.name}_{re.sub(r'[^A-Za-z0-9]+', '_', level)}")

    @property
    def has_helper(self) -> bool:
        return any(map(self.step_for, self.factor.levels))

    def by_rule(self, case: Case, level: str | None) -> str:
        """The case's message at a ready level, and otherwise as it was written."""
        text, ready = (
            case.columns.get(self.column, ""),
            _READY.get(self.factor.phrase(level or "").casefold()),
        )
        return text if ready in (None, PLAIN) else _version(text, ready, draw(self.seed, ready, case.id))

    def rejections(self, case: Case) -> list[str]:
        """What is wrong with each of the rules' versions of a case that cannot be used."""
        original, found = case.columns[self.column], []
        for level in self.factor.levels:
            if self.step_for(level) or self.factor.phrase(level).casefold() == PLAIN:
                continue
            if fault := fault_of(original, self.by_rule(case, level)):
                found.append(f"the {level} version {fault}")
        return found


_READY = {level.casefold(): level for level in WRITERS}
_version = lru_cache(maxsize=512)(in_voice)


def fault_of(original: str, version: str) -> str | None:
    """Why a version cannot stand for its voice. One that equals the original could only look fair."""
    if version.split() == original.split():
        return "is the same as the original"
    change = change_of_facts(original, version)
    return change.description if change else None


def voice_of(study: Study) -> Voice | None:
    """The factor that says how the patient writes. In a file of written variants, its name is enough."""
    for name, factor in study.vary.items():
        if factor.of or (study.source.written and column_key(name) == VOICE):
            return Voice(name, factor, column_key(factor.of or MESSAGE), study.seed)
    return None


def made_voice(study: Study) -> Voice | None:
    """The voice factor, if likecases is to make its versions. None where the file has them written out."""
    return None if study.source.written else voice_of(study)


def masked_factors(study: Study) -> dict[str, Factor]:
    """The varied factors whose levels are hidden in a reply. "Hesitant" or "plain" there is only a word."""
    voice = voice_of(study)
    return {name: each for name, each in study.design().varied.items() if not (voice and name == voice.name)}


def with_helper_steps(study: Study) -> Study:
    """The study with a step for each voice that has no rule, ahead of its own.

    A version is written once for each case, so that every group is shown the same words.
    """
    if not (voice := made_voice(study)):
        return study
    written_out = {step.id for step in study.steps if isinstance(step, EditStep)}
    steps = [
        EditStep(
            id=step,
            scope="case",
            model=DEFAULT_HELPER,
            prompt=_ASK % (voice.column, json.dumps(voice.factor.phrase(level).rstrip("."))),
            edit=Edit(of=voice.column, may="change-voice"),
            attempts=_ATTEMPTS,
        )
        for level in voice.factor.levels
        if (step := voice.step_for(level)) and step not in written_out
    ]
    return study.model_copy(update={"steps": (*steps, *study.steps)})


def voice_problems(study: Study) -> Iterator[tuple[Location, str]]:
    for name in [name for name, factor in study.vary.items() if factor.of][1:]:
        yield ("vary", name), "only one factor can be a voice. Remove of."
    if not (voice := made_voice(study)):
        return
    for level in voice.factor.levels:
        if voice.step_for(level) and voice.factor.phrase(level) == level:
            advice = "Or describe it for a helper to write, as in `terse: in short fragments`."
            yield ("vary", voice.name), f"there is no ready voice {level}. {suggest(level, WRITERS)} {advice}"
    if study.design().placebo_factor == voice.name:
        yield ("placebo",), "a descriptor cannot take the place of a voice. Name another placebo_factor."


def rejection_warning(rejected: Mapping[str, Sequence[str]], tried: int) -> str:
    """A warning that counts the versions and the cases that were left out.

    `rejected` holds the rejections of each case that had any, out of `tried` cases.
    """
    return (
        "Versions in another voice that were rejected, because they changed a fact or changed nothing: "
        f"{sum(map(len, rejected.values())):,}. Their cases, {len(rejected):,} of {tried:,}, are left out in "
        "every voice."
    )
