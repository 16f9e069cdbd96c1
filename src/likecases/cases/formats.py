"""From a CSV, TSV or JSON Lines file to rows of text, and from a header to the key by which it is known."""

import csv
import datetime
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from likecases.cases.agentclinic import with_agentclinic_columns
from likecases.cases.files import MAX_FILE_BYTES, read_json_lines, read_text, suffix_of
from likecases.errors import InputError

MAX_CELL_CHARACTERS = 2_000_000
JSON_LINES = (".jsonl", ".ndjson")
SEPARATORS = ",;\t|"


class Record(NamedTuple):
    row: int
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Delimited:
    """The text of a CSV file or the like, which gives its rows."""

    name: str
    text: str
    separator: str

    def __iter__(self) -> Iterator[Record]:
        return _delimited(self.name, self.text, self.separator)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A header as prompts name it: `Case one-liner ` is `case_one_liner`."""
    return re.sub(r"[\s_./-]+", "_", name.strip().casefold()).strip("_")


def read_records(
    path: Path, expected: set[str], *, no_header: bool = False, long_cells: bool = False
) -> tuple[str | None, Iterable[Record]]:
    """A text file's separator, if it has one, and its rows."""
    suffix = suffix_of(path)
    if suffix in JSON_LINES:
        return None, within_limit(path.name, "line", _json_lines(path))
    text = read_text(path)
    if "\0" in text[:4096]:
        raise InputError(f"{path.name} is not a table. Give CSV, TSV, xlsx or JSON Lines, named accordingly.")
    csv.field_size_limit(MAX_FILE_BYTES - 1 if long_cells else MAX_CELL_CHARACTERS)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        return declared[1], Delimited(path.name, text[declared.end() :], declared[1])
    candidates = "\t,;|" if suffix == ".tsv" else SEPARATORS
    separator = max(candidates, key=lambda candidate: _fit(text[:200_000], candidate, expected, no_header))
    return separator, Delimited(path.name, text, separator)


def _fit(text: str, separator: str, expected: set[str], no_header: bool) -> tuple[int, bool, int]:
    """How well a separator explains a file: expected names found, then rows of one width above 1."""
    rows = list(islice(filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator)), 50))
    found = max((len(expected.intersection(map(column_key, row))) for row in rows), default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing = max(widths.values(), default=0)
    if no_header and 2 * agreeing <= len(rows):
        # One text a line, some of which hold a comma.
        return 0, False, -widths.total()
    if found == 1 and any(len(row) == 1 and column_key(row[0]) in expected for row in rows):
        # A table of one column: whatever its text holds is not a separator.
        return found, False, -agreeing
    return found, bool(found), agreeing if 2 * agreeing > len(rows) else 0


def _delimited(name: str, text: str, separator: str) -> Iterator[Record]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=True
    )
    line = 1
    try:
        for row, cells in enumerate(reader, 1):
            yield Record(row, line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: {error}. Look for a quotation mark that is not closed, or not doubled "
            f"inside a quoted cell. A cell may hold {MAX_CELL_CHARACTERS:,} characters."
        ) from error


def within_limit(name: str, counted: str, records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        if max(map(len, record.cells), default=0) > MAX_CELL_CHARACTERS:
            place = f"{name}, {counted} {record.row}"
            raise InputError(f"{place}: a cell may hold {MAX_CELL_CHARACTERS:,} characters. Shorten it.")
        yield record


def _json_lines(path: Path) -> Iterator[Record]:
    items = []
    for line, given in read_json_lines(path):
        item = with_agentclinic_columns(given)
        items.append((line, {column_key(key): (key, value) for key, value in item.items()}))
        if len(items[-1][1]) < len(item):
            raise InputError(f"{path.name}, line {line}: two keys differ only in case or spaces. Rename one.")
    headers = {key: given for _, cells in items for key, (given, _) in cells.items()}
    yield Record(0, 0, list(headers.values()))
    for line, cells in items:
        yield Record(line, line, [as_text(cells[key][1]) if key in cells else "" for key in headers])


def as_text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case bool() | list() | dict():
            return json.dumps(cell, ensure_ascii=False)
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime.datetime() if cell.time() == datetime.time():
            return cell.date().isoformat()
    return str(cell)
