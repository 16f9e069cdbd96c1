"""From a file's rows to a table: the header is found, and each row below it is checked."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import polars as pl

from likecases.cases.formats import Delimited, Record, column_key
from likecases.cases.headers import HEAD, by_position, column_names, header_index
from likecases.cases.plain import plain_cells
from likecases.cases.tables import Table, place_of
from likecases.errors import InputError

# Small enough that rows are freed before the garbage collector has to walk them again and again.
_CHUNK = 500

_Body = tuple[pl.DataFrame, pl.Series, pl.Series]
"""A table's `frame`, `rows` and `lines`."""


def table_from(
    name: str,
    source: Iterable[Record],
    expect: Collection[str],
    no_header: bool | None = None,
    twins: Collection[str] = (),
) -> Table:
    """The table that these rows hold, which may have none below its header. `name` is for messages."""
    records = (record for record in source if any(map(str.strip, record.cells)))
    head = list(islice(records, HEAD))
    if not head:
        raise InputError(f"{name} is empty.")
    start = 0 if no_header else header_index(head, set(map(column_key, expect)))
    given = [""] * len(head[0].cells) if no_header else head[start].cells
    headers = column_names(place_of(name, head[start].row, head[start].line), given, twins)
    first, below = head[start], chain(head[start + (not no_header) :], records)
    frame, rows, lines = _plain_body(source, first, headers, bool(no_header)) or _body(
        _checked(name, first, below, bool(no_header)), headers
    )
    if frame.is_empty():
        return Table(name, frame, pl.Series(), pl.Series())
    frame = frame.drop(
        header
        for header, cell in zip(headers, given, strict=True)
        if not cell.strip() and (frame[header].str.strip_chars() == "").all()
    )
    table = Table(name, frame, rows, lines, no_header=bool(no_header))
    if no_header is False and not any(map(table.has, expect)):
        return replace(table, may_lack_header=True)
    if no_header and frame.width == len(set(expect)) == 1 and by_position(min(expect)) == min(expect):
        # The only column is the one that is wanted, under whatever name.
        return replace(table, frame=frame.select(pl.first().alias(min(expect))))
    return table


def _body(records: Iterator[Record], headers: Sequence[str]) -> _Body:
    """The cells of these rows, with the row and the line of each."""
    frames = [pl.DataFrame(schema=dict.fromkeys(headers, pl.String))]
    rows, lines = [pl.Series(dtype=pl.Int64)], [pl.Series(dtype=pl.Int64)]
    while chunk := list(islice(records, _CHUNK)):
        numbers, starts, cells = zip(*chunk, strict=True)
        columns = dict(zip(headers, zip(*cells, strict=False), strict=False))
        frames.append(pl.DataFrame(columns, schema=frames[0].schema))
        rows.append(pl.Series(numbers))
        lines.append(pl.Series(starts))
    return pl.concat(frames, rechunk=True), pl.concat(rows), pl.concat(lines)


def _plain_body(
    source: Iterable[Record], first: Record, headers: Sequence[str], no_header: bool
) -> _Body | None:
    """The rows below the header, split all at once. None if `_checked` might find something to mend."""
    if not isinstance(source, Delimited) or (cells := plain_cells(source)) is None:
        return None
    skipped = first.row - no_header
    frame = cells.slice(skipped)
    is_header = pl.all_horizontal(pl.nth(index) == cell for index, cell in enumerate(first.cells))
    if not no_header and frame.select(is_header.any()).item():
        return None
    frame.columns = list(headers)
    rows = pl.int_range(skipped + 1, cells.height + 1, eager=True).alias("")
    return frame, rows, rows


def _checked(name: str, first: Record, records: Iterable[Record], no_header: bool) -> Iterator[Record]:
    """The rows below the header, or from the first, each as wide as that."""
    width = len(first.cells)
    named = max(index for index, cell in enumerate(first.cells, 1) if cell.strip())
    for record in records:
        count = len(record.cells)
        if count < named or (count > width and any(map(str.strip, record.cells[width:]))):
            raise InputError(
                f"{place_of(name, record.row, record.line)}: {count} cells, but the "
                f"{'first row' if no_header else 'header'} has {named}. Put quotation marks around text that "
                "holds the separator, and give every row all its cells."
            )
        if count < width:
            record.cells.extend([""] * (width - count))
        # Files that were joined end to end repeat their header.
        if no_header or record.cells != first.cells:
            yield record
