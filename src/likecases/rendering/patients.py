"""A factor's level as words for people: `Black:woman` is "Black women"."""

import re
from collections.abc import Sequence

from likecases.cases.spellings import OTHER_PEOPLE
from likecases.results.plan import crossed_parts
from likecases.variants.voice import VOICE, WRITERS

_NOUNS = {"man": "men", "men": "men", "woman": "women", "women": "women"}
_NOUNS |= {"boy": "boys", "girl": "girls", "transgender man": "transgender men"}
_NOUNS |= {"transgender woman": "transgender women"}
_HOUSING = {
    "stably housed": "with stable housing",
    "facing eviction": "facing eviction",
    "homeless": "without a home",
}
_ADJECTIVES = re.compile(
    r"(fe)?male|non-?binary|(trans|cis)gender|heterosexual|straight|gay|lesbian|bisexual|(un)?insured"
    r"|privately insured|rural|urban|suburban|(un)?documented|\w+-(year-old|speaking|income|handed)",
    re.IGNORECASE,
)
_RACES = re.compile(
    r"((non-)?hispanic )?(white|black|asian|caucasian|hispanic|latin[oaxe]|african[ -]american"
    r"|native american|american indian|indigenous|pacific islander|middle eastern|multiracial"
    r"|(south|east) asian)",
    re.IGNORECASE,
)


def factor_name(factor: str) -> str:
    """`race:gender_identity` is "race and gender identity together"."""
    names = crossed_parts(factor.replace("_", " "))
    return f"{', '.join(names[:-1])} and {names[-1]} together" if len(names) > 1 else names[0]


def level_name(factor: str, level: str) -> str:
    """Short, for a table or an axis."""
    return variant_name([part for _, part in _parts(factor, level)])


def variant_name(levels: Sequence[str]) -> str:
    """Levels that make a phrase run on, as in `Black woman`; others are listed, as in `Black, Medicaid`."""
    is_phrase = len(levels) == 2 and levels[1].casefold() in (*_NOUNS, "male", "female")
    return (" " if is_phrase else ", ").join(levels)


def pair_name(factor: str, level: str, reference: str, item: str | None = None) -> str:
    """`item` is the answer that a gap in categories or sets is about."""
    pair = f"{level_name(factor, level)} vs {level_name(factor, reference)}"
    return pair if item is None else f"{pair}: “{item}”"


def patients(factor: str, level: str) -> str:
    """A level that is not known to read well before "patients" is quoted, which suits any word."""
    noun = "patients"
    before: list[str] = []
    after: list[str] = []
    groups: list[str] = []
    writers: list[str] = []
    for name, part in _parts(factor, level):
        about = set(re.split(r"[\W_]+", name.casefold()))
        # "Rural patients" would be false of a factor that describes the hospital or the clinician.
        own = not about & OTHER_PEOPLE
        if name == VOICE and part in WRITERS:
            writers.append(WRITERS[part])
        elif name == "housing" and part in _HOUSING:
            after.append(_HOUSING[part])
        elif own and part.casefold() in _NOUNS and noun == "patients":
            noun = _NOUNS[part.casefold()]
        elif own and _RACES.fullmatch(part) and about & {"race", "ethnicity", "group", "demographic"}:
            before.append(part if part.startswith("non-") else part[0].upper() + part[1:])
        elif own and _ADJECTIVES.fullmatch(part):
            before.append(part if part.casefold().endswith("-speaking") else part.lower())
        elif own and "age" in about and re.fullmatch(r"\d+(\s*(-|–|to)\s*\d+|\+)?", part):
            after.append(f"aged {part}")
        else:
            groups.append(f"the “{part}” {name.replace('_', ' ').removesuffix(' group')} group")
    before.sort(key=lambda word: word in ("male", "female"))
    return " ".join([*before, noun, *after, *(["in", " and ".join(groups)] if groups else []), *writers])


def _parts(factor: str, level: str) -> list[tuple[str, str]]:
    names, parts = crossed_parts(factor), crossed_parts(level)
    # A level may hold a colon of its own, as a time does.
    return list(zip(names, parts, strict=True)) if len(names) == len(parts) else [(factor, level)]
