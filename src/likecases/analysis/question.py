"""One finding to be made, before it is tested."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from likecases.analysis.axes import Axis
from likecases.analysis.grid import Cells, Grid, arrange, average_repeats
from likecases.analysis.trials import Codes, Trials, last_attempts, unanswered
from likecases.answers.answer import Scale
from likecases.results.answers import ARMS
from likecases.results.plan import UNANSWERED, Outcome, Plan
from likecases.statistics import Method

_UNANSWERED = Scale("binary", bounds=(0, 1), labels=("unanswered", "answered"), scored="unanswered")


@dataclass(frozen=True)
class Setting:
    """What every finding of one analysis shares."""

    plan: Plan
    cases: list[str]
    descriptors: list[str]
    axes: list[Axis]

    @cached_property
    def method(self) -> Method:
        settings = self.plan.settings
        return Method(alpha=settings.alpha, adjust=settings.adjust, contrasts=settings.contrasts)

    @cached_property
    def cluster_of_case(self) -> Codes:
        return np.array(self.plan.cluster_codes(self.cases), dtype=np.int64)

    def rng(self) -> np.random.Generator:
        """Fresh for each use, so that adding a model or an outcome leaves other families' p-values alone."""
        return np.random.default_rng(abs(self.plan.seed))


@dataclass(frozen=True, eq=False)
class Subject:
    """The answers of one model under one condition to one outcome, in all cases or in one stratum."""

    model: str
    condition: Mapping[str, str]
    outcome: Outcome
    stratum: str | None
    trials: Trials
    """Of every arm."""

    def arm(self, name: str) -> Trials:
        return self.trials.where(self.trials.arm == ARMS.index(name))

    @cached_property
    def cells(self) -> Cells:
        return average_repeats(self.arm("main"))


@dataclass(frozen=True, eq=False)
class Question:
    """One subject's answers, laid out to be compared across the levels of one factor or crossing."""

    subject: Subject
    axis: Axis
    grid: Grid


def questions(subject: Subject, setting: Setting) -> Iterator[Question]:
    for axis in setting.axes:
        yield Question(subject, axis, arrange(subject.cells, axis, subject.outcome, setting.cluster_of_case))


def by_outcome(rows: pl.DataFrame, readings: pl.Series, plan: Plan) -> Iterator[tuple[Outcome, Trials]]:
    """Each outcome that is not text, and then whether each step went unanswered."""
    steps = defaultdict(list)
    for index, outcome in enumerate(plan.outcomes):
        steps[outcome.step].append(index)
        if outcome.scale.kind != "text":
            yield outcome, last_attempts(rows.filter(outcome=index), readings, outcome.scale)
    for step, indices in steps.items():
        outcome = Outcome(step + UNANSWERED, step, _UNANSWERED, label="left without an answer")
        yield outcome, unanswered(rows.filter(pl.col("outcome").is_in(indices)))
