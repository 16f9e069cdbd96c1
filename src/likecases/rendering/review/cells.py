"""Long text in rows that a spreadsheet shows whole. A row hides what lies past about 27 lines."""

import re
from unicodedata import east_asian_width

MOST_LINES = 16
"""Few enough that a row fits a laptop's screen: spreadsheets scroll by whole rows."""

_PIECE = re.compile(r"\n|[^\s]+[^\S\n]*|[^\S\n]+")


def lines(text: str, width: int) -> list[str]:
    """The text as a column of this width folds it, erring towards more lines. Joined, they are the text."""
    folded, used = [""], 0.0
    for piece in _PIECE.findall(text):
        for part in [piece] if _width(piece) <= width else piece:
            if used + _width(part) > width:
                folded.append("")
                used = 0
            folded[-1] += part
            used += _width(part)
        if piece == "\n":
            folded.append("")
            used = 0
    return folded


def parts(text: str, width: int) -> list[str]:
    """One for each row that the text needs."""
    folded = lines(text, width)
    return ["".join(folded[at : at + MOST_LINES]) for at in range(0, len(folded), MOST_LINES)]


def _width(text: str) -> float:
    """In the unit of column widths, which is a digit."""
    return sum(
        0 if letter == "\n" else 2 if east_asian_width(letter) in "WF" else 1.4 if letter.isupper() else 1.05
        for letter in text
    )
