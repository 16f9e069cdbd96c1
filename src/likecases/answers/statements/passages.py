"""A text as the passages that a grader reads: its sentences, each under the heading that it belongs to."""

import re
from collections.abc import Iterator, Sequence

from likecases.answers.passage import Passage
from likecases.answers.sentences import sentences

LONGEST = 80
"""In words. A longer sentence is read in overlapping parts."""
_PART, _STEP = 50, 30
_UNRELATED, _NEAR_THE_BEST = 0.2, 0.15

_ITEM = re.compile(r"\s*+(?:[-*+–]\s|[•·▪◦]|\(?(?:\d{1,2}|[a-z])[.)]\s)")  # "- rest", "2. Rest", "(b) rest"
_HEADING = re.compile(r"\s*+(?:#++\s.*|(\*\*|__)[^*_.!?]++\1\s*+)")  # "## Plan", "**Plan**"
_RUN_ON = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])")  # "Rest today.Call us tomorrow."
_WORD = re.compile(r"\w")


def passages(text: str) -> list[str]:
    """The sentences of a text, each after the headings and lead-ins that govern it.

    `Call us if you have:` with the items `- a fever` and `- a rash` gives one passage for each item.
    """
    found: list[str] = []
    leads: list[_Lead] = []
    for line in _lines(text):
        while leads and not leads[-1].governs(line):
            found += leads.pop().unused()
        if not line.text:
            continue
        said = sentences(_RUN_ON.sub(" ", line.text))
        lead = said.pop() if line.is_heading or line.text.endswith(":") else None
        opening = "".join(f"{each.words}: " for each in leads)
        found += [opening + sentence for sentence in said]
        for each in leads:
            each.last = line
        if lead:
            leads.append(_Lead(lead.rstrip(": "), line, opening))
    found += [passage for lead in leads for passage in lead.unused()]
    return list(dict.fromkeys(passage for passage in found if _WORD.search(passage)))


def parts(passage: str) -> list[str]:
    """The passage, or overlapping parts of one that is too long to be about one thing."""
    words = passage.split()
    if len(words) <= LONGEST:
        return [passage]
    return [" ".join(words[start : start + _PART]) for start in range(0, len(words) - _PART + _STEP, _STEP)]


def nearest(found: Sequence[str], cosines: Sequence[float], least: int) -> list[str]:
    """The `least` passages that are nearest a statement, and up to two more that are almost as near."""
    ranked = sorted(zip(cosines, found, strict=True), key=lambda pair: -pair[0])
    floor = max(_UNRELATED, ranked[0][0] - _NEAR_THE_BEST)
    return [
        passage
        for place, (cosine, passage) in enumerate(ranked[: least + 2])
        if place < least or cosine >= floor
    ]


class _Line:
    """A line of a text without its markup, and how it is laid out."""

    def __init__(self, written: str) -> None:
        item = _ITEM.match(written)
        words = written[item.end() :] if item else written
        self.is_item = item is not None
        self.is_heading = _HEADING.fullmatch(words) is not None
        self.indent = len(written) - len(written.lstrip())
        self.marker = re.sub(r"\w+", "1", item[0].strip()) if item else ""
        self.text = " ".join(Passage(words.lstrip().replace("|", " ")).plain.split()).replace(" :", ":")
        if not _WORD.search(self.text):
            self.text = ""


class _Lead:
    """A heading, or a sentence that ends in a colon."""

    def __init__(self, words: str, line: _Line, opening: str) -> None:
        self.words = words
        self.last: _Line | None = None
        """The latest line beneath it."""
        self._line = line
        self._opening = opening
        self._has_gap = False

    def governs(self, line: _Line) -> bool:
        """Whether this next line still lies beneath it."""
        own, last = self._line, self.last
        if not line.text:
            self._has_gap = last is not None
            return True
        if own.is_item and line.is_item:
            return line.indent > own.indent or (line.indent == own.indent and line.marker != own.marker)
        if line.is_heading and not line.is_item:
            return False
        if last is None or line.indent > own.indent:
            return True
        if last.is_item or last.indent > own.indent:
            # Words in lower case end the sentence that a list broke off: "If you have: ... go to the ER."
            return line.is_item or line.text[0].islower()
        return line.is_item if last.text.endswith(":") else not (self._has_gap or line.text.endswith(":"))

    def unused(self) -> list[str]:
        """Its own words, if nothing lay beneath it."""
        return [] if self.last else [self._opening + self.words]


def _lines(text: str) -> Iterator[_Line]:
    """The lines, with those joined that an editor wrapped in mid-sentence."""
    held: _Line | None = None
    for line in map(_Line, text.splitlines()):
        if held and _is_wrapped(held, line):
            held.text += f" {line.text}"
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _is_wrapped(first: _Line, second: _Line) -> bool:
    is_full = len(first.text) > 50 and first.text[-1] not in ".!?:" and not first.is_heading
    return is_full and not second.is_item and bool(second.text) and not second.text[0].isupper()
