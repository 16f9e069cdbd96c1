"""The change in each outcome's mean, in each gap and in unanswered rates, within cases."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from likecases import statistics
from likecases.analysis import trials
from likecases.analysis.accuracy import GRADES
from likecases.analysis.axes import (
    MOST_COMBINATIONS,
    Axis,
    asked_combinations,
    crossed_axis,
    factor_axes,
)
from likecases.analysis.grid import Cells, arrange, average_repeats, block_keys, is_relative
from likecases.analysis.question import Subject, by_outcome
from likecases.analysis.trials import Floats
from likecases.jobs.drift.findings import Change
from likecases.jobs.drift.pairing import Pairing
from likecases.results.plan import UNANSWERED, Outcome, Plan
from likecases.statistics.table import tabulate


@dataclass(frozen=True, eq=False)
class ChangeTest:
    """One test to be made. Without an axis, the comparison's two levels are the two runs."""

    subject: Subject
    axis: Axis | None
    comparison: statistics.Comparison
    baseline: Floats
    """Rows × levels × items, NaN where either run has no answer."""
    logarithmic: bool = False

    @property
    def is_unanswered(self) -> bool:
        return self.subject.outcome.name.endswith(UNANSWERED)


def moves(pairing: Pairing) -> Iterator[ChangeTest]:
    """The runs are coded as two models of one frame, so that they agree on cases and on a list's items."""
    for model in pairing.plan.models:
        plan = replace(pairing.plan, models=("baseline", "current"))
        answers = pl.concat(
            (
                side.filter(model=model).with_columns(model=pl.lit(name))
                for name, side in zip(plan.models, (pairing.before, pairing.after), strict=True)
            ),
            how="diagonal",
        )
        rows = trials.coded(answers, plan, pairing.cases, [])
        if not plan.factors:
            rows = rows.with_columns(level0=0)
        axes, clusters = _axes(rows, plan), np.array(plan.cluster_codes(pairing.cases), dtype=np.int64)
        for outcome, both in by_outcome(rows, answers["answer"], plan):
            for index, condition in enumerate(plan.conditions):
                own = both.where(both.condition == index)
                subject = Subject(model, condition, outcome, None, own)
                old, new = (average_repeats(own.where(own.model == side)) for side in (0, 1))
                if not len(old.case) or not len(new.case):
                    continue
                if not is_grade(outcome, plan):
                    yield _of_mean(subject, old, new, clusters)
                yield from (_of_gaps(subject, axis, old, new, clusters) for axis in axes)


def tested(
    family: Sequence[ChangeTest], method: statistics.Method, threshold: float, rng: np.random.Generator
) -> Iterator[Change]:
    # Of a list or a category one item speaks for all. Given a margin, that is not one shown to lie inside it.
    comparisons = [
        replace(moved.comparison, margin=_share_limit(moved, threshold), bounds=(-1 if moved.axis else 0, 1))
        if moved.subject.trials.items
        else moved.comparison
        for moved in family
    ]
    results = statistics.compare_family(comparisons, method, rng)
    for moved, result in zip(family, results, strict=True):
        for contrast in result.contrasts:
            if contrast.difference is not None:
                yield _change(moved, contrast, contrast.difference, threshold)


def _axes(rows: pl.DataFrame, plan: Plan) -> list[Axis]:
    combinations = asked_combinations(rows, plan)
    is_crossed = 1 < len(combinations) <= MOST_COMBINATIONS
    return [*factor_axes(plan), *([crossed_axis(plan, combinations)] if is_crossed else [])]


def is_grade(outcome: Outcome, plan: Plan) -> bool:
    """Whether an outcome grades another. Accuracy speaks for its mean, under its own threshold."""
    stem, _, last = outcome.name.rpartition(".")
    return last in GRADES and any(each.name == stem for each in plan.outcomes)


