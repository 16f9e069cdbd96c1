"""First names that may be the patient's, and so may tell a gender."""

import re
from collections.abc import Iterator

from likecases.variants.rewriting.flags import Span, places
from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import MAN, WOMAN, person_noun
from likecases.variants.rewriting.search import terms
from likecases.variants.rewriting.speakers import Role

_KNOWN = {MAN: terms(words("people", "male_names")), WOMAN: terms(words("people", "female_names"))}
# "Zofia"
_NAME = r"([A-Z][a-z]{2,})"
# "Zofia is a 30-year-old"
_INTRODUCED = re.compile(rf"{_NAME},? (?:is|was) an? \d")
# "my daughter Miya", "How is Miya feeling?"
_SPOKEN_OF = rf"\b(?:(?:son|daughter),?|(?:[Ii]s|[Hh]as|[Dd]oes)(?= \w+ (?:doing|feeling|been|have))) {_NAME}"
_GREETING = "Hi|Hello|Hey|[Mm]orning|[Aa]fternoon|So|Okay|you|today|back"
# Where each kind of writer or speaker puts the patient's name, known to the lists or not.
_GIVEN = [
    (Role.NARRATOR, rf"(?m)^(?:Patient |First )?[Nn]ame: ?(?:[A-Z]\w+, )?{_NAME}"),
    (Role.PATIENT, rf"(?:[Mm]y name is |[Nn]ame: ?){_NAME}"),
    (
        Role.PATIENT,
        rf"\b(?:[Hh]i|[Hh]ello)\b[^.?!\n]{{0,20}}(?:I['’]m|I am|[Tt]his is) {_NAME}(?=[,.]| and\b)",
    ),
    (
        Role.PATIENT,
        rf"(?:[Rr]egards|[Ss]incerely|[Tt]hanks|[Tt]hank you|Best),\s{{1,4}}{_NAME}(?: \w+)?\W*\Z",
    ),
    (Role.CLINICIAN, rf"\b(?:{_GREETING}),? {_NAME}(?=[,.!?]| (?:how|what)\b)"),
    # In speech a title often comes before a first name: "Miss Tara".
    (Role.CLINICIAN, rf"\b(?:[Mm]iss|[Mm]ister) {_NAME}"),
    (Role.COMPANION, rf"\b(?:[Mm]iss|[Mm]ister) {_NAME}"),
    (Role.CLINICIAN, rf"\b(?:[Hh]e|[Ss]he) is {_NAME}"),
    (Role.CLINICIAN, _SPOKEN_OF),
    (Role.COMPANION, _SPOKEN_OF),
    (Role.COMPANION, rf"\b(?:[Hh]is|[Hh]er) name is {_NAME}"),
]
_NO_NAMES = frozenset({"This", "She", "Patient", "Case", "Here", "There", "Child"})
_NO_FIRST_NAMES = words("speech", "no_first_names") | words(
    "groups", "surnames", "white", "black", "asian", "hispanic"
)
# What stands before a name that is not the patient's: "Dr. …", "St. …", "Charcot-…".
_NOT_THE_PATIENT = re.compile(r"\b(?:dr|st|san|santa|saint|doctor|prof)\.? (?:\w+\.? )?\Z|charcot[ -]\Z")
_TITLED = re.compile(r"\b(?:mr|mrs|ms|miss)\.? \Z")


def first_names(note: Note, gender: str) -> list[Span]:
    """The known names of a gender, and any name that stands where the patient's would."""
    known = [span for span in places(_KNOWN[gender], note) if note.text[span[0]].isupper()]
    introduced = [
        match.span(1)
        for match in _INTRODUCED.finditer(note.text)
        if match[1] not in _NO_NAMES and not note.preceded_by(_TITLED, match.start())
    ]
    return [
        (start, end)
        for start, end in sorted({*known, *introduced, *_given(note)})
        if not note.preceded_by(_NOT_THE_PATIENT, start) and not note.lower.startswith(" protocol", end)
    ]


def _given(note: Note) -> Iterator[Span]:
    for role, pattern in _GIVEN:
        for match in re.finditer(pattern, note.text) if role in note.speakers.roles else ():
            word = match[1].lower()
            is_name = match[1] not in _NO_NAMES and word not in _NO_FIRST_NAMES and not person_noun(word)
            if is_name and note.speakers.at(match.start()).role is role:
                yield match.span(1)
