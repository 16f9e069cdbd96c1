"""The word lists of topics.toml, as patterns and as sets of names."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from likecases.variants.rewriting.lexicon import any_of


@cache
def patterns(table: str) -> Mapping[str, re.Pattern[str]]:
    """Each name in a table, such as "fever" in "subjects", with the pattern that finds its words."""
    return {name: _pattern(entries) for name, entries in _lists()[table].items()}


@cache
def aspect_patterns(wording: Literal["asked", "told"]) -> Mapping[str, re.Pattern[str]]:
    """Each aspect of a complaint, such as its onset, with the words in which it is asked for or told."""
    return {name: _pattern(entries[wording]) for name, entries in _lists()["aspects"].items()}


@cache
def names(table: str, key: str) -> frozenset[str]:
    """The names that an entry lists. The set is empty if the table has no such entry."""
    return frozenset(re.findall(r"\w+", _lists()[table].get(key, "")))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))


def _pattern(entries: str) -> re.Pattern[str]:
    return re.compile(any_of(entry.strip() for entry in entries.split(",")))
