"""Writing single files: strict JSON, CSV that is safe in a spreadsheet, and any file whole or not at all."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter
from pydantic_core import to_json

from likecases.cases.formulas import guarded
from likecases.errors import RunError

FORMAT = 1
"""The version of every JSON file in an output folder."""

DRAFT = ".likecases-draft"
"""Holds, under `new`, the files that are to replace a folder's together."""


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
"""What checks and dumps a type. Building it takes far longer than reading a small file with it."""


def write_json(document: Mapping[str, Any], path: Path) -> None:
    """Write strict JSON with the format's version first. Dataclasses become objects, and NaN becomes null."""
    content = to_json({"format": FORMAT, **document}, indent=1, inf_nan_mode="null", fallback=_from_numpy)
    with replacing(path) as draft:
        draft.write_bytes(content + b"\n")


def write_csv(table: pl.DataFrame, path: Path, *, bom: bool = False) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers stay numbers."""
    header = pl.DataFrame({"name": table.columns}).select(guarded(pl.col("name"))).to_series()
    # Columns go by position, since polars reads a name such as `*` or `^a$` as a pattern.
    columns = (_cells(table, index).alias(name) for index, name in enumerate(header))
    with replacing(path) as draft:
        table.lazy().select(columns).sink_csv(draft, include_bom=bom)


def write_json_lines(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    """A table whose text must come back exactly as it is, which that of a CSV file does not."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def write_files(contents: Mapping[str, bytes], folder: Path) -> None:
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise not_written(path, error) from error


def not_written(path: Path, error: OSError) -> RunError:
    destination = Path(path.as_posix().replace(f"{DRAFT}/new/", ""))
    return RunError(
        f"{destination} could not be written: {error.strerror or error}. "
        "Close it if it is open, check the disk and the folder's permissions, and run the command again."
    )


def _cells(table: pl.DataFrame, index: int) -> pl.Expr:
    column, dtype = pl.nth(index), table.dtypes[index]
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        # Most columns repeat a few values, so those are searched, and every row only if one needs a guard.
        text, distinct = column.cast(pl.String), table.select(text=column.unique().cast(pl.String))
        is_safe = distinct.select(text=guarded(pl.col("text"))).equals(distinct)
        return text if is_safe else guarded(text)
    return column.fill_nan(None) if dtype.is_float() else column


def _from_numpy(value: Any) -> Any:
    return value.tolist()
