"""A user's file as bytes, as text or as JSON."""

import gzip
import io
import json
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from likecases.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
# As Windows, old Macs and the rest end a line.
_LINE_END = r"\r\n|\r|\n"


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
    # The first encoding that fits wins. Given a sample to judge, the library takes µ, ° and ± for noise.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or (match.encoding == "cp1252" and _is_garbled(str(match))):
        before = content.decode("utf-8", "replace").partition("\N{REPLACEMENT CHARACTER}")[0]
        raise InputError(
            f"{path.name}, line {len(re.findall(_LINE_END, before)) + 1}: a character here is not UTF-8, and "
            "the file is not UTF-16 or Windows-1252 throughout. Retype it, or save the file as UTF-8."
        )
    return str(match)


def _is_garbled(text: str) -> bool:
    """Whether it holds UTF-8 that was read as Windows-1252, such as `50 Âµg`."""
    from ftfy.badness import is_bad  # Slow to import, and UTF-8 needs none of it.

    return is_bad(text)


def whole_characters(text: str) -> str:
    """JSON and YAML can spell an emoji in halves, and half of one alone, which no file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse_json(text: str) -> Any:
    """JSON, with `whole_characters` in every string."""
    item = json.loads(text)
    has_halves = "\\ud" in text or "\\uD" in text
    return json.loads(whole_characters(json.dumps(item, ensure_ascii=False))) if has_halves else item


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its line."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            item = parse_json(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too large")
            raise InputError(
                f"{path.name}, line {number}: not JSON ({cause}). Write one whole object on each line."
            ) from error
        if not isinstance(item, dict):
            raise InputError(f"{path.name}, line {number}: each line must be one object, in braces.")
        yield number, item
