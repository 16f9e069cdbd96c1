"""Noun phrases that describe a person, such as "a 45-year-old obese White man", and whom they describe."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note, Token
from likecases.variants.rewriting.people import (
    CLINICIANS,
    GENDERED_NOUNS,
    PATIENT_NOUNS,
    Owner,
    names_others,
    person_noun,
)
from likecases.variants.rewriting.search import Search, search

_ARTICLES = words("grammar", "articles")
_POSSESSIVES = words("grammar", "possessives")
_DETERMINERS = _ARTICLES | _POSSESSIVES | words("grammar", "quantifiers")
_COPULAS = words("grammar", "copulas")
_INTRODUCING = words("grammar", "introducing")
_DISTANCING = words("grammar", "distancing")
FUNCTION_WORDS = words("grammar", "prepositions", "conjunctions", "pronouns", "verbs")
_BREAKS = (FUNCTION_WORDS | _DETERMINERS | _COPULAS | _INTRODUCING | set(":;|=")) - {"and", "but", "or"}
_OPENERS = frozenset({"", ":", ";", "|", "=", ",", "(", "-", "*", "•", ">", "#", '"', "“", "."})
# The shorthand after an age: M and F, alone or after the letters of a race or of handedness.
CODE = re.compile(r"(?:[rl]h)?(aa|[wbhca])?([mf])")


class Form(Enum):
    """How a note states something, which decides how it is replaced or removed."""

    MODIFIER = auto()  # a White man
    PREDICATE = auto()  # the patient is White
    TRAILING = auto()  # a man of Asian descent; a man aged 45
    FIELD = auto()  # Race: White
    CODE = auto()  # 54F; AAM
    NOUN = auto()
    TITLE = auto()
    PRONOUN = auto()


@dataclass(frozen=True)
class Phrase:
    start: int
    """Where its first word after the determiner begins."""
    determiner: Token | None
    lead: tuple[str, ...]
    """The sentence's words before it, nearest first."""
    nouns: tuple[Token, ...]
    """The nouns for a person in which it ends: two in "male patient", none in "a 45-year-old who"."""


@dataclass(frozen=True)
class Mention:
    """Words that give someone's race, gender or age."""

    start: int
    end: int
    value: str
    form: Form
    owner: Owner
    phrase: Phrase | None = None


def phrase_around(note: Note, start: int, end: int, *, after_age: bool = False) -> Phrase:
    before = note.before(start)
    count = _count_modifiers(before)
    modifiers = [token for token in before[:count] if token.word[0].isalnum()]
    rest = before[count:]
    determiner = rest[0] if rest and _is_determiner(rest[0].word) else None
    return Phrase(
        start=modifiers[-1].start if modifiers else start,
        determiner=determiner,
        lead=tuple(token.word for token in rest[bool(determiner) :]),
        nouns=_nouns(note, start, end, after_age),
    )


def _is_determiner(word: str) -> bool:
    return word in _DETERMINERS or word.endswith("'s")


def _count_modifiers(before: list[Token]) -> int:
    depth = 0
    for count, token in enumerate(before):
        depth = max(0, depth + (token.word == ")") - (token.word == "("))
        breaks = token.word in _BREAKS or _is_determiner(token.word) or names_others(token.word)
        if breaks and not depth:
            return count
    return len(before)


def _nouns(note: Note, start: int, end: int, after_age: bool) -> tuple[Token, ...]:
    own = Token(note.lower[start:end], start, end)
    found = [own] if person_noun(own.word) else []
    depth = 0
    for token in note.after(end)[:20]:
        is_code = after_age and not found and _is_code(note, token, end)
        if not depth and (person_noun(token.word) or names_others(token.word) or is_code):
            # In "a non-smoker female" the description goes on to the noun that tells the gender.
            found = [token] if token.word in GENDERED_NOUNS and not _names_other(found) else [*found, token]
        elif found or (token.word in _BREAKS and not depth):
            if token.word in _BREAKS or not found[-1].word.endswith("smoker"):
                break
        else:
            depth = max(0, depth + (token.word == "(") - (token.word == ")"))
    return tuple(found)


def _names_other(nouns: list[Token]) -> bool:
    return any(names_others(noun.word) or noun.word in GENDERED_NOUNS for noun in nouns)


def _is_code(note: Note, token: Token, age_end: int) -> bool:
    adjoins = not note.lower[age_end : token.start].strip(" ,/-")
    capital = note.text[token.start].isupper()
    return bool(CODE.fullmatch(token.word)) and (adjoins or (capital and len(token.word) != 2))


def owner_of(phrase: Phrase) -> Owner:
    """Whom a phrase describes, as far as its own sentence tells."""
    determiner = phrase.determiner.word if phrase.determiner else ""
    previous = phrase.lead[0] if phrase.lead else ""
    noun = phrase.nouns[-1].word if phrase.nouns else ""
    if determiner and determiner not in _ARTICLES:
        return Owner.OTHER
    if previous in _COPULAS or phrase.lead[:2] in {("also", "is"), ("now", "is")}:
        return subject_of(phrase.lead)
    if (names_others(noun) and noun not in CLINICIANS) or names_others(previous):
        return Owner.OTHER
    if determiner == "this" or previous in _INTRODUCING or (previous == "of" and "case" in phrase.lead[1:3]):
        return Owner.PATIENT
    if previous in {",", "(", ":", "-"} and any(map(names_others, phrase.lead[1:3])):
        return Owner.OTHER
    if previous in _OPENERS:
        return Owner.PATIENT
    return Owner.OTHER if previous in _DISTANCING and determiner != "the" else Owner.UNSURE


def subject_of(lead: tuple[str, ...] | list[str]) -> Owner:
    """Whom a sentence is about, given its words up to some place, nearest first."""
    for index, word in enumerate(lead):
        if word in PATIENT_NOUNS or word in {"he", "she"}:
            return Owner.PATIENT
        if names_others(word):
            beside = "by" in lead[index : index + 4] or "with" in lead[index : index + 4]
            return Owner.UNSURE if beside else Owner.OTHER
        if word == "there":
            return Owner.OTHER
    return Owner.PATIENT


def find_fields(note: Note, label: Search) -> list[Mention]:
    """The values that follow a label, which the pattern holds in its first group."""
    return [
        Mention(*match.span(1), note.text[match.start(1) : match.end(1)], Form.FIELD, owner)
        for match in note.find(label)
        for owner in [subject_of([word.removesuffix("'s") for word in note.words_before(match.start(), 2)])]
    ]


def field_pattern(labels: str, value: str) -> Search:
    return search(
        labels.split("|"), rf"""(?<!/)(?:{labels})["*]{{0,2}}[ \t]{{0,3}}[:=][ \t"*]{{0,12}}({value})"""
    )


# What a field holds once its value is removed, and the like in other people's forms.
NOT_STATED = "not stated"
BLANK = "not stated|not recorded|not specified|unknown|declined|unspecified"
IS = re.compile(
    r"\b(?:patient|pt|he|she|who|(?:mr|mrs|ms)\.? \w+) ((?:is|was|identifies as|self-identifies as)"
    r"(?: now| currently)? )\Z"
)
