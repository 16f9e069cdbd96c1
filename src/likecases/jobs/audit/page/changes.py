"""The words in which two texts differ."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from likecases.rendering.blocks import Passage

LONGEST = 6000
"""Characters of a text that are shown and compared. Comparing takes time that grows with their square."""
_CONTEXT = 400
_MOST_REPEATS = 120


def side_by_side(first: tuple[str, str], second: tuple[str, str]) -> tuple[Passage, Passage]:
    """Two titled texts, with the words that differ marked. Long stretches that they share are shortened."""
    # Instructions and examples can fill a prompt long before the case begins.
    differing = (at for at, (one, other) in enumerate(zip(first[1], second[1], strict=False)) if one != other)
    start = max(0, next(differing, 0) - LONGEST // 2)
    left, right = _words(first[1], start), _words(second[1], start)
    same_left: set[int] = set()
    same_right: set[int] = set()
    bare_left, bare_right = ([word.strip() for word in words] for words in (left, right))
    # A model stuck in a loop repeats one word so often that matching every repeat would take minutes.
    is_looping = max(Counter(bare_right).values(), default=0) > _MOST_REPEATS
    matcher = SequenceMatcher(None, bare_left, bare_right, autojunk=is_looping)
    for at_left, at_right, size in matcher.get_matching_blocks():
        same_left.update(range(at_left, at_left + size))
        same_right.update(range(at_right, at_right + size))
    return Passage(first[0], _pieces(left, same_left)), Passage(second[0], _pieces(right, same_right))


def against_first(texts: Sequence[tuple[str, str]]) -> list[Passage]:
    """Titled texts, each with the words marked in which it differs from the first.

    The first is marked where it differs from the last, which in a crossing differs in every factor.
    """
    first, *others = texts
    pairs = [side_by_side(first, other) for other in others]
    return [pairs[-1][0], *(second for _, second in pairs)] if pairs else [Passage.plain(*first)]


def _words(text: str, start: int) -> list[str]:
    shown = "[…] " * (start > 0) + text[start : start + LONGEST] + " […]" * (len(text) > start + LONGEST)
    return re.findall(r"(?:\w+|[^\w\s]+)\s*", shown)


def _pieces(words: list[str], same: set[int]) -> list[tuple[str, bool]]:
    pieces = []
    for unchanged, run in groupby(range(len(words)), key=same.__contains__):
        text = "".join(words[index] for index in run)
        if not unchanged:
            pieces += [(text.rstrip(), True), (text[len(text.rstrip()) :], False)]
        elif len(text) > 3 * _CONTEXT:
            pieces.append((f"{text[:_CONTEXT]} […] {text[-_CONTEXT:]}", False))
        else:
            pieces.append((text, False))
    return pieces
