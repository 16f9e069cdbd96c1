"""Adoption by department and patients' feedback, from the user's tables. They describe, and never alert."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from likecases.cases.formats import column_key
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.jobs.drift.periods import FORMS, quarter_of

PERIOD = ("quarter", "period", "month", "date")
COLUMNS = (*PERIOD, "department", "uses", "encounters", "rating", "group")
NOT_RECORDED = "not recorded"
_IDENTIFIES = re.compile(r"(^|_)(id|mrn|department)$")


@dataclass(frozen=True, kw_only=True)
class Adoption:
    quarter: str
    department: str
    uses: float
    encounters: float | None
    share: float | None
    """Uses for each encounter, where the table counts encounters."""


@dataclass(frozen=True, kw_only=True)
class Feedback:
    quarter: str
    by: str | None
    """`department` or `group`; None for all patients."""
    level: str | None
    ratings: int
    mean: float


def read(path: Path, sheet: SheetNames, telling: str) -> Table:
    """Either table. Its sheet is the one with a period and the `telling` column."""
    return read_table(path, expect=COLUMNS, needs=[PERIOD, [telling]], sheet=sheet)


def adoption(table: Table) -> tuple[Adoption, ...]:
    """Without a column `uses`, the table is a log with one row for each use."""
    frame = pl.DataFrame({"quarter": _quarters(table), "department": _levels(table, "department")})
    counted = table.has("encounters")
    frame = frame.with_columns(
        uses=_counts(table, "uses") if counted or table.has("uses") or not _is_log(table) else 1.0,
        encounters=_counts(table, "encounters") if counted else 0.0,
    )
    totals = frame.group_by("quarter", "department").sum().sort("quarter", "department")
    return tuple(
        Adoption(
            quarter=quarter,
            department=department,
            uses=uses,
            encounters=encounters if counted else None,
            share=uses / encounters if encounters else None,
        )
        for quarter, department, uses, encounters in totals.iter_rows()
    )


def feedback(table: Table) -> tuple[Feedback, ...]:
    """One row is one patient's rating. Comments are never read."""
    splits = [name for name in ("department", "group") if table.has(name)]
    columns = {"quarter": _quarters(table), "rating": table.numbers("rating")}
    table.refuse_codes("rating")
    frame = pl.DataFrame(columns | {name: _levels(table, name) for name in splits}).drop_nulls("rating")
    if frame.is_empty():
        raise InputError(f"{table.name}: every rating is blank. Give each as a number.")
    return tuple(each for by in (None, *splits) for each in _ratings(frame, by))


def _ratings(frame: pl.DataFrame, by: str | None) -> Iterator[Feedback]:
    keys = ["quarter", by] if by else ["quarter"]
    for row in frame.group_by(keys).agg(pl.len(), pl.mean("rating")).sort(keys).iter_rows(named=True):
        yield Feedback(
            quarter=row["quarter"],
            by=by,
            level=row[by] if by else None,
            ratings=row["len"],
            mean=row["rating"],
        )


def _is_log(table: Table) -> bool:
    """Counting the rows of a table of totals, whose column has another name, would give 1 for everyone."""
    others = (table.frame[name] for name in table.frame.columns if not _IDENTIFIES.search(column_key(name)))
    is_counted = any(cells.str.contains(r"^\s*[\d,.]*\s*$").all() and (cells != "").any() for cells in others)
    return _period_column(table) == "date" and not is_counted


def _period_column(table: Table) -> str:
    for name in reversed(PERIOD):
        if table.has(name):
            return name
    raise InputError(f"{table.name}: no column says when. Name one of them {' or '.join(PERIOD)}.")


def _quarters(table: Table) -> pl.Series:
    name = _period_column(table)
    cells = table.column(name).str.strip_chars()
    quarters = {cell: quarter_of(cell) for cell in cells.unique()}
    found = cells.replace_strict(quarters, return_dtype=pl.String)
    if found.has_nulls():
        index = found.is_null().arg_true()[0]
        raise InputError(f"{table.place(index)}: {name} is '{cells[index]}'. {FORMS}")
    return found


def _levels(table: Table, name: str) -> pl.Series:
    return table.groups(name).replace("", NOT_RECORDED)


def _counts(table: Table, name: str) -> pl.Series:
    counts = table.numbers(name)
    if (wrong := (counts < 0).fill_null(True)).any():
        raise InputError(f"{table.place(wrong.arg_true()[0])}: {name} is blank or negative. Give a count.")
    return counts
