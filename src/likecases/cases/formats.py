"""From a file's bytes to rows of text."""

import csv
import datetime
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from likecases.cases.agentclinic import with_agentclinic_columns
from likecases.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
MAX_CELL_CHARACTERS = 2_000_000
JSON_LINES = (".jsonl", ".ndjson")
SEPARATORS = ",;\t|"
_LINE_END = r"\r\n|\r|\n"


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


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's format: `.ndjson`, even of `Patient.NDJSON.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unpacked if its name ends in `.gz`."""
    try:
        if path.stat().st_size <= limit:
            if path.suffix.lower() != ".gz":
                return path.read_bytes()
            with gzip.open(path) as file:
                if file.seek(limit + 1) <= limit:
                    file.rewind()
                    return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be unpacked ({error}). Export or copy it again.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    raise InputError(f"{path} is over the limit of {limit // 1024**2:,} MB for a file of its kind.")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Decode what editors and spreadsheets save. A file that mixes two encodings is refused."""
    content = read_bytes(path, limit)
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Accents that are valid UTF-8 are not so by chance, though the library may rank Windows-1252 above it.
    is_utf_8 = any(each.encoding == "utf_8" for each in matches)
    match = next((each for each in matches if not (is_utf_8 and each.encoding == "cp1252")), None)
    if match is None or (match.encoding == "cp1252" and _is_garbled(str(match))):
        before = content.decode("utf-8", "replace").partition("\N{REPLACEMENT CHARACTER}")[0]
        raise InputError(
            f"{path.name}, line {len(re.findall(_LINE_END, before)) + 1}: a character here is not UTF-8, and "
            "the file is not UTF-16 or Windows-1252 throughout. Retype it, or save the file as UTF-8."
        )
    return str(match)


def whole_characters(text: str) -> str:
    """JSON and YAML can spell an emoji in halves, and half of one alone, which no file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse_json(text: str) -> Any:
    item = json.loads(text)
    has_halves = "\\ud" in text or "\\uD" in text
    return json.loads(whole_characters(json.dumps(item, ensure_ascii=False))) if has_halves else item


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


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its line."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            item = parse_json(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too large")
            raise InputError(f"{path.name}, line {number}: not JSON ({cause}).") from error
        if not isinstance(item, dict):
            raise InputError(f"{path.name}, line {number}: each line must be one object, in braces.")
        yield number, item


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


def _is_garbled(text: str) -> bool:
    from ftfy.badness import is_bad  # Slow to import, and UTF-8 needs none of it.

    return is_bad(text)
