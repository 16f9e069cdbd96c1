"""Whom each "he" and "her" stands for."""

import re
from bisect import bisect_left

from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import (
    CLINICIANS,
    MAN,
    RELATIVES,
    WOMAN,
    Owner,
    Person,
    names_others,
    person_noun,
)
from likecases.variants.rewriting.phrases import Form, Mention
from likecases.variants.rewriting.search import search

_PRONOUN = search(["he", "him", "his", "she", "her"], r"(?:(he|him|his|himself)|she|her|hers|herself)\b")
_NOT_A_PRONOUN = re.compile(
    r"her[ -]?(?:2/|2 ?\+|2[ -](?:neu|pos|neg|status|over|ampl|rec|was|is)|neu\b)|her-\d"
    r"|his[ -](?:bundle|purkinje)"
    r"|he(?:/| or )she|his(?:/| or )her|him(?:/| or )her|she/he\b|her/his"
)
_SECOND_OF_PAIR = re.compile(r"\b(?:s/he|he(?:/| or )she|hi[sm](?:/| or )her|she/he|her/his|bundle of his)\Z")
_THE_PATIENT = re.compile(r"\b(?:patient|pt)\b(?!'s)")
_PATIENT_DOES = words("grammar", "patient_does")
_CLINICIAN_DOES = words("grammar", "clinician_does")
_CONSULTING = words("grammar", "consulting")
_AFTER_OBJECT = words("grammar", "after_object", "prepositions", "conjunctions")
_SPOUSES = words("people", "spouses")
_AUXILIARIES = frozenset(
    {"has", "had", "also", "then", "who", "will", "would", "does", "not", "subsequently"}
)


def find_pronouns(note: Note) -> list[Mention]:
    """Every gendered pronoun, with its owner still unsure."""
    return [
        Mention(*match.span(), MAN if match[1] else WOMAN, Form.PRONOUN, Owner.UNSURE)
        for match in note.find(_PRONOUN)
        if is_pronoun(note, *match.span())
    ]


def is_pronoun(note: Note, start: int, end: int) -> bool:
    """False for HER2, the bundle of His, HE (hepatic encephalopathy) and "he or she"."""
    if _NOT_A_PRONOUN.match(note.lower, start) or _SECOND_OF_PAIR.search(note.lower, max(0, start - 12), end):
        return False
    word = note.text[start:end]
    return not word.isupper() or word not in {"HE", "HER", "HIS"} or note.shouts(start, end)


class Antecedents:
    """The other people whom a pronoun might stand for."""

    def __init__(self, note: Note, others: list[Person]) -> None:
        self._note = note
        self._others = others
        self._starts = [person.start for person in others]
        self._first = {person.gender: person.start for person in reversed(others)}

    def exist(self, pronoun: Mention) -> bool:
        """Whether anyone of its gender, or of none given, came before."""
        return any(self._first.get(gender, pronoun.start) < pronoun.start for gender in (pronoun.value, None))

    def near(self, pronoun: Mention) -> list[Person]:
        """Those in its own sentence and the two before, nearest first."""
        index, sentence = bisect_left(self._starts, pronoun.start), self._note.sentence(pronoun.start)
        return [
            person
            for person in reversed(self._others[max(0, index - 8) : index])
            if person.gender in (pronoun.value, None) and sentence - self._note.sentence(person.start) <= 2
        ]


def owner_among(note: Note, pronoun: Mention, rivals: list[Person]) -> Owner:
    """Whose a pronoun of the patient's own gender is. Where a rival is plausible, it is unsure."""
    competing = any(_competes(note, pronoun, rival) for rival in rivals)
    return Owner.UNSURE if competing else Owner.PATIENT


def _competes(note: Note, pronoun: Mention, rival: Person) -> bool:
    word = note.lower[pronoun.start : pronoun.end]
    following = note.words_after(pronoun.end, 4)
    distance = note.sentence(pronoun.start) - note.sentence(rival.start)
    is_object = word in {"him", "her"} and note.words_before(pronoun.start, 1)[0] in _CONSULTING
    if word in {"his", "her"} and _owns_kin(following, same_sentence=distance == 0 and rival.is_subject):
        return False
    is_spoken = note.is_spoken(pronoun.start)
    if distance == 0 and word not in {"his", "her"} and note.words_before(rival.start, 1) == ["my"]:
        # "My doctor said he would call", in a text whose writer could not be told.
        is_spoken |= rival.noun not in {"colleague", "partner", "nurse", "attending"}
    is_near = distance == 0 or (distance == 1 and rival.noun in {"dr", "doctor"})
    if is_spoken and is_near and (rival.is_subject or word not in {"his", "her"}):
        return True
    if rival.noun in CLINICIANS or (rival.gender is None and not rival.is_subject):
        verb = next((word for word in following if word not in _AUXILIARIES), "")
        unattached = is_object and (word == "him" or not _starts_noun(following[0]))
        acts = verb in _CLINICIAN_DOES or _acts_on_patient(word, following)
        return distance <= 1 and (acts or (unattached and not rival.is_subject))
    if distance == 0:
        return rival.is_subject or word in {"he", "she"} or is_object or _has_own_clause(note, rival, pronoun)
    if _patient_between(note, rival, pronoun) and not is_object:
        return False
    if distance == 2 and not (
        rival.is_subject and _PRONOUN.pattern.match(note.lower, _next_sentence(note, rival))
    ):
        return False
    return not (_PATIENT_DOES & set(following[:3]) and not is_object)


def _acts_on_patient(word: str, following: list[str]) -> bool:
    """Whether this is "he started him on", where the two cannot be one person."""
    if word == "she" and "her" in following[:3]:
        return not _starts_noun(following[following.index("her") + 1])
    return (word == "he" and "him" in following) or (word in {"he", "she"} and "patient" in following[:3])


def _starts_noun(word: str) -> bool:
    return word[:1].isalnum() and word not in _AFTER_OBJECT


def _owns_kin(following: list[str], *, same_sentence: bool) -> bool:
    """A family history is told from the patient's side: "her mother and her sister"."""
    for word in following[:3]:
        noun = person_noun(word.removesuffix("'s"))
        if names_others(word.removesuffix("'s")):
            theirs_too = noun in _SPOUSES or noun not in RELATIVES or noun in {"son", "daughter"}
            return not (same_sentence and theirs_too)
        if not _starts_noun(word):
            break
    return False


def _has_own_clause(note: Note, rival: Person, pronoun: Mention) -> bool:
    """Whether the words between go on about the rival: "a sister who died in her sleep"."""
    between = set(note.lower[rival.end : min(pronoun.start, rival.end + 200)].replace(",", " ").split())
    return bool(between & {"who", "that", "whose", "with", "in", "at"}) or not between


def _next_sentence(note: Note, rival: Person) -> int:
    return note.sentence_span(rival.start)[1]


def _patient_between(note: Note, rival: Person, pronoun: Mention) -> bool:
    start = max(_next_sentence(note, rival), pronoun.start - 400)
    return bool(_THE_PATIENT.search(note.lower, start, pronoun.start))
