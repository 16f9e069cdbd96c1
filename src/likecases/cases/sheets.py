"""Which sheets of a workbook hold the table: those that the user names, or the only one that fits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from likecases.cases.formats import Record, column_key
from likecases.cases.headers import header_index
from likecases.cases.spellings import DEMOGRAPHICS, attribute
from likecases.cases.workbooks import Workbook, is_workbook
from likecases.errors import InputError, suggest

SheetNames: TypeAlias = str | Sequence[str] | None
"""What `--sheet` gives. `FILE:NAME` names a sheet of one workbook alone; no sheet's name holds a colon."""

Needs: TypeAlias = Sequence[Collection[str]]
"""The columns that a caller cannot do without, each as the keys of the headers that may hold it."""


@dataclass(frozen=True)
class ChosenSheets:
    """The sheets of a workbook that are to be read."""

    sheets: tuple[str, ...]
    rivals: tuple[str, ...] = ()
    """Visible sheets that were passed over although they have at least half of the same needed columns."""


def listed(names: SheetNames) -> tuple[str, ...]:
    """The names as a tuple, however many were given."""
    return tuple(map(str, names)) if isinstance(names, list | tuple) else (str(names),) if names else ()


def sheets_in(names: SheetNames, paths: Sequence[Path]) -> list[str]:
    """Those of the named sheets that one of these files has."""
    books = [Workbook(path) for path in paths if names and is_workbook(path)]
    return [name for name in listed(names) if any(find_sheet(book, name) for book in books)]


def share_sheets(names: SheetNames, *paths: Path | None) -> list[tuple[str, ...]]:
    """For each of a command's tables, the named sheets that it has. Some workbook must have each."""
    wanted = listed(names)
    books = {path: Workbook(path) for path in paths if wanted and path and is_workbook(path)}
    for name in wanted:
        if not any(find_sheet(book, name) for book in books.values()):
            raise _absent(name, list(books.values()), [path.name for path in paths if path])
    return [
        tuple(name for name in wanted if path in books and find_sheet(books[path], name)) for path in paths
    ]


def named_sheets(book: Workbook, names: Sequence[str]) -> ChosenSheets:
    """The sheets of these names. A hidden sheet is read too, once it is named."""
    found = {name: find_sheet(book, name) for name in names}
    if absent := [name for name in names if found[name] is None]:
        raise _absent(absent[0], [book], [book.name])
    return ChosenSheets(tuple(dict.fromkeys(filter(None, found.values()))))


def only_sheet(book: Workbook, needs: Needs) -> ChosenSheets:
    """The one visible sheet that fits best. Where two fit alike, only the user can say which is meant."""
    if len(book.visible) == 1:
        return ChosenSheets(tuple(book.visible))
    fits = {sheet: _fit(head, needs) for sheet in book.visible if (head := book.head(sheet))}
    if not fits:
        raise InputError(f"{book.name} is empty. {contents(book)}")
    best = max(fits.values())
    tied = [sheet for sheet in fits if fits[sheet] == best]
    if len(tied) > 1:
        raise InputError(
            f"{book.name} has several sheets that could hold the table: {', '.join(tied)}. Name one with "
            "--sheet, or repeat --sheet to read several as one table."
        )
    near = [sheet for sheet, fit in fits.items() if sheet not in tied and fit[0] >= max(2, best[0] / 2)]
    return ChosenSheets(tuple(tied), tuple(near))


def contents(book: Workbook, read: Collection[str] = ()) -> str:
    """A sentence that names the sheets, or that says which were read and which were not."""
    marked = [name if name in book.visible else f"{name} (hidden)" for name in book.sheets]
    if not read:
        return f"Its sheets are: {', '.join(marked)}."
    others = [each for name, each in zip(book.sheets, marked, strict=True) if name not in read]
    unread = f", and not {', '.join(others)}" if others else ""
    return f"Of the sheets of {book.name}, likecases read {', '.join(read)}{unread}."


def _fit(head: list[Record], needs: Needs) -> tuple[int, bool, bool]:
    """How many needed columns a sheet has; then whether it has a header of patients, and a table's shape."""
    rows = [set(map(column_key, record.cells)) for record in head]
    found = [sum(not row.isdisjoint(headers) for headers in needs) for row in rows]
    own = header_index(head)
    if (most := max(found)) > 1:
        return most, True, True
    if most:
        # A sheet that explains the columns lists their names one to a row, under a header of its own.
        return most, found.index(most) <= own or head[own].filled < 2, True
    is_table = sum(record.filled > 1 for record in head) > 1
    return most, is_table and any(attribute(cell) in DEMOGRAPHICS for cell in head[own].cells), is_table


def find_sheet(book: Workbook, name: str) -> str | None:
    """The sheet that `NAME` or `FILE:NAME` means, whatever its letter case and spacing."""
    file, _, sheet = name.rpartition(":")
    if file and Path(file).name != book.name:
        return None
    alike = (each for each in book.sheets if column_key(each) == column_key(sheet))
    return sheet if sheet in book.sheets else next(alike, None)


def _absent(name: str, books: Sequence[Workbook], files: Sequence[str]) -> InputError:
    if not books:
        return InputError(f"--sheet {name} needs a workbook, and was given {', '.join(files) or 'none'}.")
    hint = suggest(name, [sheet for book in books for sheet in book.sheets])
    return InputError(f"There is no sheet named {name} in {' or '.join(b.name for b in books)}. {hint}")
