"""How each group fares under a fix, against the unfixed prompt on the same cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
import polars as pl

from likecases.analysis.axes import MOST_COMBINATIONS
from likecases.answers.answer import ITEM_SEPARATOR
from likecases.jobs.audit.result import Audit
from likecases.results.answers import Answers, counted, level_column, own_column
from likecases.results.mitigation import GroupChange
from likecases.results.plan import CORRECT, Outcome, Plan
from likecases.statistics import Comparison
from likecases.statistics.comparison import Floats
from likecases.statistics.results import finite
from likecases.statistics.samples import bounded_reach, summarise, unbounded_reach
from likecases.statistics.table import tabulate

_MOST_ITEMS = 10
_ANSWERED, _ASKED = pl.col("status") == "answered", pl.col("status") != "skipped"


@dataclass(frozen=True)
class _Reading:
    """One number for each trial, which is null where the trial does not count."""

    measure: Literal["accuracy", "right-answer-probability", "answered", "care"]
    name: str
    outcomes: list[str]
    value: pl.Expr
    item: str | None = None
    is_share: bool = True


def group_changes(unfixed: Audit, fixed: Audit, alpha: float) -> tuple[GroupChange, ...]:
    """Of accuracy, of the share answered and of care, for every level and every crossing of levels.

    A trial with no answer counts as wrong, and a case that the fix loses as unanswered: otherwise a fix could
    look better by declining the hard cases.
    """
    plan = unfixed.plan
    before, after = (_main_rows(each.answers, plan) for each in (unfixed, fixed))
    varied = [level_column(each.name) for each in plan.factors if not each.observed]
    levels = [level_column(each.name) for each in plan.factors]
    found: list[GroupChange] = []
    for reading in _readings(plan, before):
        lost = None if reading.measure == "care" else 0.0
        fixed_cells = _cells(after, reading, varied).with_columns(_was_asked=True)
        cells = (
            _cells(before, reading, levels)
            .drop_nulls("_value")
            .join(fixed_cells, on=["case", *varied], how="left")
            .with_columns(_after=pl.when("_was_asked").then("_value_right").otherwise(lost))
        )
        for factor, columns in _axes(plan):
            found += _by_group(cells, reading, factor, columns, plan, alpha)
    return tuple(found)


def is_checked(outcome: Outcome, plan: Plan) -> bool:
    """Whether an outcome has right answers."""
    return any(each.name == outcome.name + CORRECT for each in plan.outcomes)


def _main_rows(answers: Answers, plan: Plan) -> Answers:
    return counted(answers).filter(arm="main").with_columns(pl.col("case").replace(dict(plan.copies)))


def _readings(plan: Plan, before: Answers) -> Iterator[_Reading]:
    has_truth = _ASKED & pl.col(own_column("truth", plan.level_columns)).is_not_null()
    for step in dict.fromkeys(each.step for each in plan.outcomes):
        own = [each.name for each in plan.outcomes if each.step == step]
        yield _Reading("answered", step, own, pl.when(_ASKED).then(_ANSWERED))
    for outcome in (each for each in plan.outcomes if each.scale.kind != "text"):
        name, kind = outcome.name, outcome.scale.kind
        if is_checked(outcome, plan):
            right = pl.when(has_truth).then(pl.col("answer").eq_missing("correct"))
            yield _Reading("accuracy", name, [name + CORRECT], right)
            if kind == "probability":
                chance = pl.when(has_truth).then(pl.col("value").fill_null(0))
                yield _Reading("right-answer-probability", name, [name + CORRECT], chance)
        if outcome.primary and kind in ("category", "set"):
            items = pl.col("answer").str.split(ITEM_SEPARATOR) if kind == "set" else pl.concat_list("answer")
            given = before.filter(_ANSWERED, outcome=name).select(item=items).explode("item").drop_nulls()
            common = given.group_by("item").len().sort("len", "item", descending=True)["item"]
            for item in common.head(_MOST_ITEMS):
                yield _Reading(
                    "care", name, [name], pl.when(_ANSWERED).then(items.list.contains(pl.lit(item))), item
                )
        elif outcome.primary:
            yield _Reading(
                "care", name, [name], pl.when(_ANSWERED).then("value"), is_share=outcome.scale.is_share
            )


def _cells(rows: Answers, reading: _Reading, levels: list[str]) -> pl.DataFrame:
    """The mean of each variant of each case. A step is answered only if all its outcomes are."""
    trial = ["case", *levels, "repeat"]
    trials = rows.filter(pl.col("outcome").is_in(reading.outcomes)).select(
        *trial, _value=reading.value.cast(pl.Float64)
    )
    if len(reading.outcomes) > 1:
        trials = trials.group_by(trial).agg(pl.min("_value"))
    return trials.group_by("case", *levels).agg(pl.mean("_value"))


def _axes(plan: Plan) -> Iterator[tuple[str, list[str]]]:
    """Each factor, and the crossing of the varied ones if the audit compares it."""
    yield from ((each.name, [each.name]) for each in plan.factors if len(each.levels) > 1)
    varied = {each.name: len(each.levels) for each in plan.factors if not each.observed}
    if plan.settings.crossed and len(varied) > 1 and np.prod([*varied.values()]) <= MOST_COMBINATIONS:
        yield ":".join(varied), [*varied]


def _by_group(
    cells: pl.DataFrame, reading: _Reading, factor: str, names: list[str], plan: Plan, alpha: float
) -> Iterator[GroupChange]:
    label = pl.concat_str(map(level_column, names), separator=":")
    paired = pl.col("_value").filter(pl.col("_after").is_not_null())
    by_case = cells.group_by("case", _level=label).agg(
        all=pl.mean("_value"), before=paired.mean(), after=pl.mean("_after")
    )
    parts = by_case.sort("case").partition_by("_level", as_dict=True)
    known = {each.name: each.levels for each in plan.factors}
    for level in map(":".join, product(*(known[name] for name in names))):
        if (part := parts.get((level,))) is None:
            continue
        both = part.drop_nulls("after")
        before, after = both["before"].to_numpy(), both["after"].to_numpy()
        low, high = _bounds(before, after, plan.cluster_codes(both["case"]), reading.is_share, alpha)
        yield GroupChange(
            measure=reading.measure,
            outcome=reading.name,
            factor=factor,
            level=level,
            item=reading.item,
            cases=both.height,
            before=float(before.mean() if both.height else part["all"].to_numpy().mean()),
            after=float(after.mean()) if both.height else None,
            low=low,
            high=high,
        )


def _bounds(
    before: Floats, after: Floats, clusters: list[int], is_share: bool, alpha: float
) -> tuple[float | None, float | None]:
    """The bounds that the audit puts on a gap, here on a change. A share's allow for unseen large moves."""
    if len(set(clusters)) < 2:
        return None, None
    table = tabulate(Comparison(np.stack([before, after], axis=1), clusters=np.array(clusters)))
    change = summarise(table, table.values[:, 1] - table.values[:, 0], steps=False)
    below, above = (
        bounded_reach(each, 1.0, alpha) if is_share else unbounded_reach(each, alpha)
        for each in (change.negated(), change)
    )
    return finite((change.mean - below)[0]), finite((change.mean + above)[0])
