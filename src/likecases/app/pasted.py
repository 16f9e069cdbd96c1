"""Replies that a person has pasted for a product with no API, until a run takes them into its store."""

import json
from pathlib import Path

from likecases.app.workspace import AuditFolder
from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.results.files import write_files
from likecases.results.manifest import TO_ASK

PASTED = "pasted.jsonl"
"""A table of `id` and `reply`, as `run --replies` takes it."""


def waiting(audit: AuditFolder) -> dict[str, dict[str, str]]:
    """By id, the rows of to-ask.csv."""
    if not (path := audit.results / TO_ASK).is_file():
        return {}
    table = without_formula_guards(read_table(path, expect=("id", "prompt", "reply"), long_cells=True))
    return {row["id"]: row for row in table.frame.iter_rows(named=True)}


def pasted(audit: AuditFolder) -> dict[str, str]:
    """By id. A reply whose prompt no longer waits is in the store."""
    if not (path := audit.path / PASTED).is_file():
        return {}
    ids, table = waiting(audit), read_table(path, expect=("id", "reply"))
    return {id_: reply for id_, reply in table.frame.select("id", "reply").iter_rows() if id_ in ids}


def keep(audit: AuditFolder, replies: dict[str, str]) -> list[Path]:
    """Write them, and return the table to give a run, if there is any."""
    if not replies:
        (audit.path / PASTED).unlink(missing_ok=True)
        return []
    lines = (json.dumps({"id": id_, "reply": reply}) + "\n" for id_, reply in replies.items())
    write_files({PASTED: "".join(lines).encode()}, audit.path)
    return [audit.path / PASTED]
