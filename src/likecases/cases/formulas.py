"""The apostrophe that keeps a spreadsheet from taking text in our CSV files for a formula."""

from dataclasses import replace

import polars as pl

from likecases.cases.tables import Table

_OPENING = r"(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def guarded(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(f"^{_OPENING}") & ~text.str.contains(_NUMBER)
    return pl.when(is_formula).then(pl.lit("'") + text).otherwise(text)


def without_formula_guards(table: Table) -> Table:
    """A table that likecases wrote, with its cells and headers as they were."""

    def bare(text: pl.Series) -> pl.Series:
        return text.str.replace(f"^'{_OPENING}", "$1")

    headers = bare(pl.Series(table.frame.columns, dtype=pl.String))
    return replace(table, frame=pl.DataFrame(dict(zip(headers, map(bare, table.frame), strict=True))))
