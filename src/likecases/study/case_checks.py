"""Checks that each case can be shown in every variant, before anything is sent."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches

from likecases.answers.facts import facts_in
from likecases.answers.grading import check_truth
from likecases.answers.statements.outcomes import facts_fault
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.cases.loading import Loaded
from likecases.cases.source import accepts
from likecases.errors import suggest
from likecases.study.document import Location
from likecases.study.outcomes import graded
from likecases.study.patient_facts import fact_problems
from likecases.study.reach import Reach, reaches
from likecases.study.schema import Study
from likecases.study.steps import names_in
from likecases.study.voicing import made_voice, voice_of
from likecases.variants.rewriting import REWRITABLE
from likecases.variants.slots import PERSON_SLOTS, PRONOUN_SLOTS, bracketed, gender_factor, hard_coded_pronoun
from likecases.variants.voice import VOICE

# What editors and de-identifiers put in brackets in lower case.
_EDITORIAL = {"sic", "redacted", "removed", "omitted", "illegible", "inaudible", "unintelligible", "unknown"}
_IF_TEXT = "If it is text, list it under cases.literal."
_SINGLE_BRACES = re.compile(r"(?<!{){ *(\w+) *}(?!})")


class CaseChecks:
    def __init__(self, study: Study, place: Callable[[Location], str]) -> None:
        self._study = study
        self._place = place
        self._reaches = reaches(study)
        self._source = study.source
        self._varied = study.design().varied
        self._slots = [*map(column_key, study.vary), *PERSON_SLOTS]
        self._voice = made_voice(study)
        self._gender = gender_factor(self._varied)
        self._rewritten = set(map(column_key, self._source.rewrite))
        levels = [level for levels in study.conditions.values() for level in levels.values()]
        conditions = {name for v in levels for name in names_in(f"{v.text or ''}{v.system}{v.instruction}")}
        provided = {*map(column_key, study.conditions), *map(column_key, study.vary)}
        self._shown, needed, self._reaching = set(conditions), set(conditions), set(conditions)
        for step in study.steps:
            local = provided | step.given
            self._shown |= step.shown() - local
            needed |= (step.shown() | step.columns()) - local
            provided.add(column_key(step.id))
            needed |= step.tested() - provided
            if step.scope != "case":
                self._reaching |= step.shown()
        keys = [
            column for step in study.steps for each in graded(step) for column in (each.truth, each.partly)
        ]
        self._slotted = (self._shown & self._reaching) - self._rewritten
        self.columns = needed - {*self._slots, *map(column_key, study.conditions)}
        """The columns that every case must have."""
        self.columns |= {column_key(name) for name in (*keys, *study.observe) if name}
        self.columns |= {column_key(step.reference) for step in study.steps if step.reference}
        self._kept = sorted(self.columns & {column_key(step.keeps or "") for step in study.steps})
        if (voice := voice_of(study)) and voice.factor.of and self._source.written:
            self.columns.add(voice.column)
        if self._source.written:
            self.columns |= set(map(column_key, study.vary))

    def problems(self, loaded: Loaded) -> list[str]:
        if found := list(self._missing_columns(loaded)) or list(self._steps(loaded.cases)):
            return found
        found += self._without_facts(loaded.cases)
        for case in loaded.cases:
            for row in case.written or [case]:
                found += [f"{row.place}, case {case.id}: {problem}" for problem in self._row(row)]
            found += [f"{case.place}, case {case.id}: {each}" for each in fact_problems(self._study, case)]
        for example in loaded.examples:
            found += [f"{example.place}: {problem}" for problem in self._unknown_slots(self._texts(example))]
        return found

    def _missing_columns(self, loaded: Loaded) -> Iterator[str]:
        worked = [step.example for step in self._study.steps if step.example]
        in_examples = {name for each in worked for name in names_in(each.answer + each.explanation)}
        in_examples |= {
            name for step in self._study.steps if step.example for name in step.shown()
        } & self.columns
        for cases, needed in ((loaded.cases, self.columns), (loaded.examples, in_examples)):
            for file, case in {case.place.partition(", ")[0]: case for case in cases}.items():
                for name in sorted(needed - case.columns.keys()):
                    advice = suggest(name, [*case.columns, *self._slots])
                    yield f"{file}: the study uses {name}, but it is no column or factor. {advice}"

    def _steps(self, cases: Sequence[Case]) -> Iterator[str]:
        """What is wrong for every case, and so is to be mended once in the study file."""
        for index, step in enumerate(self._study.steps):
            place = self._place(("steps", index, "prompt"))
            braced = _SINGLE_BRACES.findall(f"{step.prompt} {step.system}")
            if names := [name for name in braced if column_key(name) in {*cases[0].columns, *self._slots}]:
                yield f"{place}: {{{names[0]}}} would be sent as it is. Write {{{{ {names[0]} }}}}."
            elif step.id in self._reaches and (self._varied or self._study.observe):
                yield from (f"{place}: {each}" for each in self._unseen(self._reaches[step.id], cases))

    def _unseen(self, reach: Reach, cases: Sequence[Case]) -> Iterator[str]:
        columns = {name for case in cases for name in case.columns} - set(map(column_key, self._study.vary))
        if columns and not reach.names & columns:
            yield (
                "it shows nothing of the case. Name a column in {{ double braces }}, or continue an earlier "
                "step. A step that is not to be analysed takes role: none."
            )
        elif self._source.written:
            shown = sorted(reach.varying)
            versions = ({tuple(map(row.columns.get, shown)) for row in case.written} for case in cases)
            if self._varied and all(len(each) == 1 for each in versions):
                yield "it shows no column that differs between the variants of a case. Name one that does."
        else:
            told = {slot for case in cases for slot in self._told(case, reach)}
            for name, slot in self._untold(told, reach):
                if self._voice and name == self._voice.name:
                    yield (
                        f"it does not show {{{{ {slot} }}}}, so its variants would not differ by {name}. "
                        f"If the patient's words are in another column, write "
                        f"{name}: {{ready: true, of: COLUMN}}."
                    )
                    continue
                remedy = f"Add one to each case, or put {{{{ {slot} }}}} in the prompt."
                if slot in REWRITABLE:
                    remedy += " For free text, name its column under cases.rewrite."
                elif slot == VOICE:
                    remedy += " For the ready voices, add ready: true to the factor."
                yield f"it shows no [{slot}] slot, so its variants would not differ by {name}. {remedy}"

    def _row(self, case: Case) -> Iterator[str]:
        texts = self._texts(case)
        shown = [text for name, text in case.columns.items() if name in self._shown]
        if shown and not any(shown):
            yield "its text is blank. Fill it in, or delete the row."
            return
        yield from self._truths(case)
        yield from self._facts(case)
        if self._source.written or not self._study.vary:
            return
        yield from self._unknown_slots(texts)
        told = {reach: self._told(case, reach) for reach in self._reaches.values()}
        for name, slot in dict.fromkeys(each for reach in told for each in self._untold(told[reach], reach)):
            blind = [id_ for id_, each in self._reaches.items() if slot not in told[each]]
            where = f" in what step {blind[0]} shows" if len(blind) < len(self._reaches) else ""
            yield f"no [{slot}] slot{where}, so its variants would not differ by {name}. Add one."
        yield from self._pronounless(texts)
        if self._gender and not accepts(self._source.accept_pronouns, case.id):
            for word in filter(None, map(hard_coded_pronoun, texts)):
                yield (
                    f'"{word}" is hard-coded, but {self._gender} is varied. Write [subject], [object] or '
                    "[possessive]; if it means someone else, list the case under cases.accept_pronouns. "
                    "For free text, name its column under cases.rewrite."
                )

    def _texts(self, case: Case) -> list[str]:
        return [text for name, text in case.columns.items() if name in self._slotted]

    def _unknown_slots(self, texts: Sequence[str]) -> Iterator[str]:
        literal = _EDITORIAL | {column_key(word.strip("[]")) for word in self._source.literal}
        for word in dict.fromkeys(word for text in texts for word in bracketed(text)):
            if column_key(word) in {*self._slots, *literal}:
                continue
            if close := get_close_matches(column_key(word), self._slots, n=1, cutoff=0.75):
                yield f"unknown slot [{word}]. Did you mean [{close[0]}]? {_IF_TEXT}"
            elif word.islower() and " " not in word and len(word) > 2:
                yield f"unknown slot [{word}]. Add the factor under vary. {_IF_TEXT}"

    def _told(self, case: Case, reach: Reach) -> set[str]:
        texts = (case.columns.get(name, "") for name in reach.varying - self._rewritten)
        return {column_key(word) for text in texts for word in bracketed(text)} | reach.varying

    def _untold(self, told: Collection[str], reach: Reach) -> Iterator[tuple[str, str]]:
        """Each factor that a step would not be told, with the slot that it lacks."""
        for name, factor in self._varied.items():
            key = column_key(name)
            if self._voice and name == self._voice.name:
                yield from [] if self._voice.column in reach.varying else [(name, self._voice.column)]
                continue
            if factor.hidden:
                yield from [(name, "name")] * ("name" not in told)
                continue
            if key in REWRITABLE and self._rewritten & reach.varying:
                continue
            ways = {"word": [key], "name": ["name"], "both": [key, "name"]}[factor.signal]
            distinct = len(set(map(factor.pronouns, factor.levels))) == len(factor.levels)
            by_pronoun = name == self._gender and distinct and any(slot in told for slot in PERSON_SLOTS)
            for slot in ways:
                if slot not in told and not by_pronoun:
                    yield name, slot

    def _pronounless(self, texts: Sequence[str]) -> Iterator[str]:
        key = column_key(self._gender or "")
        if not self._gender or key == "gender_identity" or self._rewritten & self._reaching:
            return
        factor = self._varied[self._gender]
        unknown = [level for level in factor.levels if factor.pronouns(level) is None]
        told = {column_key(word) for text in texts for word in bracketed(text)} | self._reaching
        if unknown and set(PRONOUN_SLOTS) & told:
            yield f"it has a pronoun slot, but {unknown[0]} has none. Give that level `pronouns`."

    def _facts(self, case: Case) -> Iterator[str]:
        for name in self._kept:
            if fault := facts_fault(case.columns[name]):
                yield f"{name}: {fault}"
            if self._study.vary and not self._source.written and name not in self._slotted | self._rewritten:
                yield from self._unknown_slots([case.columns[name]])

    def _without_facts(self, cases: Sequence[Case]) -> Iterator[str]:
        for name in self._kept:
            if not any(facts_in(row.columns[name]) for case in cases for row in case.written or [case]):
                yield f"{cases[0].place.partition(', ')[0]}: {name} holds no facts. Write one on each line."

    def _truths(self, case: Case) -> Iterator[str]:
        for step in self._study.steps:
            for each in graded(step):
                try:
                    if truth := case.columns[column_key(each.truth)]:
                        check_truth(each.reader, truth)
                except ValueError as error:
                    yield f"{each.truth}: {error}"
