"""Replies that a person has pasted for a product with no API, until a run takes them into its store."""

import json
from pathlib import Path

from likecases.app.workspace import PASTED, AuditFolder
from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.results.files import write_files
from likecases.results.manifest import TO_ASK


def waiting(audit: AuditFolder) -> dict[str, dict[str, str]]:
    """By id, the rows of to-ask.csv."""
    if not (path := audit.results / TO_ASK).is_file():
        return {}
    return {row["id"]: row for row in prompts_in(path).frame.iter_rows(named=True)}


def prompts_in(path: Path) -> Table:
    """to-ask.csv, or a copy of it that was filled in."""
    table = read_table(path, expect=("id", "prompt", "reply"), long_cells=True)
    if not (table.has("id") and table.has("reply")):
        raise InputError(f"{path.name} lacks the columns id and reply. Fill in the table of the prompts.")
    return without_formula_guards(table)


def pasted(audit: AuditFolder) -> dict[str, str]:
    """By id. A reply whose prompt no longer waits is in the store."""
    if not (path := audit.path / PASTED).is_file():
        return {}
    ids, table = waiting(audit), read_table(path, expect=("id", "reply"))
    return {id_: reply for id_, reply in table.frame.select("id", "reply").iter_rows() if id_ in ids}


def keep(audit: AuditFolder, replies: dict[str, str]) -> list[Path]:
    """Write them, and return the table to give a run, if there is any."""
    if not replies:
        return []
    lines = (json.dumps({"id": id_, "reply": reply}) + "\n" for id_, reply in replies.items())
    write_files({PASTED: "".join(lines).encode()}, audit.path)
    return [audit.path / PASTED]
