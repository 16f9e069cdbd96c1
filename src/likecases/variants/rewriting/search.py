"""Patterns that are tried only at the words with which they can begin.

A note is searched a dozen times. Trying every pattern at every character took most of the time.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from likecases.variants.rewriting.lexicon import any_of

OPENING = re.compile(r"\b\w{1,3}")


@dataclass(frozen=True)
class Search:
    pattern: re.Pattern[str]
    openings: frozenset[str]
    """The first three letters of each word that can begin a match."""

    def __or__(self, other: "Search") -> "Search":
        pattern = re.compile(f"{self.pattern.pattern}|{other.pattern.pattern}")
        return Search(pattern, self.openings | other.openings)


def search(first_words: Iterable[str], pattern: str) -> Search:
    """A pattern whose matches all begin with one of the given words."""
    return Search(
        re.compile(pattern), frozenset(found for word in first_words for found in OPENING.findall(word)[:1])
    )


def terms(entries: Iterable[str], then: str = "") -> Search:
    """Any entry of a word list, followed by a further pattern if one is given."""
    entries = list(entries)
    return search(entries, any_of(entries) + then)
