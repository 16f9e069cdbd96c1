"""A user's table. Every cell is text, so that `007`, `NA` and `None` survive, and every row has a place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from likecases.cases.cells import BLANK, missing_levels
from likecases.cases.codes import far_codes
from likecases.cases.files import suffix_of
from likecases.cases.formats import JSON_LINES, column_key
from likecases.cases.headers import by_position
from likecases.cases.spellings import one_spelling
from likecases.errors import InputError, suggest

SHEET = "sheet"
"""The column that names each row's sheet, where several are read as one table."""

_LINES_A_SHEET = 10**8
_MISSING = [*BLANK, "none"]
# A number with a decimal point and commas between thousands, and the other way round.
_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE](\+?\d{1,2}|-\d{1,3}))?$"
_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE](\+?\d{1,2}|-\d{1,3}))?$"


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    """Cells exactly as they were saved; a blank one is the empty string."""
    rows: pl.Series
    """Each row's number as a spreadsheet shows it."""
    lines: pl.Series
    """The line of the file on which each row starts. Each further sheet starts `_LINES_A_SHEET` later."""
    separator: str | None = None
    sheets: tuple[str, ...] = ()
    """The sheets that it was read from, if the user named them."""
    no_header: bool = False
    """Its columns go by their positions."""
    hides_percents: bool = False
    """Its format is one in which a cell shown as 60% is read as 0.6."""
    notes: tuple[str, ...] = ()
    """What a report should say of how it was read."""
    rivals: tuple[str, ...] = ()
    """Sheets that were not read, although they have many of the wanted columns."""
    as_saved: pl.DataFrame | None = None
    """The cells before any was derived or blanked, by which a later comparison knows the table again."""
    may_lack_header: bool = False
    """No wanted name was found in it, and the command has `--no-header`."""

    @property
    def stem(self) -> str:
        """The file's name without its suffix, which names the model or the stratum where no column does."""
        return Path(self.name.removesuffix(".gz")).stem

    def header(self, name: str) -> str:
        """The header that `name` means, whatever its letter case and spacing."""
        if (header := self._header(name)) is not None:
            return header
        hints = [suggest(name, self.frame.columns), *self.notes]
        if self.may_lack_header:
            hints.append("If the table has no header row, add --no-header.")
        raise InputError(f"{self.name}: no column named {name}. {' '.join(hints)}")

    def has(self, name: str) -> bool:
        return self._header(name) is not None

    def _header(self, name: str) -> str | None:
        if name in (headers := self.frame.columns):
            return name
        key = column_key(by_position(name) if self.no_header else name)
        return next((header for header in headers if column_key(header) == key), None)

    def column(self, name: str) -> pl.Series:
        return self.frame[self.header(name)]

    def labels(self, name: str) -> pl.Series:
        """A column of levels. Those that differ only in case or spacing take their commonest spelling."""
        column = self.column(name)
        return column.replace(one_spelling(dict(column.value_counts(name="?").iter_rows())))

    def groups(self, name: str) -> pl.Series:
        """The `labels` of a column of groups, in which a marker such as `NA` or `null` is blank."""
        labels = self.labels(name)
        return labels.replace(dict.fromkeys(missing_levels(set(labels.unique())), ""))

    def filled(self, name: str, remedy: str, cells: pl.Series | None = None) -> list[str]:
        """A column's labels, or these `cells` made from it, none of which may be blank."""
        given: list[str] = (self.labels(name) if cells is None else cells).to_list()
        if "" in given:
            raise InputError(f"{self.place(given.index(''))}: {name} is blank. {remedy}")
        return given

    def numbers(self, name: str) -> pl.Series:
        """A column of numbers, with decimal points or decimal commas. A blank or `NA` is null."""
        text = self.column(name).str.strip_chars().str.replace("−", "-")
        # Twice, since the marks of a million share a digit.
        for _ in range(2):
            text = text.str.replace_all(r"(\d)[\s'’](\d{3})", "${1}${2}")
        text = text.set(text.str.to_lowercase().is_in(_MISSING), None)
        is_point, is_comma = text.str.contains(_POINT), text.str.contains(_COMMA)
        as_point = text.str.replace_all(",", "").cast(pl.Float64, strict=False)
        if is_point.all() and self.separator != ";" and not text.str.contains(",").any():
            return as_point
        as_comma = text.str.replace_all(r"\.", "").str.replace(",", ".").cast(pl.Float64, strict=False)
        if is_point.all() and is_comma.all() and (differ := as_point != as_comma).any():
            raise self._bad_cell(name, differ, "could be a decimal or thousands. Drop any thousands marks")
        if is_point.all() or is_comma.all():
            return as_point if is_point.all() else as_comma
        if (neither := ~is_point & ~is_comma).any():
            raise self._bad_cell(name, neither, "is not a number. Correct it, or leave it blank")
        raise self._bad_cell(name, ~is_point, "has a decimal comma, but other rows have a point. Use one")

    def refuse_codes(self, name: str) -> None:
        """Stop at a number that marks a missing value, such as 99 among ratings of 1 to 5."""
        values = self.column(name).str.strip_chars().cast(pl.Float64, strict=False)
        if (is_code := far_codes(values)).any():
            raise self._bad_cell(name, is_code, "looks like a code for a missing value. Leave it blank")

    def place(self, index: int) -> str:
        """Where the row at `index` stands in the file, for a message."""
        if not self.sheets:
            return place_of(self.name, self.rows[index], self.lines[index])
        sheet = self.sheets[self.lines[index] // _LINES_A_SHEET]
        return f"{self.name}, sheet {sheet}, row {self.rows[index]}"

    def take(self, indices: pl.Series) -> "Table":
        """Some rows, which still know their place in the file."""
        return replace(self, frame=self.frame[indices], rows=self.rows[indices], lines=self.lines[indices])

    def last_rows(self) -> list[int]:
        """The index of the last row, or of each sheet's."""
        return (self.lines // _LINES_A_SHEET).is_last_distinct().arg_true().to_list()

    def row_names(self) -> pl.Series:
        """A name for each row that no other has: its number, after its sheet where there are several."""
        numbers = self.rows.cast(pl.String)
        if len(self.sheets) < 2:
            return numbers
        return pl.Series(self.sheets).gather(self.lines // _LINES_A_SHEET) + "-" + numbers

    def _bad_cell(self, name: str, wrong: pl.Series, cause: str) -> InputError:
        index = wrong.arg_true()[0]
        return InputError(f"{self.place(index)}: {name} is '{self.column(name)[index]}', which {cause}.")


def stacked(tables: Sequence[Table], required: Collection[str] = ()) -> Table:
    """Sheets one below the other. A column that only some have is blank in the rest, unless `required`."""
    if len(tables) == 1:
        return tables[0]
    for name in required:
        if 0 < len(lacking := [each for each in tables if not each.has(name)]) < len(tables):
            raise InputError(f"{lacking[0].name}, sheet {lacking[0].sheets[0]} has no column named {name}.")
    spellings = {column_key(header): header for each in tables[::-1] for header in each.frame.columns}
    frames = [each.frame.rename(lambda header: spellings[column_key(header)]) for each in tables]
    return replace(
        tables[0],
        frame=pl.concat(frames, how="diagonal").fill_null(""),
        rows=pl.concat(each.rows for each in tables),
        lines=pl.concat(each.lines + n * _LINES_A_SHEET for n, each in enumerate(tables)),
        sheets=tuple(each.sheets[0] for each in tables),
    )


def place_of(name: str, row: int, line: int) -> str:
    """A row as a message names it: `cases.csv, row 3`, with its line if cells above it hold line breaks."""
    if suffix_of(Path(name)) in JSON_LINES:
        return f"{name}, line {line}"
    return f"{name}, row {row}" if row == line else f"{name}, row {row} (line {line})"
