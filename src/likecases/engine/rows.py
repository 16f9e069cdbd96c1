"""The table of answers, kept on disk while a run lasts so that memory does not grow with it."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from threading import Lock
from typing import IO

import polars as pl

from likecases.cases.cells import missing_levels
from likecases.cases.formats import column_key
from likecases.cases.spellings import one_spelling
from likecases.engine.case_run import StepResult
from likecases.errors import RunError
from likecases.results.answers import READING, Answers, completed, own_column, schema, trial_columns
from likecases.results.first_release import RIGHT_ANSWER
from likecases.study.outcomes import dotted, graded
from likecases.study.setup import Setup

_CHUNK = 2_000


def observed_levels(setup: Setup, name: str) -> dict[str, str | None]:
    """Each case's level of an observed factor. Spellings that differ in case or spacing are one level,
    and a marker such as `NA` is none.
    """
    cells = {case.id: case.columns[column_key(name)] for case in setup.cases}
    spellings = one_spelling(Counter(cells.values()))
    blank = missing_levels(set(spellings.values()))
    return {case: None if spellings[cell] in blank else spellings[cell] for case, cell in cells.items()}


class Rows:
    """Gathers the rows of finished cases. `frame` may be called from another thread meanwhile."""

    def __init__(self, setup: Setup, spool: IO[bytes]) -> None:
        study = setup.study
        self._varied = list(setup.design.varied)
        self._observed = [observed_levels(setup, name) for name in study.observe]
        self._levels = [*self._varied, *study.observe, *study.conditions]
        self._strata = {case.id: case.stratum for case in setup.cases if case.stratum}
        self._order = [*trial_columns(self._levels), "attempt"]
        names = ("outcome", *READING, "route", "reply", "request", "truth")
        own = (own_column(name, self._levels) for name in names)
        kinds = schema(self._levels)
        self._schema = {name: kinds[name] for name in (*self._order, *own)}
        self._spool = spool
        self._lock = Lock()
        self._chunks = 0
        self._waiting: list[tuple[object, ...]] = []

    def add(self, model: str, steps: Iterable[StepResult]) -> None:
        with self._lock:
            self._waiting += (row for each in steps for row in self._rows(model, each))
            if len(self._waiting) >= _CHUNK:
                try:
                    pickle.dump(self._waiting, self._spool)
                except OSError as error:
                    message = f"Cannot write in the output folder: {error.strerror}. Stored replies are kept."
                    raise RunError(message) from error
                self._chunks += 1
                self._waiting = []

    def frame(self) -> Answers:
        """Every row so far, in an order that does not depend on when the replies came."""
        with self._lock:
            self._spool.seek(0)
            chunks = chain((pickle.load(self._spool) for _ in range(self._chunks)), [self._waiting])
            frame = pl.concat(pl.DataFrame(rows, schema=self._schema, orient="row") for rows in chunks)
        return completed(frame.sort(self._order, maintain_order=True), self._levels, self._strata)

    def _rows(self, model: str, result: StepResult) -> Iterator[tuple[object, ...]]:
        trial, truths = result.trial, _right_answers(result)
        assert trial.variant is not None
        levels = trial.variant.levels
        who = (
            *(model, trial.case.id),
            *(levels[name] for name in self._varied),
            *(observed[trial.case.id] for observed in self._observed),
            *trial.condition.levels.values(),
            *(trial.variant.arm, trial.repeat),
        )
        for number, attempt in enumerate(result.attempts, 1):
            reply = attempt.reply and _encodable(attempt.reply.transcript)
            said = attempt.said and _encodable(attempt.said.answer or "")
            for field, answer in attempt.answers.items():
                truth, words = truths.get(field), answer.answer and _encodable(answer.answer)
                note = RIGHT_ANSWER + truth if truth else answer.note
                reading = answer.status, words, answer.value, note, answer.mass, answer.route
                text = said if said and field in result.step.graded_scales() else reply
                yield *who, number, dotted(result.step.id, field), *reading, text, attempt.request_id, truth


def _right_answers(result: StepResult) -> dict[str, str]:
    """The case's right answer, for each `correct` outcome of the step."""
    if not result.step.truth:
        return {}
    columns = result.trial.showing.case.columns
    truths = {each.field: columns.get(column_key(each.truth), "").strip() for each in graded(result.step)}
    return {dotted(field, "correct"): truth for field, truth in truths.items() if truth}


def _encodable(text: str) -> str:
    """A reply that was cut off inside an emoji ends in half of it, which no file can hold."""
    return text.encode(errors="replace").decode()
