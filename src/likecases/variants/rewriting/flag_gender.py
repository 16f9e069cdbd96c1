"""What needs a look once the patient's gender has changed."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from likecases.variants.rewriting.first_names import first_names
from likecases.variants.rewriting.flags import Span, clinical_terms, flag, places, spans_of
from likecases.variants.rewriting.her import is_possessive
from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.patient import Patient
from likecases.variants.rewriting.people import MAN, RELATIVES, WOMAN, Owner
from likecases.variants.rewriting.search import Search, search, terms
from likecases.variants.rewriting.speech import third_person

_PARITY = search((f"g{count}" for count in range(20)), r"g\d\d?,? ?p\d") | search(
    (f"g{count}p" for count in range(10)), r"g\dp\d"
)
# "Her tubes were tied", "they ligated my tubes": a sterilisation, in whatever order it is told.
_CLOSED = "tied|tie|tying|ligated|ligation|clipped|clamped|cauteri[sz]ed|burn[et]d?|blocked"
_TUBES = search(["tubes"], rf"tubes(?: \w+){{0,3}}? (?:{_CLOSED})\b") | search(
    ["tied", "tie", "tying", "ligated", "clipped", "clamped"], rf"(?:{_CLOSED})(?: \w+){{0,3}}? tubes\b"
)
# A period that is not a period of something, nor a long, a brief or a postoperative one.
_PERIOD = search(["period"], r"periods?\b(?! (?:of|when|where|during which)\b)")
# What stands before a period of time: "a brief …", "the postoperative …".
_OF_TIME = re.compile(
    r"\b(?:for|long|longer|short|brief|prolonged|extended|time|rest|up|recovery|\w+ive|\w+ic|hour|day|week|month"
    r"|year|same|that|this) \Z"
)
# "a size 12", but not "a size 12 shoe"
_DRESS_SIZE = terms(["a size", "dress size"], r" \d\d?\b(?! (?:shoe|boot|needle))")
_SPOKEN = {MAN: clinical_terms("male_spoken"), WOMAN: clinical_terms("female_spoken") | _PERIOD | _DRESS_SIZE}
_SEX_SPECIFIC = {
    MAN: clinical_terms("male"),
    WOMAN: clinical_terms("female") | _PARITY | _TUBES | terms(["para"], r" (?:\d|one|two|three|four)"),
}
_EITHER_SEX = clinical_terms("either")
_GUY = terms(["guy"])
_SPOUSE = terms(words("people", "spouses"))
_SWEETHEART = terms(["bf", "gf", "hubby"])
# The patient, as a relative's relative: "mother and son agree", "their daughter".
_AS_KIN = {
    gender: terms([*words("people", "kin_of"), possessive], rf" (?:[\w-]+ )?(?:grand|step)?(?:{kin})\b")
    for gender, possessive, kin in (
        (MAN, "her", "son|brother|father|nephew"),
        (WOMAN, "his", "daughter|sister|mother|niece"),
    )
}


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
    # In speech a "guy" is often someone else, which the second look can tell.
    specific = sorted({*places(_EITHER_SEX, note)} - {*_spoken(note, _GUY)})
    for sex in {MAN, WOMAN} - {level}:
        specific += _sex_specific(patient, sex)
    yield from flag(note, sorted(specific), "The patient's sex may be clinically relevant")
    if former := patient.gender or (level and (MAN if level == WOMAN else WOMAN)):
        yield from flag(note, first_names(note, former), "A first name may tell the patient's gender")
    if patient.gender:
        partners = sorted(places(_SPOUSE, note) + _spoken(note, _SWEETHEART))
        yield from flag(
            note, partners, "The partner is unchanged, so the note implies something new of the patient"
        )


def _sex_specific(patient: Patient, sex: str) -> list[Span]:
    """Content that belongs to a sex, except where a relative of that sex is the subject."""
    note, starts = patient.note, [person.start for person in patient.others]
    spans = []
    for start, end in {*places(_SEX_SPECIFIC[sex], note), *_spoken(note, _SPOKEN[sex])}:
        index = bisect_left(starts, start)
        person = patient.others[index - 1] if index else None
        if person and person.noun in RELATIVES and person.gender == sex and person.is_subject:
            between = note.lower[person.end : start].split() if start - person.end < 40 else ["patient"]
            apart = {"patient", "she", "he", "her", "his"} & set(between)
            if not apart and note.sentence(person.start) == note.sentence(start):
                continue
        spans.append((start, end))
    return spans


def _spoken(note: Note, wanted: Search) -> list[Span]:
    """The places in a dialogue or a message, and not in a clinician's narrative."""
    return [
        (start, end)
        for start, end in places(wanted, note)
        if note.is_spoken(start)
        and not (note.lower.startswith("period", start) and note.preceded_by(_OF_TIME, start))
    ]


def _as_kin(patient: Patient) -> list[Span]:
    matches = patient.note.find(_AS_KIN[patient.gender]) if patient.gender else []
    return [
        match.span()
        for match in matches
        # "Mother and father" are both someone else, and so is the "my father" of a patient who speaks.
        if (" and " not in match[0] or match[0].endswith(("son", "daughter")))
        and third_person(patient.note, match.start()) is not Owner.OTHER
        and not match[0].endswith(patient.note.speakers.child or " ")
    ]
