"""A table of clinicians' answers, with the model's beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from likecases.cases.cells import BLANK
from likecases.cases.formats import column_key
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames
from likecases.cases.tables import Table
from likecases.cases.workbooks import is_workbook
from likecases.errors import InputError, suggest
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.dossier.models import Evidence
from likecases.results.answers import by_column, counted, level_column
from likecases.study.charter.sheets import Task

Source = Literal["model", "clinician", "assisted"]
SOURCES: tuple[Source, ...] = ("model", "clinician", "assisted")
NO_ANSWER = "no answer"

_COLUMNS = ("case", "truth", *SOURCES)
_NEEDED = "Fill it in, or delete the row."
_MOST_LEVELS = 20


@dataclass(frozen=True)
class ClinicianRow:
    """One patient, with the right answer and the answer of each who was asked."""

    case: str
    levels: tuple[str, ...]
    """Of the task's groups."""
    truth: str
    answers: Mapping[Source, str]
    """Of those who were asked."""
    variant: tuple[tuple[str, str], ...] = ()
    """The levels that the table gives of the study's factors."""


def location(task: Task, folder: Path) -> tuple[Path, str | None]:
    """A task's file, and its sheet where the charter gives one, as in `answers.xlsx:Round 2`."""
    file, _, sheet = task.file.rpartition(":")
    return (folder / file, sheet.strip()) if is_workbook(Path(file)) else (folder / task.file, None)


def open_table(task: Task, folder: Path, sheets: SheetNames = ()) -> Table:
    """`sheets` are read where the charter names none."""
    (path, own), needed = location(task, folder), ("case", "truth", "clinician", *task.group_columns)
    try:
        table = read_table(
            path, expect=(*_COLUMNS, *needed), needs=[[name] for name in needed], sheet=own or sheets
        )
        for name in needed:
            table.header(name)
        for name in filter(table.has, ("truth", *SOURCES) if task.kind == "labels" else ()):
            table.refuse_codes(name)
    except InputError as error:
        raise InputError(f"{task.place}: {error}") from error
    if table.has("model") == bool(task.outcome):
        raise InputError(
            f"{task.place}: give the model's answers in one way, either as a column named model in "
            f"{table.name}, or as a step of a study under Outcome."
        )
    for name in task.group_columns:
        if column_key(name) in _COLUMNS or table.labels(name).n_unique() > _MOST_LEVELS:
            raise InputError(
                f"{task.place}: {name} is no column of at most {_MOST_LEVELS} groups of patients."
            )
    return table


def rows_of(task: Task, table: Table, factors: Sequence[str] = ()) -> list[ClinicianRow]:
    """In an order of their own, so that sorting the table changes no result."""
    shared = [name for name in factors if table.has(name) and column_key(name) not in _COLUMNS]
    cases = table.filled("case", _NEEDED)
    levels = {
        name: table.filled(name, _NEEDED, table.groups(name)) for name in (*task.group_columns, *shared)
    }
    as_written = table.labels("truth") if task.kind == "labels" else table.column("truth").str.strip_chars()
    truths = table.filled("truth", _NEEDED, _unmarked(as_written))
    given = {source: _unmarked(table.column(source)) for source in SOURCES if table.has(source)}
    rows = [
        ClinicianRow(
            cases[index],
            tuple(levels[name][index] for name in task.group_columns),
            truths[index],
            {source: answers[index] for source, answers in given.items() if answers[index]},
            tuple((name, levels[name][index]) for name in shared),
        )
        for index in range(table.frame.height)
    ]
    return sorted(
        rows, key=lambda row: (row.case, row.levels, row.variant, row.truth, [*row.answers.items()])
    )


def rows_with_replies(task: Task, table: Table, evidence: Evidence, folder: Path) -> list[ClinicianRow]:
    """A clinician gave one answer, so each row is set against one of the model's to the same patient.

    It is drawn at random from the repeats, and from the levels of any factor that the table leaves open.
    """
    audit = read_audit(folder)
    if any(each.design == "unpaired" for each in audit.findings):
        raise InputError(f"{folder} has no cases to match {table.name} by. Analyse its table with --case.")
    outcome = next(each for each in audit.plan.outcomes if column_key(each.name) == column_key(task.outcome))
    factors, asked = [each.name for each in audit.plan.factors], counted(audit.answers).filter(arm="main")
    answers = (
        asked.filter(model=evidence.name, outcome=outcome.name, **by_column(audit.plan.conditions[0]))
        .filter(~pl.col("status").is_in(["failed", "skipped"]))
        .sort("case", *map(level_column, factors), "repeat")
    )
    rows = rows_of(task, table, factors)
    shared = [name for name, _ in rows[0].variant]
    for name in shared:
        _check_levels(
            table, name, asked[level_column(name)].drop_nulls().unique(maintain_order=True).to_list()
        )
    is_number = outcome.scale.kind in ("number", "ratio")
    pools: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in answers.iter_rows(named=True):
        answer = f"{each['value']:.12g}" if is_number and each["value"] is not None else each["answer"]
        pools[_key(each["case"], (each[level_column(name)] or "" for name in shared))].append(
            answer or NO_ANSWER
        )
    rng = np.random.default_rng(evidence.study.made.seed)
    for pool in pools.values():
        rng.shuffle(pool)
    taken: Counter[tuple[str, ...]] = Counter()
    for index, row in enumerate(rows):
        key = _key(row.case, (level for _, level in row.variant))
        if pool := pools.get(key, []):
            rows[index] = replace(row, answers={"model": pool[taken[key] % len(pool)], **row.answers})
            taken[key] += 1
    if not taken:
        raise InputError(
            f"{table.name}: none of its cases was put to {evidence.name} in {evidence.study.folder}. "
            "Under case, give the ids that the study uses."
        )
    return rows


def _unmarked(cells: pl.Series) -> pl.Series:
    """Cells in which a marker such as `NA` is blank, and so no wrong answer."""
    cells = cells.str.strip_chars()
    return cells.set(cells.str.to_lowercase().is_in(BLANK), "")


def _key(case: str, levels: Iterable[str]) -> tuple[str, ...]:
    return " ".join(case.casefold().split()), *map(column_key, levels)


def _check_levels(table: Table, name: str, known: Sequence[str]) -> None:
    keys = set(map(column_key, known))
    for index, level in enumerate(table.labels(name)):
        if column_key(level) not in keys:
            raise InputError(
                f"{table.place(index)}: the study has no {name} {level}. {suggest(level, known)}"
            )
