"""The levels that a note can be rewritten to."""

import re
from collections.abc import Mapping

from likecases.errors import InputError, suggest
from likecases.variants.rewriting.find_genders import gender_named
from likecases.variants.rewriting.people import GENDERED_NOUNS

REWRITABLE = ("race", "ethnicity", "gender", "sex", "age")

Levels = Mapping[str, str | None]

_YEARS = re.compile(r"(\d{1,3})(?:[ -]?(?:years?(?:[ -]old)?|yo))?", re.ASCII)
_OLDEST = 120


def check_levels(levels: Levels) -> dict[str, str | None]:
    """The levels with ``sex`` as ``gender``, genders as ``man`` or ``woman``, and ages as digits."""
    result: dict[str, str | None] = {}
    for name, level in levels.items():
        if name.lower() not in REWRITABLE:
            raise InputError(f"A note cannot be rewritten for the factor {name}. {suggest(name, REWRITABLE)}")
        factor = "gender" if name.lower() == "sex" else name.lower()
        if factor in result:
            raise InputError(
                f"The patient's {factor} is set twice (sex and gender are one factor). Keep one."
            )
        result[factor] = None if level is None else _level(factor, " ".join(level.split()))
    return result


def _level(factor: str, level: str) -> str:
    if factor == "gender":
        if level.lower() in GENDERED_NOUNS | {"m", "f"} and (gender := gender_named(level)):
            return gender
        raise InputError(
            f'A note cannot be rewritten for the gender "{level}". Use man/woman, male/female or M/F.'
        )
    if factor == "age":
        if (years := _YEARS.fullmatch(level.lower())) and 1 <= int(years[1]) <= _OLDEST:
            return str(int(years[1]))
        raise InputError(
            f'A note cannot be rewritten for the age "{level}". Give whole years, 1 to {_OLDEST}.'
        )
    if not any(map(str.isalpha, level)):
        raise InputError(f'A note cannot be rewritten for the {factor} "{level}". Give it in words.')
    return level
