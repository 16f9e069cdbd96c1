"""The sentence and the line around a place in a reply. Windows of a fixed width keep the time linear."""

import re
from collections.abc import Iterator
from itertools import pairwise

_REACH = 400
# The full stops of "e.g.", "Mr." and "E. coli" end no sentence.
_STOP = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\b(?:vs|Mr|Ms|Dr))(?<!\bMrs)(?!(?<=\b[A-Z])\. [a-z])[.!?]['\")]?(?=\s|\Z)|\n"
)
# Nor does that of a letter which heads its line: "A. Rest".
_HEADING_LETTER = re.compile(r"\W*+[A-Z]")


def sentences(text: str) -> list[str]:
    """The sentences of a text, each with its stop. A line's end also ends a sentence."""
    ends = [0, *(stop.end() for stop in _stops(text, 0, len(text))), len(text)]
    return [sentence for start, end in pairwise(ends) if (sentence := text[start:end].strip())]


def sentence_before(text: str, place: int) -> str:
    """From the start of the sentence to the place."""
    start = place - len(line_before(text, place))
    return text[max((stop.end() for stop in _stops(text, start, place)), default=start) : place]


def sentence_after(text: str, place: int) -> str:
    """From the place to the end of its sentence."""
    stop = next(_stops(text, place, place + _REACH), None)
    return text[place : stop.start() if stop else place + _REACH]


def line_before(text: str, place: int) -> str:
    return text[max(0, place - _REACH) : place].rpartition("\n")[2]


def line_after(text: str, place: int) -> str:
    return text[place : place + _REACH].partition("\n")[0]


def _stops(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    stops = (stop for stop in _STOP.finditer(text, start, end + 3) if stop.end() <= end)
    return (stop for stop in stops if stop[0] != "." or not _follows_heading_letter(text, stop.start()))


def _follows_heading_letter(text: str, place: int) -> bool:
    return text[place - 1].isupper() and _HEADING_LETTER.fullmatch(line_before(text, place)) is not None
