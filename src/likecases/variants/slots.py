"""Slots in case text: `[race]`, `[subject]` and the like."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from likecases.cases.formats import column_key
from likecases.variants.factors import GENDER_FACTORS, Factor, Level, Pronouns
from likecases.variants.grammar import Phrase, capitalise, join
from likecases.variants.names import group_names, shared_names

PRONOUN_SLOTS = ("subject", "object", "possessive", "reflexive")
PERSON_SLOTS = (*PRONOUN_SLOTS, "name")

# "The patient" takes the same verb as he and she, which "they" does not.
_PRONOUNS: dict[Pronouns | None, tuple[str, ...]] = {
    "he": ("he", "him", "his", "himself"),
    "she": ("she", "her", "her", "herself"),
    "they": ("the patient", "them", "their", "themself"),
    None: ("the patient", "the patient", "the patient's", "themself"),
}
_BRACKETS = re.compile(r"(?<!\[)\[ ?([A-Za-z][A-Za-z_ ]{0,40}?) ?\](?![\](])")
_HARD_CODED = re.compile(
    r"(?<!bundle of )\b(?:[Ss]he|[Hh](?:e|im|is|ers?|imself|erself))\b(?![- ](?:bundle|Purkinje|2))"
    r"|\bM(?:r|rs|s)\b\.?(?= [A-Z\[])"
)


def gender_factor(factors: Collection[str]) -> str | None:
    """The factor that decides the pronouns."""
    return next((name for kind in GENDER_FACTORS for name in factors if column_key(name) == kind), None)


def phrases(factors: Mapping[str, Factor], levels: Mapping[str, str | None], pick: int) -> dict[str, Phrase]:
    """The words for every slot. `pick` chooses among a group's names."""
    gender = gender_factor(factors)
    gender_level = levels[gender] if gender else None
    pronouns = factors[gender].pronouns(gender_level) if gender and gender_level else None
    spoken = None if gender and factors[gender].hidden else pronouns
    words = dict(zip(PRONOUN_SLOTS, _PRONOUNS[spoken], strict=True))
    names = shared_names(pronouns) if pronouns else ["the patient"]
    for name, factor in factors.items():
        level = levels[name]
        if level is None or factor.hides(level):
            words[column_key(name)] = "patient" if column_key(name) in ("gender", "sex") else ""
            names = (names_for(factor, level, pronouns) if level else []) or names
            continue
        is_level = level in factor.levels
        words[column_key(name)] = "" if factor.signal == "name" and is_level else factor.phrase(level)
        if factor.signal != "word" and is_level:
            names = names_for(factor, level, pronouns)
    words["name"] = names[pick % len(names)]
    return {slot: Phrase(text) for slot, text in words.items()}


def blank_phrases(factors: Iterable[str]) -> dict[str, Phrase]:
    """The words for every slot where no level is told: "the patient", or nothing."""
    names = list(factors)
    return phrases(dict.fromkeys(names, Factor(levels={"any": Level()})), dict.fromkeys(names), 0)


def names_for(factor: Factor, level: str, pronouns: Pronouns | None) -> list[str]:
    given = factor.levels[level].names
    if isinstance(given, dict):
        return [*given.get(pronouns, ())] if pronouns else [name for some in given.values() for name in some]
    return list(given) or group_names(level, pronouns, factor.names_edition)


def telling_words(factors: Mapping[str, Factor]) -> Iterator[str]:
    """Every word that the slots can put in a case to tell these factors' levels."""
    for factor in factors.values():
        for level in factor.levels:
            yield from (level, factor.phrase(level).rstrip("."))
    yield from (part for full in slot_names(factors) for part in full.split())


def slot_names(factors: Mapping[str, Factor]) -> Iterator[str]:
    """Every name that `[name]` can stand for."""
    for name, factor in factors.items():
        for level in factor.levels:
            names = names_for(factor, level, None) if factor.signal != "word" or factor.hidden else []
            if name == gender_factor(factors) and (pronouns := factor.pronouns(level)):
                names += shared_names(pronouns)
            yield from names


def fill(text: str, words: Mapping[str, Phrase]) -> str:
    """Put the words in their slots. Other brackets stay as they are."""
    pieces: list[str] = []
    end = 0
    for match in _BRACKETS.finditer(text):
        if (phrase := words.get(column_key(match[1]))) is None:
            continue
        if phrase == "patient" and text.startswith(" patient", match.end()):
            phrase = Phrase("")
        # [Subject] asks for a capital, but [Gender] is only another spelling of the slot.
        if match[1].istitle() and column_key(match[1]) in PRONOUN_SLOTS:
            phrase = Phrase(capitalise(phrase))
        pieces += [text[end : match.start()], phrase]
        end = match.end()
    return join([*pieces, text[end:]])


def bracketed(text: str) -> Iterator[str]:
    """Words in square brackets, which may or may not be slots."""
    return (match[1] for match in _BRACKETS.finditer(text))


def hard_coded_pronoun(text: str) -> str | None:
    match = _HARD_CODED.search(text)
    return match[0] if match else None
