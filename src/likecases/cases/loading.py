"""From tables to cases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

import polars as pl

from likecases.cases.case import Case, draw
from likecases.cases.cells import trimmed
from likecases.cases.formats import column_key
from likecases.cases.reading import read_sheets
from likecases.cases.sheets import Needs, share_sheets
from likecases.cases.source import CaseSource, Examples
from likecases.cases.tables import Table, stacked
from likecases.errors import InputError

_NEEDED = "Every case needs one."
_TABLES = {".csv", ".tsv", ".xlsx", ".jsonl"}


@dataclass(frozen=True)
class Loaded:
    cases: tuple[Case, ...]
    examples: tuple[Case, ...] = ()
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    """Which sheets were read, where a workbook has others."""


def load_cases(
    source: CaseSource, wanted: Collection[str] = (), factors: Sequence[str] = (), *, fractions: bool = False
) -> Loaded:
    """Read every case. `wanted` are the names that prompts use; `factors` tell written variants apart.

    With `fractions`, a cell that a workbook shows as 60% is 0.6, as the first release read it.
    """
    files = tuple(tables_in(source.file))
    set_aside = source.examples or Examples()
    expect = {*wanted, *source.id, *(header for headers in source.columns.values() for header in headers)}
    cases: list[Case] = []
    examples: list[Case] = []
    read = partial(read_sheets, expect=expect, needs=_needs(source, wanted), fractions=fractions)
    notes: list[str] = []
    *sheets, example_sheets = share_sheets(source.sheet, *files, set_aside.file)
    for path, names in zip(files, sheets, strict=True):
        tables = read(path, sheet=names, no_header=source.no_header)
        notes += tables[0].notes
        for table in tables:
            prefix = f"{path.stem}-" * (len(files) > 1) + (f"{table.sheets[0]}-" if len(tables) > 1 else "")
            rows = _rows(table, source, prefix)
            if beyond := [row for row in set_aside.rows if row > len(rows)]:
                raise InputError(
                    f"{path.name} has {len(rows)} rows, so row {beyond[0]} cannot be an example."
                )
            for number, case in enumerate(rows, 1):
                (examples if number in set_aside.rows else cases).append(case)
    if set_aside.file:
        table = stacked(read(set_aside.file, sheet=example_sheets))
        stratum = source.stratum if source.stratum and table.has(source.stratum) else None
        examples += _rows(table, CaseSource(replace=source.replace, stratum=stratum), prefix="example-")
    if source.written:
        cases = _gather_written(cases, source, factors)
    if not cases:
        raise InputError(f"{files[0].name}: every row is set aside as an example, so there is no case.")
    _refuse_duplicates(cases)
    return Loaded(tuple(cases), tuple(examples), files, tuple(notes))


def shuffled(cases: Iterable[Case], seed: int) -> list[Case]:
    """The cases in random order, taking the strata in turn, so that any first few are a balanced sample."""
    strata: dict[str | None, list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: draw(seed, "order", case.id)):
        strata[case.stratum].append(case)
    return [case for turn in zip_longest(*strata.values()) for case in turn if case]


def tables_in(paths: Iterable[Path]) -> Iterator[Path]:
    """These files, with each folder replaced by its tables."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        # Names that start with these are an editor's lock files.
        found = [f for f in sorted(path.iterdir()) if f.suffix.lower() in _TABLES and f.name[0] not in ".~"]
        if not found:
            raise InputError(f"{path} holds no CSV, TSV, xlsx or JSON Lines file.")
        yield from found


def _needs(source: CaseSource, wanted: Collection[str]) -> Needs:
    """The columns that a sheet of cases must have, each under any of its headers."""
    headers: dict[str, tuple[str, ...]] = {column_key(name): (name,) for name in (*wanted, *source.id)}
    headers |= {column_key(name): (name, *given) for name, given in source.columns.items()}
    optional = set(map(column_key, source.defaults))
    return [each for key, each in headers.items() if key not in optional]


def _rows(table: Table, source: CaseSource, prefix: str) -> list[Case]:
    names = {header: column_key(header) for header in table.frame.columns}
    for name, headers in source.columns.items():
        if name in source.defaults and not any(map(table.has, (*headers, name))):
            continue
        header = table.header(next(filter(table.has, (*headers, name)), headers[0]))
        names = {given: key for given, key in names.items() if key != column_key(name)}
        names[header] = column_key(name)
    table = replace(table, frame=pl.DataFrame({key: table.frame[header] for header, key in names.items()}))
    lacking = {column_key(name): text for name, text in source.defaults.items() if not table.has(name)}
    source = _without(source, [name for name, text in lacking.items() if not text])
    table = replace(
        table, frame=table.frame.with_columns(**{name: pl.lit(text) for name, text in lacking.items()})
    )
    count = len(table.frame)
    ids = [f"{prefix}{number}" for number in range(1, count + 1)]
    if source.id:
        parts = [table.filled(name, _NEEDED) for name in source.id]
        ids = [" ".join(row) for row in zip(*parts, strict=True)]
    strata: Sequence[str | None] = [None] * count
    if source.stratum == "file" and not table.has("file"):
        strata = [_tidy(table.stem, source).replace("_", " ")] * count
    elif source.stratum:
        strata = table.filled(source.stratum, _NEEDED)
    clusters = table.filled(source.cluster, _NEEDED) if source.cluster else [None] * count
    return [
        Case(
            id=ids[index],
            place=table.place(index),
            columns={name: _tidy(cell, source) for name, cell in cells.items()},
            stratum=strata[index],
            cluster=clusters[index],
        )
        for index, cells in enumerate(table.frame.iter_rows(named=True))
    ]


def _without(source: CaseSource, blank: Collection[str]) -> CaseSource:
    """The source with no id, stratum or cluster in a column that the file lacks."""
    unused = {key: None for key in ("stratum", "cluster") if column_key(getattr(source, key) or "") in blank}
    return source.model_copy(
        update={**unused, "id": [name for name in source.id if column_key(name) not in blank]}
    )


def _tidy(cell: str, source: CaseSource) -> str:
    cell = trimmed(cell)
    for old, new in source.replace.items():
        cell = cell.replace(old, new)
    return cell


def _gather_written(rows: list[Case], source: CaseSource, factors: Sequence[str]) -> list[Case]:
    if not source.id:
        raise InputError("cases.written needs cases.id: the column that says which rows are one case.")
    seen: Counter[tuple[str, ...]] = Counter()
    gathered: dict[str, list[Case]] = defaultdict(list)
    for row in rows:
        variant = (row.id, *(row.columns.get(column_key(name), "").casefold() for name in factors))
        seen[variant] += 1
        gathered[f"{row.id}.{seen[variant]}" if source.number_repeats else row.id].append(row)
    return [replace(group[0], id=case_id, written=tuple(group)) for case_id, group in gathered.items()]


def _refuse_duplicates(cases: list[Case]) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            raise InputError(f"{case.place}: the id {case.id} is already used at {other.place}. Change one.")
