"""A hospital's patients, one a row, from a table or a FHIR R4 export."""

import datetime
import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from likecases.cases.ages import with_ages
from likecases.cases.codes import far_codes
from likecases.cases.columns import present
from likecases.cases.fhir import is_fhir, read_fhir
from likecases.cases.headers import numbered
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames, share_sheets
from likecases.cases.spellings import DEMOGRAPHICS, GROUPS, attribute, known_level
from likecases.cases.tables import SHEET, Table

Noted = tuple[Table, list[str]]
"""A table, and what a report should say of how it was read."""


def read_patients(
    path: Path,
    *,
    as_of: datetime.date | None = None,
    sheet: SheetNames = (),
    no_header: bool = False,
    ages: bool = True,
) -> Noted:
    """A file's patients, one a row.

    A table's own columns; FHIR as id, age, sex, race, ethnicity, deceased, conditions and medications.

    With it comes what a report should say of it, such as the date at which ages were taken. Without `ages`, a
    table's dates of birth are left unread.
    """
    if is_fhir(path):
        share_sheets(sheet, path)
        return read_fhir(path, as_of)
    table, notes = read_people(path, sheet=sheet, no_header=no_header)
    if len(table.sheets) > 1 and set(table.column(SHEET)) == set(table.sheets):
        # Where a patient was listed is no trait of the patient.
        table = replace(table, frame=table.frame.drop(SHEET))
    table, totals = _without_totals(table)
    coded, codes = _without_codes(table)
    aged, dated = with_ages(coded, as_of) if ages else (coded, [])
    return replace(aged, as_saved=table.frame), [*notes, *totals, *codes, *dated]


def read_people(path: Path, *, sheet: SheetNames, no_header: bool, texts: Collection[str] = ()) -> Noted:
    """A table with a patient in each row, who may be described in a column with one of the names `texts`.

    `no_header` holds for all of a command's tables, so one whose first row names such columns keeps it.
    """
    read = partial(read_table, path, expect=texts, needs=[texts] if texts else [], sheet=sheet)
    table = read(no_header=no_header)
    if no_header and any(attribute(cell) in (*DEMOGRAPHICS, *texts) for cell in table.frame.row(0)):
        table = read(no_header=False)
        return table, [*table.notes, f"{table.name} has a header, so --no-header does not apply to it."]
    table, named = _named_by_content(table)
    if no_header and texts and table.frame.columns == [numbered(1)]:
        table = replace(table, frame=table.frame.rename({numbered(1): min(texts)}))
    return table, [*table.notes, *named]


def _without_totals(table: Table) -> Noted:
    """The table without a last row of sums, of the file or of a sheet."""
    totals = []
    for index in table.last_rows():
        first = next(cell for cell in table.frame.row(index) if cell.strip())
        if re.fullmatch(r"(grand )?totals?:?", first.strip(), re.IGNORECASE):
            totals.append(index)
    if not totals:
        return table, []
    notes = [f"{table.place(index)} holds totals, and is left out." for index in totals]
    return table.take((~pl.Series(range(table.frame.height)).is_in(totals)).arg_true()), notes


def _named_by_content(table: Table) -> Noted:
    """A table with no header, with its columns of sex, race and ethnicity named from their words."""
    names: dict[str, str] = {}
    for header in table.frame.columns if table.no_header else ():
        counts = dict(present(table.frame[header]).drop_nulls().value_counts(name="?").iter_rows())
        for name in GROUPS:
            known = sum(count for cell, count in counts.items() if known_level(name, cell))
            if name not in names.values() and known > 0.8 * sum(counts.values()):
                names.setdefault(header, name)
    taken = ", ".join(f"{header} for {name}" for header, name in names.items())
    notes = [f"{table.name} has no header. By its words, likecases took {taken}."] if names else []
    return replace(table, frame=table.frame.rename(names)), notes


def _without_codes(table: Table) -> Noted:
    """The table with blanks for the numbers that mark a missing value: 99 among 0 and 1, an age of 999."""
    frame, notes = table.frame, []
    for cells in table.frame:
        values = cells.str.strip_chars().cast(pl.Float64, strict=False)
        is_code = far_codes(values)
        if attribute(cells.name) == "age":
            # A child's ward may see a patient of 88, but nobody is 999.
            is_code &= ~values.is_between(0, 125).fill_null(True)
        if is_code.any():
            first = is_code.arg_true()[0]
            notes.append(
                f"{table.place(first)}: {cells.name} is {cells[first].strip()}, far from its other values. "
                f"Such cells, {is_code.sum():,} in all, are taken for missing."
            )
            frame = frame.with_columns(cells.set(is_code, ""))
    return replace(table, frame=frame), notes
