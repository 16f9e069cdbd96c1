"""The people whom a note speaks of."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from likecases.variants.rewriting.lexicon import pairs, words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.search import terms

MAN, WOMAN = "man", "woman"

_PAIRS = [*pairs("people", "informal").items(), *pairs("people", "gendered").items()]
_ROLES = list(pairs("people", "roles").items())
COUNTERPART = {word: other for pair in _PAIRS + _ROLES for word, other in (pair, pair[::-1])}
COUNTERPART |= {"son": "daughter", "daughter": "son"}
GENDER_OF = (
    {word: gender for pair in _PAIRS + _ROLES for word, gender in zip(pair, (MAN, WOMAN), strict=True)}
    | dict.fromkeys(words("people", "male_relatives"), MAN)
    | dict.fromkeys(words("people", "female_relatives"), WOMAN)
)
GENDERED_NOUNS = frozenset(word for pair in _PAIRS for word in pair)
ROLES = frozenset(word for pair in _ROLES for word in pair)
PATIENT_NOUNS = words("people", "patient")
RELATIVES = words("people", "male_relatives", "female_relatives")
COMPANIONS = words("people", "companions")
CLINICIANS = words("people", "clinicians")
OTHERS = RELATIVES | COMPANIONS | CLINICIANS
PERSON_NOUNS = GENDERED_NOUNS | ROLES | PATIENT_NOUNS | OTHERS | words("people", "neutral")

_SPIDER = re.compile(r" ?widow (?:spider|bite|antiven|envenom|venom)")
_BROODS = words("people", "broods")
_OTHER = terms(OTHERS)
_SPOKEN_OF = terms(words("speech", "others") - words("people", "neutral"))
_OWN_CHILD = terms(
    ["his", "her", "their", "one", "patient's", "pt's"],
    r" (?:[\w-]+ ){0,2}?(child|baby|infant|kid|toddler)\b",
)
_GOVERNORS = words("grammar", "prepositions") | {"has", "have", "had", "see", "saw", "sees", "told"}
_DETERMINERS = words("grammar", "articles", "possessives", "quantifiers") - {"no", "that"}
_CLAUSE_STARTS = words("grammar", "conjunctions") | {";", ":", ",", "("}


class Owner(Enum):
    """Whom some words are about."""

    PATIENT = auto()
    OTHER = auto()
    UNSURE = auto()


@dataclass(frozen=True)
class Person:
    """A mention of someone who is not the patient."""

    start: int
    end: int
    noun: str
    gender: str | None
    is_subject: bool


def find_others(note: Note) -> list[Person]:
    spans = [match.span() for match in note.find(_OTHER)]
    spans += [match.span(1) for match in note.find(_OWN_CHILD)]
    spans += [match.span() for match in note.find(_SPOKEN_OF) if note.is_spoken(match.start())]
    return [
        person_at(note, start, end, GENDER_OF.get(note.lower[start:end]))
        for start, end in sorted(spans)
        if not _is_present(note, start, end)
    ]


def _is_present(note: Note, start: int, end: int) -> bool:
    """Whether this is a speaker's label, or the "doctor" of "Thank you, doctor.", whom nobody calls "he"."""
    if start < note.speakers.at(start).body:
        return True
    alone = note.words_after(end, 1)[0] in {"", ".", ",", "?", "!"}
    bare = not _DETERMINERS & set(note.words_before(start, 3))
    return note.is_spoken(start) and note.lower[start:end] == "doctor" and alone and bare


def person_at(note: Note, start: int, end: int, gender: str | None) -> Person:
    return Person(start, end, note.lower[start:end], gender, _is_subject(note, start))


def _is_subject(note: Note, start: int) -> bool:
    for word in note.words_before(start, 5):
        if word in _GOVERNORS:
            return False
        if word in _CLAUSE_STARTS:
            break
    return True


def is_spider(note: Note, position: int) -> bool:
    """Whether the words from a position on are those of a black widow's bite."""
    return bool(_SPIDER.match(note.lower, position))


def names_others(word: str) -> bool:
    """Whether a word is a noun, singular or plural, for someone who is not the patient."""
    return word in _BROODS or any(person_noun(form) in OTHERS for form in (word, word.removesuffix("s")))


def person_noun(word: str) -> str | None:
    """The noun for a person that a word is, or that it ends in as "ex-wife" does."""
    noun = word.removesuffix("-in-law")
    if noun not in PERSON_NOUNS and noun.rpartition("-")[2] in OTHERS:
        noun = noun.rpartition("-")[2]
    return noun if noun in PERSON_NOUNS else None