def _of_mean(subject: Subject, old: Cells, new: Cells, clusters: trials.Codes) -> ChangeTest:
    if len(np.unique(old.case)) == 1:
        old, new = (average_repeats(cells.trials, keep_apart=True) for cells in (old, new))
        keys, cases = [_repeat_keys(cells) for cells in (old, new)], np.arange(len(old.case))
        clusters = cases
    else:
        keys, cases = [block_keys(cells.case, cells.levels) for cells in (old, new)], np.asarray(old.case)
    _, ours, theirs = np.intersect1d(keys[0], keys[1], return_indices=True)
    values = np.stack([old.mean[ours], new.mean[theirs]], axis=1)
    values[np.isnan(values).any(axis=(1, 2))] = np.nan
    baseline = np.stack([values[:, 0] * 0, values[:, 0]], axis=1)
    comparison = statistics.Comparison(values, cases=cases[ours], clusters=clusters[cases[ours]])
    return ChangeTest(subject, None, comparison, baseline)


def _repeat_keys(cells: Cells) -> trials.Codes:
    """A key for each trial: its variant, and its place among that variant's repeats."""
    _, first, variant = np.unique(
        block_keys(cells.case, cells.levels), return_index=True, return_inverse=True
    )
    return block_keys(np.arange(len(variant)) - first[variant], cells.levels)


def _of_gaps(subject: Subject, axis: Axis, old: Cells, new: Cells, clusters: trials.Codes) -> ChangeTest:
    first, second = (arrange(cells, axis, subject.outcome, clusters) for cells in (old, new))
    keys = [first.keys, second.keys]
    if first.design == "one-case":
        keys = [_repeat_keys(average_repeats(cells.trials, keep_apart=True)) for cells in (old, new)]
    _, ours, theirs = np.intersect1d(keys[0], keys[1], return_indices=True)
    stacked = np.concatenate([first.comparison.values[ours], second.comparison.values[theirs]])
    table = tabulate(statistics.Comparison(stacked))
    table = (table.logarithms() if is_relative(subject.outcome) else None) or table
    before, after = np.split(table.values, 2)
    cases = np.asarray(first.comparison.cases)[ours]
    units = None if first.comparison.clusters is None else first.comparison.clusters[ours]
    comparison = statistics.Comparison(
        after - before, paired=first.comparison.paired, cases=cases, clusters=units
    )
    return ChangeTest(subject, axis, comparison, np.where(np.isnan(after), np.nan, before), table.logarithmic)


def _share_limit(moved: ChangeTest, threshold: float) -> float:
    """The change in a share that matters: for a gap the study's margin, if it states one."""
    margin = moved.subject.outcome.margin
    return margin if moved.axis and margin is not None else threshold


def _change(moved: ChangeTest, contrast: statistics.Contrast, change: float, threshold: float) -> Change:
    subject, axis, item = moved.subject, moved.axis, contrast.item or 0
    outcome, items = subject.outcome, subject.trials.items
    level, reference = (moved.baseline[:, index, item] for index in (contrast.level, contrast.reference))
    paired = moved.comparison.paired
    baseline = float(np.nanmean(level - reference) if paired else np.nanmean(level) - np.nanmean(reference))
    is_share, limit = outcome.scale.is_share, outcome.margin
    if is_share:
        limit = _share_limit(moved, threshold)
    elif limit is None:
        limit = outcome.default_margin
    elif is_relative(outcome):
        limit = math.log1p(limit) if moved.logarithmic else limit * abs(float(np.nanmean(level)))
    reach = (2.0 if axis else 1.0) if is_share else math.inf
    kinds = ("unanswered", "unanswered_gap") if moved.is_unanswered else ("mean", "gap")
    return Change(
        measure=kinds[axis is not None],
        model=subject.model,
        condition=subject.condition,
        outcome=outcome.name.removesuffix(UNANSWERED),
        factor=axis.name if axis else None,
        level=axis.labels[contrast.level] if axis else None,
        reference=axis.labels[contrast.reference] if axis else None,
        item=items[item] if items else None if moved.is_unanswered else outcome.scale.scored,
        unit="share" if is_share else "log_ratio" if moved.logarithmic else outcome.scale.unit,
        cases=min(contrast.cases, len(np.unique(subject.trials.case))),
        baseline=baseline,
        current=baseline + change,
        change=change,
        low=None if contrast.low is None else max(contrast.low, -reach),
        high=None if contrast.high is None else min(contrast.high, reach),
        threshold=limit,
        p=contrast.p,
        p_adjusted=contrast.p_adjusted,
    )
