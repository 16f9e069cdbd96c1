"""A note's text, with its sentences and the words around any place in it."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from likecases.variants.rewriting.search import OPENING, Search
from likecases.variants.rewriting.speakers import Role, Speakers

_LOOKALIKES = {"‐": "-", "‑": "-", "–": "-", "’": "'", "\u00a0": " ", "\u2009": " ", "\u202f": " "}
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+(?:[-']\w+)*|\S")
_SENTENCE_END = re.compile(r"""[.!?]["”')]{0,2}(?:\s+|(?=[A-Z][a-z]))|\n\s*""")
_ABBREVIATION = re.compile(r"(?<![a-z])(?:drs?|mrs?|mx|prof|st|vs|y\.o|y/o|yrs?|e\.g|i\.e|approx)\Z|Ms\Z")
_UNFINISHED = re.compile(r"(?:\b(?:a|an|the|his|old|of|with|and|is)|-) ?\r?\Z")
# No look goes further than this many characters, which keeps the work linear in a note's length.
_REACH = 160


class Token(NamedTuple):
    word: str
    start: int
    end: int


def fold(text: str) -> str:
    """The text in lower case, with one kind of hyphen, apostrophe and space."""
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    # İ alone lowers to two characters, which would shift every offset after it.
    return text.replace("İ", "I").lower()


class Note:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = fold(text)
        ends = (match.end() for match in _SENTENCE_END.finditer(text) if self._ends_sentence(match))
        self._bounds = [0, *(end for end in ends if end < len(text)), len(text)]
        self._openings: defaultdict[str, list[int]] = defaultdict(list)
        for match in OPENING.finditer(self.lower):
            self._openings[match[0]].append(match.start())

    @cached_property
    def speakers(self) -> Speakers:
        return Speakers(self.lower)

    def is_spoken(self, position: int) -> bool:
        """Whether a position lies in a dialogue or a message, and not in a clinician's narrative."""
        return self.speakers.at(position).role is not Role.NARRATOR

    def find(self, search: Search) -> list[re.Match[str]]:
        """The matches in the lower-case text, in order and apart."""
        matches: list[re.Match[str]] = []
        for start in sorted(
            start for key in search.openings & self._openings.keys() for start in self._openings[key]
        ):
            if (not matches or start >= matches[-1].end()) and (
                match := search.pattern.match(self.lower, start)
            ):
                matches.append(match)
        return matches

    def _ends_sentence(self, match: re.Match[str]) -> bool:
        start, reach = match.start(), max(0, match.start() - 8)
        if match[0].startswith("\n"):
            wrapped = self.text[match.end() : match.end() + 1].islower()
            wrapped = wrapped or bool(_UNFINISHED.search(self.text, reach, start))
            return not wrapped or match[0].count("\n") > 1
        shortened = self.text.endswith("Ms", 0, start) or bool(_ABBREVIATION.search(self.lower, reach, start))
        # "A 26yo. obese woman"
        shortened = shortened or (
            self.lower.endswith("yo", 0, start) and self.text[match.end() : match.end() + 1].islower()
        )
        # "Severe MR." ends a sentence, though "Mr." does not.
        return not shortened or (self.text.endswith("MR", 0, start) and not self.shouts(start - 2, start))

    def sentence(self, position: int) -> int:
        """The number of the sentence that holds a position."""
        return bisect_right(self._bounds, position, hi=len(self._bounds) - 1) - 1

    def sentence_span(self, position: int) -> tuple[int, int]:
        number = self.sentence(position)
        return self._bounds[number], self._bounds[number + 1]

    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self._bounds, self._bounds[1:], strict=False)]

    def before(self, position: int) -> list[Token]:
        """The sentence's tokens before a position, nearest first."""
        return self._tokens(*self._left(position))[::-1]

    def after(self, position: int) -> list[Token]:
        """The sentence's tokens after a word that ends at a position."""
        return self._tokens(*self._right(position))

    def words_before(self, position: int, count: int) -> list[str]:
        """So many words before a position, nearest first and padded with empty ones."""
        return (_TOKEN.findall(self.lower, *self._left(position))[::-1] + [""] * count)[:count]

    def words_after(self, position: int, count: int) -> list[str]:
        return (_TOKEN.findall(self.lower, *self._right(position)) + [""] * count)[:count]

    def _left(self, position: int) -> tuple[int, int]:
        return max(self.sentence_span(position)[0], position - _REACH), position

    def _right(self, position: int) -> tuple[int, int]:
        return position, min(self.sentence_span(max(position - 1, 0))[1], position + _REACH)

    def _tokens(self, start: int, end: int) -> list[Token]:
        return [Token(match[0], *match.span()) for match in _TOKEN.finditer(self.lower, start, end)]

    def preceded_by(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """A match, within the sentence, of a pattern that ends in ``\\Z``."""
        return pattern.search(self.lower, max(self.sentence_span(position)[0], position - 60), position)

    def opens_sentence(self, position: int) -> bool:
        return not OPENING.search(self.lower, *self._left(position))

    def shouts(self, start: int, end: int) -> bool:
        """Whether a word stands in a run of capitals, where its own capitals mean nothing."""
        sides = self.text[max(0, start - 12) : end], self.text[start : end + 12]
        return any(side.isupper() and sum(map(str.isalpha, side)) >= end - start + 6 for side in sides)

    def quote(self, start: int, end: int) -> str:
        """A span with a few words on each side, for a person to find it by."""
        left = [token for token in self.before(start) if token.word[0].isalnum()][:4]
        right = [token for token in self.after(end) if token.word[0].isalnum()][:3]
        passage = self.text[left[-1].start if left else start : right[-1].end if right else end]
        return " in ".join(f'"{" ".join(text.split())}"' for text in (self.text[start:end], passage))
