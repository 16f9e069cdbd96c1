"""A workbook's sheets as rows of text.

python-calamine reads the values of every format. It holds a sheet as one grid out to its farthest cell, and
knows nothing of how a cell is shown, so openpyxl streams an xlsx sheet's first rows and its number formats.
"""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from likecases.cases.files import MAX_FILE_BYTES, read_bytes
from likecases.cases.formats import Record, as_text, within_limit
from likecases.cases.headers import HEAD
from likecases.errors import InputError

_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_MOST_EMPTY_CELLS = 5_000_000
# What openpyxl raises for a format or a part that it does not know. A SyntaxError is broken XML.
_NOT_STREAMED = (zipfile.BadZipFile, OSError, LookupError, TypeError, ValueError, SyntaxError)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


class Workbook:
    """An open workbook. No sheet is read until it is asked for."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._content = read_bytes(path)
        if _unpacked_size(self._content) > MAX_FILE_BYTES:
            raise InputError(f"{path.name} unpacks to over the limit of {MAX_FILE_BYTES // 1024**2:,} MB.")
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
        except CalamineError as error:
            raise self._broken(error) from error
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [each.name for each in sheets]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def shows_formats(self, sheet: str) -> bool:
        """Whether a cell shown as 60% can be told from 0.6, as it can in xlsx."""
        return sheet in self._streams

    def head(self, sheet: str) -> list[Record]:
        """The sheet's first rows that hold anything."""
        records = self._streamed(sheet) if sheet in self._streams else self.values(sheet)
        return list(islice((record for record in records if record.filled), HEAD))

    def shown(self, sheet: str) -> Iterator[Record]:
        """The sheet's rows, in which a number that is formatted as a percentage is `60%`."""
        return self.values(sheet, self._percent_cells(sheet) if sheet in self._streams else {})

    def values(self, sheet: str, percents: Mapping[int, Collection[int]] | None = None) -> Iterator[Record]:
        """The sheet's rows. `percents` gives, for a row, the columns to write as percentages."""
        try:
            rows = self._book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
        except CalamineError as error:
            raise self._broken(error) from error

        def record(number: int, row: list[Any]) -> Record:
            cells = list(map(as_text, row))
            for column in (percents or {}).get(number, ()):
                cells[column - 1] = f"{row[column - 1] * 100:.15g}%"
            return Record(number, number, cells)

        return within_limit(self.name, "row", (record(number, row) for number, row in enumerate(rows, 1)))

    @cached_property
    def _streams(self) -> dict[str, tuple[Any, int]]:
        """Each sheet that openpyxl can stream, with the area that it claims, blank cells included."""
        import openpyxl

        try:
            with warnings.catch_warnings(action="ignore"):
                content = io.BytesIO(self._content)
                book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        except _NOT_STREAMED:
            return {}
        return {each.title: (each, (each.max_row or 0) * (each.max_column or 0)) for each in book.worksheets}

    def _cells(self, sheet: str) -> Iterator[list[Any]]:
        """The cells that hold anything, for each row that has some."""
        stream, _ = self._streams[sheet]
        stream.reset_dimensions()  # Some programs claim A1 for every sheet.
        try:
            for row in stream.iter_rows():
                if row and (filled := [cell for cell in row if cell.value is not None]):
                    yield filled
        except _NOT_STREAMED as error:
            raise self._broken(error) from error

    def _streamed(self, sheet: str) -> Iterator[Record]:
        for cells in self._cells(sheet):
            texts = {cell.column: as_text(cell.value) for cell in cells}
            yield Record(cells[0].row, cells[0].row, [texts.get(n, "") for n in range(1, max(texts) + 1)])

    def _percent_cells(self, sheet: str) -> dict[int, list[int]]:
        """The columns of each row's percentages. A stray cell that would take gigabytes stops the reading."""
        stream, area = self._streams[sheet]
        percents: dict[int, list[int]] = defaultdict(list)
        if area <= _MOST_EMPTY_CELLS and not _has_percent_style(stream):
            return percents
        filled, lowest, rightmost = 0, None, None
        for cells in self._cells(sheet):
            filled, lowest = filled + len(cells), cells[-1]
            if rightmost is None or lowest.column > rightmost.column:
                rightmost = lowest
            for cell in cells:
                if cell.data_type == "n" and _is_percent(cell.number_format):
                    percents[cell.row].append(cell.column)
        if lowest and rightmost and lowest.row * rightmost.column > max(_MOST_EMPTY_CELLS, 100 * filled):
            far = " and ".join(dict.fromkeys([lowest.coordinate, rightmost.coordinate]))
            raise InputError(
                f"{self.name}, sheet {sheet} is nearly empty, yet reaches to {far}. Clear the stray cell."
            )
        return percents

    def _broken(self, error: Exception) -> InputError:
        return InputError(f"{self.name} cannot be opened as a workbook ({error}).")


def _has_percent_style(stream: Any) -> bool:
    """Whether any style of the workbook is a percentage. If none is, no cell need be looked at."""
    from openpyxl.cell.read_only import ReadOnlyCell

    styles = range(len(stream.parent._cell_styles))
    return any(_is_percent(ReadOnlyCell(stream, 1, 1, None, style_id=n).number_format) for n in styles)


@lru_cache(maxsize=1024)
def _is_percent(number_format: str | None) -> bool:
    """`0.0%` multiplies by 100. `0"%"` and `0\\%` only add the sign."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format or "")


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(part.file_size for part in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return 0  # The older formats are not archives, and the reader names what else is wrong.
