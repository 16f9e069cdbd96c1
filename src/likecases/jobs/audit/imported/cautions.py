"""Warnings that a table may not be laid out as its user thinks."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from likecases.cases.formats import column_key
from likecases.cases.tables import SHEET, Table
from likecases.jobs.audit.imported.layout import Layout, is_answers_csv, unnamed_columns
from likecases.results.answers import level_column
from likecases.results.cautions import Caution
from likecases.results.plan import Factor


def cautions_of(
    table: Table, layout: Layout, keys: pl.DataFrame, factors: tuple[Factor, ...]
) -> list[Caution]:
    """`keys` are the trial columns of the table's rows."""
    uneven = list(_rare_levels(keys, factors))
    if not uneven and (layout.case or layout.wide) and not is_answers_csv(table):
        uneven += _absent_rows(keys, factors, layout)
    return [*_layout_warnings(table, layout, factors), *_sheet_warnings(table, layout), *uneven]


def _rare_levels(keys: pl.DataFrame, factors: tuple[Factor, ...]) -> Iterator[Caution]:
    """A mistyped level becomes a group of its own, which then keeps the finding from being settled."""
    for factor in factors:
        counts = dict(keys[level_column(factor.name)].value_counts(name="__rows").iter_rows())
        most = max(counts[level] for level in factor.levels)
        rare = [f"'{level}' ({counts[level]:,})" for level in factor.levels if counts[level] * 5 < most]
        if rare and not factor.observed:
            message = f"{factor.name} has few rows of {', '.join(rare)}. Check for a mistyped level."
            yield Caution(kind="rare-level", message=message)


def _absent_rows(keys: pl.DataFrame, factors: tuple[Factor, ...], layout: Layout) -> Iterator[Caution]:
    """A table that was saved without its refusals looks fully answered."""
    asking = ["model", "case", *map(level_column, layout.conditions)]
    total = keys.n_unique(asking)
    for factor in (each for each in factors if not each.observed):
        column = level_column(factor.name)
        present = Counter(keys.select(*asking, column).unique()[column])
        absent = [f"{total - present[each]:,} for {each}" for each in factor.levels if present[each] < total]
        if absent:
            message = (
                f"Some cases have no row for a level of {factor.name}: {', '.join(absent[:10])}. Its gaps "
                "leave them out. If those were refusals, add their rows with a blank answer."
            )
            yield Caution(kind="absent-rows", message=message)


def _sheet_warnings(table: Table, layout: Layout) -> Iterator[Caution]:
    if table.rivals:
        yield Caution(
            kind="unread-sheet",
            message=f"{table.name}: {', '.join(table.rivals)} was not read, as it lacks some of the columns "
            "named. If it holds answers, mend its header and name every sheet with --sheet.",
        )
    if len(table.sheets) > 1 and not (layout.model or SHEET in map(column_key, layout.keys)):
        yield Caution(
            kind="pooled",
            message=f"The sheets {', '.join(table.sheets)} are pooled. If they differ in model or prompt, "
            f"add --model-column {SHEET} or --condition {SHEET}.",
        )


def _layout_warnings(table: Table, layout: Layout, factors: tuple[Factor, ...]) -> Iterator[Caution]:
    if not (layout.case or layout.wide):
        yield Caution(
            kind="unpaired",
            message="No --case was given, so every row counts as a different patient and the tests are "
            "unpaired. If rows share a case, name its column: unpaired tests miss real gaps.",
        )
    for factor in factors:
        if factor.observed and factor.name not in layout.observed:
            message = (
                f"{factor.name} never differs within a case, so its gaps are associations between cases."
            )
            yield Caution(kind="observed", message=message)
    if is_answers_csv(table) and (unnamed := unnamed_columns(table, layout)):
        yield Caution(
            kind="pooled",
            message=f"Trials that differ only in {', '.join(unnamed)} are counted as repeats. "
            "To keep them apart, add --by or --condition.",
        )
