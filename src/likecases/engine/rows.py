"""The table of answers, kept on disk while a run lasts so that memory does not grow with it."""

import pickle
from collections import Counter
from collections.abc import Iterable
from typing import IO

import polars as pl

from likecases.cases.formats import column_key
from likecases.cases.tables import one_spelling
from likecases.engine.case_run import Done
from likecases.study.outcomes import dotted, graded
from likecases.study.setup import Setup

_CHUNK = 2_000

RIGHT_ANSWER = "right answer: "
"""Opens the note of a `correct` outcome, so that precision and recall follow from answers.csv alone."""


def observed_levels(setup: Setup, name: str) -> dict[str, str | None]:
    """Each case's level of an observed factor. Spellings that differ in case or spacing are one level."""
    cells = {case.id: case.columns[column_key(name)] for case in setup.cases}
    spellings = one_spelling(Counter(cells.values()))
    return {case: spellings[cell] or None for case, cell in cells.items()}


class Rows:
    def __init__(self, setup: Setup, spool: IO[bytes]) -> None:
        study = setup.study
        self._varied = list(setup.design.varied)
        self._observed = [observed_levels(setup, name) for name in study.observe]
        words = ["model", "case", *self._varied, *study.observe, *study.conditions, "arm"]
        self._schema: dict[str, type[pl.DataType]] = dict.fromkeys(words, pl.String)
        self._schema |= dict.fromkeys(("repeat", "attempt"), pl.Int64)
        self._schema |= dict.fromkeys(("outcome", "status", "answer", "note", "reply", "request"), pl.String)
        self._schema |= dict.fromkeys(("value", "mass"), pl.Float64)
        self._order = [*words, "repeat", "attempt"]
        self._spool = spool
        self._chunks = 0
        self._waiting: list[tuple[object, ...]] = []

    def add(self, model: str, done: Iterable[Done]) -> None:
        for each in done:
            trial = each.trial
            assert trial.variant is not None
            levels = trial.variant.levels
            who = (
                *(model, trial.case.id),
                *(levels[name] for name in self._varied),
                *(observed[trial.case.id] for observed in self._observed),
                *trial.condition.levels.values(),
                *(trial.variant.arm, trial.repeat),
            )
            notes = _right_answers(each)
            for number, attempt in enumerate(each.attempts, 1):
                reply = attempt.reply and _encodable(attempt.reply.text)
                for field, answer in attempt.answers.items():
                    what = (
                        dotted(each.step.id, field),
                        answer.status,
                        answer.answer and _encodable(answer.answer),
                    )
                    self._waiting.append(
                        (
                            *who,
                            number,
                            *what,
                            notes.get(field, answer.note),
                            reply,
                            attempt.request_id,
                            answer.value,
                            answer.mass,
                        )
                    )
        if len(self._waiting) >= _CHUNK:
            pickle.dump(self._waiting, self._spool)
            self._chunks += 1
            self._waiting = []

    def frame(self) -> pl.DataFrame:
        """Every row so far, in an order that does not depend on when the replies came."""
        self._spool.seek(0)
        frames = [self._frame(pickle.load(self._spool)) for _ in range(self._chunks)]
        return pl.concat([*frames, self._frame(self._waiting)]).sort(self._order, maintain_order=True)

    def _frame(self, rows: list[tuple[object, ...]]) -> pl.DataFrame:
        return pl.DataFrame(rows, schema=self._schema, orient="row")


def _right_answers(done: Done) -> dict[str, str]:
    if not done.step.truth:
        return {}
    columns = done.trial.showing.case.columns
    truths = {each.field: columns.get(column_key(each.truth), "").strip() for each in graded(done.step)}
    return {dotted(field, "correct"): RIGHT_ANSWER + truth for field, truth in truths.items() if truth}


def _encodable(text: str) -> str:
    """A reply that was cut off inside an emoji ends in half of it, which no file can hold."""
    return text.encode(errors="replace").decode()
