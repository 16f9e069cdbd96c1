"""From a user's file to a table, whatever its format."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from likecases.cases.files import suffix_of
from likecases.cases.formats import JSON_LINES, column_key, read_records
from likecases.cases.rows import table_from
from likecases.cases.sheets import (
    Needs,
    SheetNames,
    contents,
    find_sheet,
    listed,
    named_sheets,
    only_sheet,
    share_sheets,
)
from likecases.cases.tables import SHEET, Table, stacked
from likecases.cases.workbooks import Workbook, is_workbook
from likecases.errors import InputError


def read_table(
    path: Path,
    *,
    expect: Collection[str] = (),
    needs: Needs | None = None,
    sheet: SheetNames = (),
    no_header: bool | None = None,
    twins: Collection[str] = (),
    long_cells: bool = False,
) -> Table:
    """Read CSV, TSV, a workbook or JSON Lines, passing over title rows and empty rows.

    `expect` names columns that the caller will look for, which settles where the header is. Where no `sheet`
    is named, they also tell which sheet is meant, or `needs` does, if some are optional or alternatives.
    `no_header` is None for a table that must have one. `twins` may head two columns, in different
    spellings. `long_cells` lifts the limit on a cell of a CSV file, for a model's replies of any length.
    """
    if is_workbook(path):
        tables = read_sheets(path, expect=expect, needs=needs, sheet=sheet, no_header=no_header, twins=twins)
        return stacked(tables, expect if needs is None else ())
    share_sheets(sheet, path)
    if no_header and suffix_of(path) in JSON_LINES:
        raise InputError(f"{path.name} names its columns in every line. Leave out --no-header.")
    expected = set() if no_header else set(map(column_key, expect))
    separator, records = read_records(path, expected, no_header=bool(no_header), long_cells=long_cells)
    table = _with_rows(table_from(path.name, records, expect, no_header, twins))
    return replace(table, separator=separator)


def read_sheets(
    path: Path,
    *,
    expect: Collection[str] = (),
    needs: Needs | None = None,
    sheet: SheetNames = (),
    no_header: bool | None = None,
    twins: Collection[str] = (),
    fractions: bool = False,
) -> list[Table]:
    """As `read_table`, but with a table for each sheet that is named. With `fractions`, 60% is 0.6."""
    if not is_workbook(path):
        return [read_table(path, expect=expect, sheet=sheet, no_header=no_header, twins=twins)]
    book, names = Workbook(path), listed(sheet)
    needs = [] if no_header else [[name] for name in expect] if needs is None else needs
    keys = list({frozenset(map(column_key, each)) for each in needs})
    choice = named_sheets(book, names) if names else only_sheet(book, keys)
    tables = []
    for each in choice.sheets:
        place = f"{path.name}, sheet {each}" if len(book.sheets) > 1 else path.name
        records = book.values(each) if fractions else book.shown(each)
        table = replace(
            _with_rows(table_from(place, records, expect, no_header, twins)),
            name=path.name,
            sheets=(each,) if names else (),
            hides_percents=not book.shows_formats(each),
            notes=(contents(book, choice.sheets),) if len(book.sheets) > 1 else (),
            rivals=choice.rivals,
        )
        if len(choice.sheets) > 1 and not table.has(SHEET):
            table = replace(table, frame=table.frame.with_columns(pl.lit(each).alias(SHEET)))
        tables.append(table)
    return tables


def read_form(path: Path, sheet: str, expect: Collection[str]) -> Table:
    """A sheet of a workbook that likecases made to be filled in. It may have no rows yet."""
    book = Workbook(path)
    if not (found := find_sheet(book, sheet)):
        raise InputError(f"{path.name} has no sheet named {sheet}. Restore it, or give it back its name.")
    return table_from(f"{path.name}, sheet {sheet}", book.values(found), expect)


def _with_rows(table: Table) -> Table:
    if table.frame.is_empty():
        raise InputError(f"{table.name} has a header but no rows.")
    return table
