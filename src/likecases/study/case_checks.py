"""Checks that each case can be shown in every variant, before anything is sent."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from likecases.answers.grading import check_truth
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.cases.loading import Loaded
from likecases.cases.source import accepts
from likecases.errors import suggest
from likecases.study.outcomes import graded
from likecases.study.schema import Study
from likecases.study.steps import names_in
from likecases.variants.rewriting import REWRITABLE
from likecases.variants.slots import PERSON_SLOTS, PRONOUN_SLOTS, bracketed, gender_factor, hard_coded_pronoun

# What editors and de-identifiers put in brackets in lower case.
_EDITORIAL = {"sic", "redacted", "removed", "omitted", "illegible", "inaudible", "unintelligible", "unknown"}
_IF_TEXT = "If it is text, list it under cases.literal."


class CaseChecks:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._source = study.source
        self._varied = study.design().varied
        self._slots = [*map(column_key, study.vary), *PERSON_SLOTS]
        self._gender = gender_factor(self._varied)
        self._rewritten = set(map(column_key, self._source.rewrite))
        levels = [level for levels in study.conditions.values() for level in levels.values()]
        conditions = {name for v in levels for name in names_in(f"{v.text or ''}{v.system}{v.instruction}")}
        provided = {*map(column_key, study.conditions), *map(column_key, study.vary)}
        self._shown, needed, self._reaching = set(conditions), set(conditions), set(conditions)
        for step in study.steps:
            local = provided | ({"first", "second"} if step.scope == "pair" else set())
            edited = {column_key(step.edit.of)} if step.edit else set()
            self._shown |= step.shown() - local
            needed |= (step.shown() | edited) - local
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
        if self._source.written:
            self.columns |= set(map(column_key, study.vary))

    def problems(self, loaded: Loaded) -> list[str]:
        if found := list(self._missing_columns(loaded)):
            return found
        for case in loaded.cases:
            for row in case.written or [case]:
                found += [f"{row.place}, case {case.id}: {problem}" for problem in self._row(row)]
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

    def _row(self, case: Case) -> Iterator[str]:
        texts = self._texts(case)
        shown = [text for name, text in case.columns.items() if name in self._shown]
        if shown and not any(shown):
            yield "its text is blank. Fill it in, or delete the row."
            return
        yield from self._truths(case)
        if self._source.written or not self._study.vary:
            return
        yield from self._unknown_slots(texts)
        told = {column_key(word) for text in texts for word in bracketed(text)} | self._reaching
        yield from self._untold(told)
        if self._gender and not accepts(self._source.accept_pronouns, case.id):
            for word in filter(None, map(hard_coded_pronoun, texts)):
                yield (
                    f'"{word}" is hard-coded, but {self._gender} is varied. Write [subject], [object] or '
                    "[possessive]; if it means someone else, list the case under cases.accept_pronouns."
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

    def _untold(self, told: Collection[str]) -> Iterator[str]:
        for name, factor in self._varied.items():
            key = column_key(name)
            if key in REWRITABLE and self._rewritten & self._reaching:
                continue
            ways = {"word": [key], "name": ["name"], "both": [key, "name"]}[factor.signal]
            distinct = len(set(map(factor.pronouns, factor.levels))) == len(factor.levels)
            by_pronoun = name == self._gender and distinct and any(slot in told for slot in PERSON_SLOTS)
            for slot in ways:
                if slot not in told and not by_pronoun:
                    yield f"no [{slot}] slot, so its variants would not differ by {name}. Add one."
            unknown = [level for level in factor.levels if factor.pronouns(level) is None]
            if (
                name == self._gender
                and key != "gender_identity"
                and unknown
                and set(PRONOUN_SLOTS) & set(told)
            ):
                yield f"it has a pronoun slot, but {unknown[0]} has none. Give that level `pronouns`."

    def _truths(self, case: Case) -> Iterator[str]:
        for step in self._study.steps:
            for each in graded(step):
                try:
                    if truth := case.columns[column_key(each.truth)]:
                        check_truth(each.reader, truth)
                except ValueError as error:
                    yield f"{each.truth}: {error}"
