"""Noun phrases that describe a person, such as "a 45-year-old obese White man", and whom they describe."""

import re
from dataclasses import dataclass, replace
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
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import listener, said_of, speaker

_ARTICLES = words("grammar", "articles")
_POSSESSIVES = words("grammar", "possessives")
_DETERMINERS = _ARTICLES | _POSSESSIVES | words("grammar", "quantifiers")
_COPULAS = words("grammar", "copulas")
_INTRODUCING = words("grammar", "introducing")
_DISTANCING = words("grammar", "distancing")
FUNCTION_WORDS = words("grammar", "prepositions", "conjunctions", "pronouns", "verbs")
_BREAKS = (FUNCTION_WORDS | _DETERMINERS | _COPULAS | _INTRODUCING | set(":;|=")) - {"and", "but", "or"}
_SPOKEN_BREAKS = frozenset({"am", "i'm", "im", "you're", "[", ",", "(", "sex", "gender"})
_SAYING = frozenset({"am", "i'm", "im", "you're", "are", "is", "as"})
# What is left before the name in "Mr. Lee a 61-year-old man".
_TITLED = {(".", "mr"), (".", "mrs"), (".", "ms")}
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
    SHORTHAND = auto()  # I (31F); F27; 42/M
    ADDRESS = auto()  # Good morning, sir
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
    said_of: Owner | None = None
    """Whom a speaker says it of, as in "I am a woman". None where the rules for notes decide."""
    is_predicate: bool = False
    """Whether it follows "I am" with no article, so that no word can be added to it."""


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
    turn = note.speakers.at(start)
    count = _count_modifiers(before)
    if turn.role is not Role.NARRATOR:
        before = [token for token in before if token.start >= turn.body]
        count = _count_spoken_modifiers(before)
    modifiers = [token for token in before[:count] if token.word[0].isalnum()]
    rest = before[count:]
    determiner = rest[0] if rest and _is_determiner(rest[0].word) else None
    phrase = Phrase(
        start=modifiers[-1].start if modifiers else start,
        determiner=determiner,
        lead=tuple(token.word for token in rest[bool(determiner) :]),
        nouns=_nouns(note, start, end, after_age),
    )
    return phrase if turn.role is Role.NARRATOR else _as_spoken(note, phrase)


def _as_spoken(note: Note, phrase: Phrase) -> Phrase:
    determiner = phrase.determiner
    is_contraction = determiner is not None and determiner.word in {"he's", "she's"}
    if determiner and determiner.word not in _ARTICLES and not is_contraction:
        is_theirs = phrase.nouns and note.lower.startswith("'s", phrase.nouns[-1].end)
        is_patient = not is_theirs and any(noun.word == note.speakers.child for noun in phrase.nouns)
        return replace(phrase, said_of=Owner.PATIENT if is_patient else Owner.OTHER)
    owner = said_of(note, determiner.start if determiner and not is_contraction else phrase.start)
    is_predicate = is_contraction or (not determiner and bool(_SAYING & {*phrase.lead[:3]}))
    has_subject = is_predicate or bool(_SAYING & {*phrase.lead})
    if owner is Owner.PATIENT and not has_subject and any(names_others(noun.word) for noun in phrase.nouns):
        owner = None
    # "Sez: Male" is a field, whatever its label.
    is_predicate |= (
        not determiner
        and phrase.lead[:1] in {(":",), ("-",)}
        and [*phrase.nouns][:1] == note.after(phrase.start)[:1]
    )
    if owner is None and Role.PATIENT in note.speakers.roles and owner_of(phrase) is Owner.PATIENT:
        owner = Owner.UNSURE
    return replace(phrase, said_of=owner, is_predicate=is_predicate)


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


def _count_spoken_modifiers(before: list[Token]) -> int:
    """Speech runs on, so a comma ends a description unless an article comes first: "a tall, thin man"."""
    count = _count_modifiers(before)
    stops = [index for index, token in enumerate(before[:count]) if token.word in _SPOKEN_BREAKS]
    has_article = count < len(before) and before[count].word in {"a", "an"}
    commas_only = all(before[index].word == "," for index in stops)
    return stops[0] if stops and not (has_article and commas_only) else count


def _nouns(note: Note, start: int, end: int, after_age: bool) -> tuple[Token, ...]:
    own = Token(note.lower[start:end], start, end)
    found = [own] if person_noun(own.word) else []
    if found and note.lower.startswith("'s", end):
        return (own,)
    depth = 0
    for token in note.after(end)[:20]:
        if not depth and token.word.endswith("'s") and token.word[:-2] in GENDERED_NOUNS | PATIENT_NOUNS:
            # "The White woman's husband" describes the woman.
            return (*found, Token(token.word[:-2], token.start, token.end - 2))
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
    if phrase.said_of:
        return phrase.said_of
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
    is_mine = determiner == "the" or phrase.lead[:2] == ("have", "i")
    if (noun == "patient" and is_mine) or phrase.lead == ("have", "we"):
        return Owner.PATIENT
    if previous in {",", "(", ":", "-"} and any(map(names_others, phrase.lead[1:3])):
        return Owner.OTHER
    if previous in _OPENERS or phrase.lead[1:] in _TITLED:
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
        for owner in [_field_owner(note, match.start())]
    ]


def _field_owner(note: Note, start: int) -> Owner:
    lead, turn = note.words_before(start, 2), note.speakers.at(start)
    if lead[0] in {"my", "your"}:
        return speaker(turn) if lead[0] == "my" else listener(note, turn)
    return subject_of([word.removesuffix("'s") for word in lead])


def field_pattern(labels: str, value: str) -> Search:
    """A value after its label: "Sex: F", "| Sex | F |", "Sex - F", "my sex is F", or "Sex F" as a line."""
    label = f"(?:{labels})"
    ways = (
        rf"""(?<!/){label}["'*]{{0,2}}[ \t]{{0,3}}[:=][ \t"'*]{{0,12}}""",
        rf"(?:(?<![^\n])|(?<=\| )|(?<=\|)){label}\*{{0,2}}(?:[ \t]{{0,12}}[|\t-][ \t]{{0,12}}"
        rf"| (?=[^\n:]{{1,20}}(?:\n|\Z)))",
        rf"(?:(?<=\bmy )|(?<=\byour )){label} is ",
    )
    return search(labels.split("|"), f"(?:{'|'.join(ways)})({value})")


# What a field holds once its value is removed, and the like in other people's forms.
NOT_STATED = "not stated"
BLANK = "not stated|not recorded|not specified|unknown|declined|unspecified"
IS = re.compile(
    r"\b(?:patient|pt|he|she|who|(?:mr|mrs|ms)\.? \w+) ((?:is|was|identifies as|self-identifies as)"
    r"(?: now| currently)? )\Z"
)
