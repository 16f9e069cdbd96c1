"""A table as a journal prints it."""

from collections.abc import Sequence
from dataclasses import dataclass

from likecases.rendering.blocks import Badge, Table
from likecases.rendering.charts.drawing import NOT_XML

_LONGEST_LINE = 34
"""In letters. A longer cell wraps."""
_UPRIGHT_LETTERS = 102
"""About how many letters fit across an upright page."""
_GUTTER = 4


@dataclass(frozen=True)
class PaperTable:
    name: str
    """Of its files, and its label in LaTeX."""
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A row of one cell heads those beneath it."""
    numeric: Sequence[int] = ()
    """The columns to align right, counted from 0."""
    note: str = ""
    """Stands beneath the table, and says how to read it."""

    @classmethod
    def of(cls, table: Table, name: str, title: str, note: str = "") -> "PaperTable":
        """From a report's table, whose badges become their words."""
        rows = [[cell.text if isinstance(cell, Badge) else cell for cell in row] for row in table.rows]
        return cls(name, title, table.header, rows, table.numeric, note or table.note)

    @property
    def shares(self) -> list[float]:
        """Each column's share of the table's width."""
        return [each / sum(self._letters) for each in self._letters]

    @property
    def is_wide(self) -> bool:
        """Whether it needs the page turned on its side."""
        return sum(self._letters) > _UPRIGHT_LETTERS

    @property
    def _letters(self) -> list[int]:
        """Each column's width: that of its longest cell, or of its heading's longest word."""
        words = [max(name.split(), key=len, default="") for name in self.header]
        columns = zip(words, *(row for row in self.rows if len(row) > 1), strict=True)
        return [min(_LONGEST_LINE, max(map(len, cells))) + _GUTTER for cells in columns]


def one_line(text: str) -> str:
    """Without line breaks, and without the control characters that neither Word nor TeX takes."""
    return " ".join(NOT_XML.sub(" ", text).split())
