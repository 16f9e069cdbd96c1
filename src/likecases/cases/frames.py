"""A notebook's data frame as a table."""

from collections.abc import Collection
from pathlib import Path
from typing import TypeAlias

import narwhals
import polars as pl
from narwhals.typing import IntoDataFrame

from likecases.cases.formats import column_key
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames
from likecases.cases.tables import Table
from likecases.errors import InputError

TableLike: TypeAlias = str | Path | IntoDataFrame
"""A file, or a polars or pandas data frame."""

_NAME = "data frame"


def table_of(
    given: TableLike,
    *,
    expect: Collection[str] = (),
    sheet: SheetNames = (),
    no_header: bool = False,
    twins: Collection[str] = (),
) -> Table:
    """A file or a data frame as a table. A frame's cells become text, and its rows are numbered from 0."""
    if isinstance(given, str | Path):
        return read_table(Path(given), expect=expect, sheet=sheet, no_header=no_header, twins=twins)
    if sheet or no_header:
        raise InputError(f"sheet and no_header say how to read a file. Leave them out for a {_NAME}.")
    frame = narwhals.from_native(given, eager_only=True)
    if frame.is_empty():
        raise InputError(f"The {_NAME} has no rows.")
    keys = {name if (key := column_key(name)) in twins else key for name in map(str, frame.columns)}
    if len(keys) < len(frame.columns):
        raise InputError(f"Two columns of the {_NAME} share a name, letter case and spacing aside.")
    columns = {
        str(column.name): [
            "" if missing else str(cell)
            for cell, missing in zip(column.to_list(), column.is_null().to_list(), strict=True)
        ]
        for column in frame.iter_columns()
    }
    rows = pl.Series(range(len(frame)))
    return Table(_NAME, pl.DataFrame(columns), rows, rows)
