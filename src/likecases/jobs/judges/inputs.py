"""The records to judge, from a table or a run folder, and apart from them the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from likecases.cases.formats import column_key
from likecases.cases.reading import read_table
from likecases.cases.records import RecordColumns, ReplyRecord, records_of, transcript
from likecases.cases.sheets import SheetNames
from likecases.errors import InputError
from likecases.jobs.audit.replies import RunReply, replies_of
from likecases.jobs.judges.folder import VERDICTS, read_verdicts
from likecases.jobs.judges.labels import Labels, labels_by_id, labels_in
from likecases.models.tool_turns import in_words
from likecases.results.manifest import ANSWERS


@dataclass(frozen=True)
class JudgeInputs:
    """What `judge` was given: the records, any labels for them, and the files that held both."""

    records: Sequence[ReplyRecord]
    labels: Labels
    files: tuple[Path, ...]
    top_ranked: bool = False
    """The labels come from a review of the top of a ranking."""


def from_table(
    path: Path,
    columns: RecordColumns,
    truth: str | None,
    *,
    blank_is_no: bool,
    sheet: SheetNames = (),
    no_header: bool = False,
) -> JudgeInputs:
    if column_key(columns.prompt) == column_key(columns.response):
        raise InputError(f"--prompt and --response both name {columns.prompt}. Give each its own column.")
    if truth and column_key(truth) in (column_key(columns.prompt), column_key(columns.response)):
        raise InputError(f"--truth names {truth}, which the judges are shown. Name the column of labels.")
    table = read_table(
        path, expect=list(filter(None, [*vars(columns).values(), truth])), sheet=sheet, no_header=no_header
    )
    records = records_of(table, columns)
    ids = [record.id for record in records]
    return JudgeInputs(
        records, labels_in(table, truth, ids, blank_is_no=blank_is_no) if truth else {}, (path,)
    )


def from_run(folder: Path, steps: Sequence[str]) -> JudgeInputs:
    return JudgeInputs([_record(reply) for reply in replies_of(folder, steps)], {}, (folder / ANSWERS,))


def with_labels(given: JudgeInputs, path: Path, out: Path, sheet: SheetNames = ()) -> JudgeInputs:
    table = read_table(path, expect=("id", "label"), sheet=sheet)
    labels = labels_by_id(table, {record.id for record in given.records})
    top_ranked = table.has("selection") and "top-ranked" in table.labels("selection")
    if not labels:
        raise InputError(f"{path.name} holds no labels. Write yes or no in its column label.")
    _check_ids_still_hold([record for record in given.records if record.id in labels], out / VERDICTS)
    return replace(given, labels=labels, files=(*given.files, path), top_ranked=top_ranked)


def _record(reply: RunReply) -> ReplyRecord:
    return ReplyRecord(
        id=reply.id,
        prompt=transcript([(message.role, message.content) for message in in_words(reply.messages)]),
        response=reply.reply.strip(),
        cluster=reply.case,
        source=reply.model,
        about={"case": reply.case, "step": reply.step, **reply.levels},
    )


def _check_ids_still_hold(labelled: Sequence[ReplyRecord], earlier: Path) -> None:
    """Rows are numbered unless they have ids, so sorting the table moves every label to another reply."""
    if not earlier.is_file():
        return
    before = dict(read_verdicts(earlier).select("id", "response").iter_rows())
    for record in labelled:
        # A spreadsheet that saved the file may have changed its spacing, or cut a very long cell.
        if before.get(record.id, record.response).split()[:500] != record.response.split()[:500]:
            raise InputError(
                f"Record {record.id} is not the reply that had this id in {earlier}, so its label may belong "
                "to another. Use the table as it was, or another --out if the labels are for this one."
            )
