"""A helper's reading of the replies in a table that the rules could not read."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import polars as pl

from likecases.answers import second_look
from likecases.answers.answer import Answer
from likecases.answers.passage import Passage, spoken
from likecases.answers.readers import Reader
from likecases.errors import InputError
from likecases.jobs.audit.imported.helper import Helped, id_of, put_to
from likecases.models.protocol import Reply
from likecases.results.answers import Answers, level_columns, own_column
from likecases.results.folder import Claim
from likecases.study.loading import LoadedStudy

FieldOf = Mapping[str, tuple[Reader, str]]
"""For each outcome that was read from replies, its reader and its field there."""


def with_helpers_readings(
    answers: Answers,
    fields: FieldOf,
    helper: LoadedStudy,
    blind: Callable[[str], str],
    out: Claim,
    *,
    progress: bool,
) -> Helped:
    """The answers, with those that the helper could read. Its replies are stored in `out`."""
    if not fields:
        raise InputError("--fallback reads raw replies. Say what to read in them with --read.")
    unread = answers.with_row_index("row").filter(status="unreadable").select("row", "outcome", "reply")
    wanted = [
        (row, *fields[outcome], spoken(Reply(reply)))
        for row, outcome, reply in unread.drop_nulls().iter_rows()
        if outcome in fields and _is_worth_asking(*fields[outcome], reply)
    ]
    questions = [
        {"question": second_look.question_for_helper(reader, blind(said.text))}
        for _, reader, _, said in wanted
    ]
    if not questions:
        return Helped(answers)
    helped = put_to(helper, questions, out, progress=progress)
    readings = dict(helped.answers.filter(status="answered").select("case", "reply").iter_rows())
    found = {
        row: answer
        for (row, reader, field, said), question in zip(wanted, questions, strict=True)
        if (answer := _answer(reader, field, readings.get(id_of(question)), said))
    }
    return replace(helped, answers=_replaced(answers, found))


def _is_worth_asking(reader: Reader, field: str, reply: str) -> bool:
    return field in second_look.unread(
        reader, dict.fromkeys(reader.scales(), Answer("unreadable")), Reply(reply)
    )


def _answer(reader: Reader, field: str, reading: str | None, said: Passage) -> Answer | None:
    return second_look.read_by_helper(reader, Reply(reading), said).get(field) if reading else None


def _replaced(answers: Answers, found: Mapping[int, Answer]) -> Answers:
    columns = {name: name for name in ("status", "answer", "value", "note")}
    columns["route"] = own_column("route", level_columns(answers))
    return answers.with_columns(
        answers[column]
        .clone()
        .scatter(
            list(found),
            pl.Series([getattr(each, name) for each in found.values()], dtype=answers.schema[column]),
        )
        for name, column in columns.items()
        if found
    )
