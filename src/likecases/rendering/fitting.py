"""How large the type of page one can be, if it is to print on one sheet of A4 or of US Letter.

A page has no script to measure it, so its height is reckoned here from the sizes in page.css. The reckoning
errs on the tall side, and tests in a browser hold it to that.
"""

import math
from collections.abc import Sequence
from functools import cache
from unicodedata import east_asian_width

from likecases.rendering.blocks import (
    Badge,
    Block,
    Callout,
    Columns,
    Facts,
    Figure,
    Paragraph,
    Passage,
    Stack,
    Table,
)

COMFORTABLE = 11.0
"""In pixels. A page that needs smaller type than this says less first."""

_SIZES = [size / 4 for size in range(54, 23, -1)]
_WIDTH, _HEIGHT = 672, 935
"""In pixels inside the margins: the width of A4, and the height of Letter."""
_LINE = 1.35
_SPARE = 1.06
"""Room for a font whose letters are wider than its digits suggest."""
_AROUND_A_CHART = 75
"""In pixels: its axis, its legend and its padding."""


def type_size(blocks: Sequence[Block], title: str, byline: Sequence[str]) -> float:
    """In pixels."""
    header = 36 + 26 * _lines(title, _WIDTH / 24) + 17 * _lines(" · ".join(byline), _WIDTH / 11)

    def fits(size: float) -> bool:
        return header + size * sum(_height(each, _WIDTH / size, size) + 0.8 for each in blocks) <= _HEIGHT

    return next(filter(fits, _SIZES), _SIZES[-1])


def _height(block: Block, width: float, size: float) -> float:
    """In em, as `width` is."""

    def tall(text: str | Badge, room: float, scale: float = 1, *, bold: bool = False) -> float:
        words = f"{text.text}___" if isinstance(text, Badge) else text
        return _LINE * scale * _lines(words, room / scale / (1.1 if bold else 1))

    match block:
        case Callout(text=text, badge="", details=details):
            return 1 + tall(text, width - 2, 1.5, bold=True) + tall(" ".join(details), width - 2)
        case Callout(text=text, badge=badge, about=about, details=details):
            opening = tall(f"{badge}___ {about} {text}", width - 1.2, 1.1, bold=True)
            return opening + tall(" ".join(details), width - 1.2)
        case Facts(items=items) if width * size < _WIDTH / 2:
            return 0.3 + sum(tall(f"{name}: {text}", width / 1.05, 0.9) for name, text in items)
        case Facts(items=items):
            return sum(max(tall(name, 7.5, bold=True), tall(text, width - 8.3)) + 0.4 for name, text in items)
        case Passage(title=title, pieces=pieces):
            return (
                1
                + tall(title, width, bold=True)
                + tall("".join(text for text, _ in pieces), width - 1.2, 0.9)
            )
        case Figure(title=title, chart=chart, caption=caption):
            drawn = (float(chart.height) + _AROUND_A_CHART) / size
            return 0.5 + drawn + tall(title, width, bold=True) + tall(caption, width, 0.85)
        case Table(header=header, rows=rows, note=note):
            # A browser shares out the width at least as well as in proportion to each column's mean.
            columns = zip(header, *rows, strict=True)
            means = [
                6 + sum(len(getattr(cell, "text", cell)) for cell in each) / len(each) for each in columns
            ]
            rooms = [width * mean / sum(means) - 0.8 for mean in means]
            cells = (zip(row, rooms, strict=True) for row in (header, *rows))
            body = sum(0.5 + max(tall(cell, room, 0.92) for cell, room in row) for row in cells)
            return body + 0.5 + tall(note, width, 0.85)
        case Columns(blocks=blocks):
            return max(_height(each, width / 2 - 0.75, size) for each in blocks)
        case Stack(blocks=blocks):
            return sum(_height(each, width, size) for each in blocks)
        case Paragraph(text=text, quiet=quiet):
            return 0.3 + tall(text, width, 0.85 if quiet else 1)
    raise TypeError(f"Page one cannot hold a {type(block).__name__}.")


def _lines(text: str, width: float) -> int:
    """How many lines a text wraps to, in a width that is given in em."""
    width, lines, used = max(width, 2), 0, math.inf
    for word in text.split():
        own = _SPARE * sum(map(_width, word))
        used += _width(" ") + own
        if used > width:
            lines, used = lines + math.ceil(own / width), own % width
    return lines


@cache
def _width(letter: str) -> float:
    """In em, about as in Arial."""
    if letter in "MWmw@%…" or east_asian_width(letter) in "WF":
        return 0.85 if letter in "mw" else 1.0
    return 0.29 if letter in " fijlrt.,:;()-“”" else 0.72 if letter.isupper() else 0.56
