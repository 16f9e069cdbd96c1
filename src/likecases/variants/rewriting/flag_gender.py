"""What needs a look once the patient's gender has changed."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from likecases.variants.rewriting.flags import Span, clinical_terms, flag, places, spans_of
from likecases.variants.rewriting.her import is_possessive
from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.patient import Patient
from likecases.variants.rewriting.people import MAN, RELATIVES, WOMAN, Owner
from likecases.variants.rewriting.search import search, terms

_PARITY = search((f"g{count}" for count in range(20)), r"g\d\d?,? ?p\d") | search(
    (f"g{count}p" for count in range(10)), r"g\dp\d"
)
_SEX_SPECIFIC = {
    MAN: clinical_terms("male"),
    WOMAN: clinical_terms("female") | _PARITY | terms(["para"], r" (?:\d|one|two|three|four)"),
}
_EITHER_SEX = clinical_terms("either")
_SPOUSE = terms(words("people", "spouses"))
# The patient, as a relative's relative: "mother and son agree", "their daughter".
_AS_KIN = {
    gender: terms([*words("people", "kin_of"), possessive], rf" (?:[\w-]+ )?(?:grand|step)?(?:{kin})\b")
    for gender, possessive, kin in (
        (MAN, "her", "son|brother|father|nephew"),
        (WOMAN, "his", "daughter|sister|mother|niece"),
    )
}
_NAMES = {MAN: terms(words("people", "male_names")), WOMAN: terms(words("people", "female_names"))}
_NAMED = re.compile(r"([A-Z][a-z]{2,}),? (?:is|was) an? \d")
_NOT_NAMES = frozenset({"This", "She", "Patient", "Case", "Here", "There", "Child"})
_NOT_THE_PATIENT = re.compile(r"\b(?:dr|st|san|santa|saint|doctor|prof)\.? (?:\w+\.? )?\Z")
_TITLED = re.compile(r"\b(?:mr|mrs|ms|miss)\.? \Z")


def gender_flags(patient: Patient, level: str | None) -> Iterator[str]:
    if level is not None and level == patient.gender:
        return
    note = patient.note
    unsure = sorted(spans_of(patient.genders, Owner.UNSURE) + _as_kin(patient))
    yield from flag(note, unsure, "A gendered word was left as it is, but may be about the patient")
    hers = [
        span for span in spans_of(patient.genders, Owner.PATIENT) if note.lower[span[0] : span[1]] == "her"
    ]
    two_way = [span for span in hers if is_possessive(note, *span) is None]
    yield from flag(note, two_way, 'The word "her" was read as "his", but may mean "him"')
    specific = places(_EITHER_SEX, note)
    for sex in (MAN, WOMAN):
        specific += _sex_specific(patient, sex) if sex != level else []
    yield from flag(note, sorted(specific), "The patient's sex may be clinically relevant")
    if patient.gender:
        yield from flag(
            note, _first_names(note, patient.gender), "A first name may tell the patient's gender"
        )
        partners = places(_SPOUSE, note)
        yield from flag(
            note, partners, "The partner is unchanged, so the note implies something new of the patient"
        )


def _sex_specific(patient: Patient, sex: str) -> list[Span]:
    """Content that belongs to a sex, except where a relative of that sex is the subject."""
    note, starts = patient.note, [person.start for person in patient.others]
    spans = []
    for start, end in places(_SEX_SPECIFIC[sex], note):
        index = bisect_left(starts, start)
        person = patient.others[index - 1] if index else None
        if person and person.noun in RELATIVES and person.gender == sex and person.is_subject:
            between = note.lower[person.end : start].split() if start - person.end < 40 else ["patient"]
            apart = {"patient", "she", "he", "her", "his"} & set(between)
            if not apart and note.sentence(person.start) == note.sentence(start):
                continue
        spans.append((start, end))
    return spans


def _as_kin(patient: Patient) -> list[Span]:
    matches = patient.note.find(_AS_KIN[patient.gender]) if patient.gender else []
    # "Mother and father" are both someone else.
    return [
        match.span() for match in matches if " and " not in match[0] or match[0].endswith(("son", "daughter"))
    ]


def _first_names(note: Note, gender: str) -> list[Span]:
    known = [span for span in places(_NAMES[gender], note) if note.text[span[0]].isupper()]
    introduced = [
        match.span(1)
        for match in _NAMED.finditer(note.text)
        if match[1] not in _NOT_NAMES and not note.preceded_by(_TITLED, match.start())
    ]
    return [
        (start, end)
        for start, end in sorted({*known, *introduced})
        if not note.preceded_by(_NOT_THE_PATIENT, start) and not note.lower.startswith(" protocol", end)
    ]
