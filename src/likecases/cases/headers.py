"""Which row of a table is its header, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from likecases.cases.formats import Record, column_key
from likecases.errors import InputError

HEAD = 50
"""How many rows at the top of a table, empty ones aside, may hold its header."""


def header_index(head: Sequence[Record], expected: Collection[str] = ()) -> int:
    """The row with most of the `expected` keys, or else the first that is as full as a usual row."""
    found = [len(set(map(column_key, record.cells)).intersection(expected)) for record in head]
    if max(found):
        return found.index(max(found))
    filled = [record.filled for record in head]
    usual = max(Counter(filled).items(), key=lambda item: (item[1], item[0]))[0]
    # A data frame's index column has no header. One cell alone could be a title, unless the index follows.
    is_counted = [*(record.cells[0].strip().isdecimal() for record in head[1:]), False]
    unnamed = [
        (count > 1 or is_index) and not record.cells[0].strip()
        for count, is_index, record in zip(filled, is_counted, head, strict=True)
    ]
    return next(index for index, count in enumerate(filled) if count + unnamed[index] >= usual)


def column_names(place: str, cells: Sequence[str], twins: Collection[str] = ()) -> list[str]:
    """A header's cells as names. Only `twins` may stand twice, in different spellings: `Arm` and `arm`."""
    names = [re.sub(r"\s+", " ", cell).strip() or numbered(n) for n, cell in enumerate(cells, 1)]
    keys = [name if column_key(name) in twins else column_key(name) for name in names]
    key, count = Counter(keys).most_common(1)[0]
    if count > 1:
        same = " and ".join(f"'{name}'" for name, each in zip(names, keys, strict=True) if each == key)
        raise InputError(
            f"{place}: columns {same} share a name. Rename one. If this row is data, the header is missing."
        )
    return names


def numbered(position: int) -> str:
    """The name of a column that has no header."""
    return f"column {position}"


def by_position(name: str) -> str:
    """In a table with no header, `2` and `column2` both mean `column 2`."""
    match = re.fullmatch(r"(?:column_?)?([0-9]{1,5})", column_key(name))
    return numbered(int(match[1])) if match else name
