"""Replies that a person has pasted for a product with no API, until a run takes them into its store."""

from pathlib import Path

from likecases.app.workspace import PASTED, AuditFolder
from likecases.cases.reading import read_table
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.jobs.audit.to_ask import read_prompts
from likecases.results.files import write_json_lines
from likecases.results.manifest import TO_ASK


def waiting(audit: AuditFolder) -> dict[str, dict[str, str]]:
    """By id, the rows of to-ask.csv."""
    if not (path := audit.results / TO_ASK).is_file():
        return {}
    return {row["id"]: row for row in prompts_in(path).frame.iter_rows(named=True)}


def prompts_in(path: Path) -> Table:
    """A table of prompts, with a message in the app's words if it is some other table."""
    table = read_prompts(path)
    if not (table.has("id") and table.has("reply")):
        raise InputError(f"{path.name} lacks the columns id and reply. Fill in the table of the prompts.")
    return table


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
    write_json_lines(({"id": id_, "reply": reply} for id_, reply in replies.items()), audit.path / PASTED)
    return [audit.path / PASTED]
