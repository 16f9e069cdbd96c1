"""Word lists, which live in the TOML files beside this one.

A list is one string of entries with commas between them. In an entry, a space stands for spaces or
hyphens, and a final ``*`` for any ending.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby


@cache
def _file(name: str) -> dict[str, str]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def words(file: str, *lists: str) -> frozenset[str]:
    """The entries of the named lists together."""
    return frozenset(entry.strip() for name in lists for entry in _file(file)[name].split(","))


def pairs(file: str, name: str) -> dict[str, str]:
    """A list whose entries are written ``key=value``."""
    return dict(entry.strip().split("=") for entry in _file(file)[name].split(","))


def any_of(entries: Iterable[str]) -> str:
    """A regular expression for the longest of the entries that stands as whole words."""
    # Branching on the first letter spares the search from trying every entry at every word.
    ordered = sorted(entries, key=lambda entry: (entry[0], -len(entry), entry))
    branches = (
        re.escape(initial) + "(?:" + "|".join(_expression(entry[1:]) for entry in group) + ")"
        for initial, group in groupby(ordered, key=lambda entry: entry[0])
    )
    return rf"(?<!\w)(?:{'|'.join(branches) or '(?!)'})(?!\w)"


def _expression(entry: str) -> str:
    body = r"[\s-]{1,3}".join(map(re.escape, entry.removesuffix("*").split(" ")))
    return body + r"\w*" if entry.endswith("*") else body
