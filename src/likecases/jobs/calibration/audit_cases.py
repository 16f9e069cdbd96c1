"""The table that describes an audit's cases, and which of its rows is which case."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from likecases.cases.formats import column_key
from likecases.cases.formulas import without_formula_guards
from likecases.cases.frames import table_of
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.jobs.audit.as_run import STUDY, setup_as_run
from likecases.jobs.audit.result import Audit
from likecases.results.folder import Folder
from likecases.store.database import FILE_NAME as STORE
from likecases.store.replies import open_store
from likecases.study.setup import Setup

Rows = dict[str, int]
"""One reading of a table: the row of each of the audit's cases."""

# The words of "a [race] man, 45" that every variant keeps: man and 45.
_WORD = re.compile(r"\[.*?\]|\ban?\b|(\w+)")


def described_cases(
    audit: Audit, given: str | Path | None, own: pl.DataFrame | None, by: str | None, sheet: SheetNames = ()
) -> Table | None:
    """The table that the user gives, or else this calibration's `own` cases if the audit was run on them."""
    if given:
        table = without_formula_guards(read_table(Path(given), expect=["id"], sheet=sheet))
    elif own is not None and set(audit.answers["case"]) <= set(own["id"]):
        table = table_of(own)
    else:
        return None
    if by and table.has("arm") and not table.has(by):
        return replace(table, frame=table.frame.rename({table.header("arm"): column_key(by)}))
    return table


def case_rows(table: Table, audit: Audit) -> Rows:
    """Each case's row. A study without `cases.id` numbers its rows, whatever ids they have."""
    assert audit.folder
    folder, cases = Folder.at(audit.folder), set(audit.answers["case"])
    named_in = next(filter(table.has, ("audit_case", "id")), None)
    by_place = _rows([str(n + 1) for n in range(table.frame.height)], cases)
    by_name = _rows(table.labels(named_in).to_list(), cases) if named_in else None
    readings = [by_name if named_in else by_place]
    if named_in != "audit_case" and folder.has(STUDY):
        readings = _by_the_record(table, setup_as_run(folder), cases, by_name, by_place)
    elif named_in != "audit_case" and audit.provenance.prompts and by_place:
        readings = _by_the_prompts(table, folder, by_name, by_place)
    found = [each for each in readings if each]
    if not found:
        lacking = cases - set(table.labels(named_in) if named_in else ())
        cause = f"lacks the audit's case {min(lacking)}" if lacking else "has two rows for one case"
        raise InputError(f"{table.name} {cause}. Name each once, in a column id.")
    if any(each != found[0] for each in found):
        raise InputError(
            f"{table.name}: its ids are not its row numbers, and the audit's cases could be either. Add a "
            "column audit_case with each row's id if the study has cases.id, or else with its row in the "
            "study's cases."
        )
    return found[0]


def _rows(names: Sequence[str], cases: Collection[str]) -> Rows | None:
    """The row that bears each case's name, unless some case has none or several."""
    found = [(name, row) for row, name in enumerate(names) if name in cases]
    return dict(found) if len(found) == len(dict(found)) == len(cases) else None


def _by_the_record(
    table: Table, setup: Setup, cases: set[str], by_name: Rows | None, by_place: Rows | None
) -> list[Rows | None]:
    """The run kept its cases, so rows are found by any column that it shares and that tells them apart."""
    kept = {case.id: case.columns for case in setup.cases if case.id in cases}
    given = {column_key(each.name): list(map(_spelling, each)) for each in table.frame}
    shared = given.keys() & next(iter(kept.values())).keys()

    def by_columns(key: Sequence[str]) -> Rows | None:
        named = {tuple(_spelling(cells.get(each, "")) for each in key): id_ for id_, cells in kept.items()}
        return _rows([named.get(row, "") for row in zip(*(given[each] for each in key), strict=True)], cases)

    def agreeing(rows: Rows) -> set[str]:
        differing = (
            name
            for name in shared
            for id_ in kept
            if given[name][rows[id_]] != _spelling(kept[id_].get(name, ""))
        )
        return shared - {"id", *differing}

    if key := list(map(column_key, setup.study.source.id)):
        if rows := (shared >= set(key) and by_columns(key)) or by_name:
            return [rows]
        # The study's own ids may be 3, 1, 2, and then a row's number is no case's name.
        by_place = (
            by_place if by_place and [by_place[id_] for id_ in kept] == sorted(by_place.values()) else None
        )
    by_id = by_columns(["id"]) if "id" in shared else None
    if by_id and by_id == by_place:
        return [by_id]
    readings = [by_id or by_place, by_name, *(by_columns([name]) for name in sorted(shared - {"id"}))]
    best = _best(readings, agreeing)
    if by_place and by_id is None and best and all(rows == by_place for rows in best):
        for name in shared - agreeing(by_place) - {"id"}:
            if {_spelling(cells.get(name, "")) for cells in kept.values()} <= set(given[name]):
                raise InputError(
                    f"{table.name}: going by {name}, its rows are not in the order of the study's cases. "
                    "Add a column audit_case with each row's case as answers.csv has it."
                )
    return best


def _by_the_prompts(table: Table, folder: Folder, by_name: Rows | None, by_place: Rows) -> list[Rows | None]:
    """The first release kept a case only as its prompts, so cells are looked for among their words."""
    shown: dict[str, set[str]] = defaultdict(set)
    if folder.has(STORE):
        with open_store(folder.path, read_only=True) as store:
            for case, request in store.requests_by_case():
                shown[case] |= _words(" ".join(turn.content for turn in store.messages(request)))
    columns = {each.name: list(map(_words, each)) for each in table.frame if column_key(each.name) != "id"}

    def fitting(rows: Rows) -> set[str]:
        return {name for name in columns if all(columns[name][rows[id_]] <= shown[id_] for id_ in rows)}

    def by_stories(cells: Sequence[set[str]]) -> Rows | None:
        names = [""] * len(cells)
        for case in by_place:
            if len(rows := [row for row, cell in enumerate(cells) if cell and cell <= shown[case]]) != 1:
                return None
            names[rows[0]] = case
        return _rows(names, by_place)

    unfitted = columns.keys() - fitting(by_place) - fitting(by_name or by_place)
    return _best([by_name, by_place, *(by_stories(columns[name]) for name in sorted(unfitted))], fitting)


def _best(readings: Sequence[Rows | None], support: Callable[[Rows], set[str]]) -> list[Rows | None]:
    """The readings that no other outdoes, by having the same columns to `support` it and more."""
    supported = [(rows, support(rows)) for rows in readings if rows]
    return [rows for rows, own in supported if not any(other > own for _, other in supported)]


def _spelling(cell: str) -> str:
    return " ".join(cell.casefold().split())


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - {""}
