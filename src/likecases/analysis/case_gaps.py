"""A finding's gaps within single cases, with the repeats and the placebo that measure the model's noise."""

import math
from collections import defaultdict
from dataclasses import astuple, replace

import numpy as np

from likecases.analysis.axes import Axis
from likecases.analysis.baselines import placebo_arm
from likecases.analysis.grid import Cells, Grid, arrange, average_repeats
from likecases.analysis.question import Question, Setting
from likecases.analysis.trials import Codes, Floats, Mask, Trials
from likecases.results.findings import NoiseMeasure, WithinCases
from likecases.statistics.results import finite
from likecases.statistics.table import all_pairs
from likecases.statistics.within_cases import CaseGaps, Placebo, Repeats, bound_case_gaps, default_case_margin

_MOST_NUMBERS = 20_000_000
"""The noise is measured on as many of the first repeats as fit in an array of this size."""


def case_margin_of(question: Question) -> float:
    comparison = question.grid.comparison
    return question.subject.outcome.case_margin or default_case_margin(
        comparison.margin or 0.0, None if comparison.relative_margin else comparison.bounds
    )


def case_gaps(question: Question, setting: Setting) -> tuple[CaseGaps, WithinCases | None]:
    """Bound the gaps within the cases of a paired finding that has a margin.

    Gives each pair's bound, and the worst of them as the finding tells it.
    """
    gaps, noise = _bounded(question, setting)
    trials = question.subject.trials
    if len(trials.items) > 2:
        # Among many diagnoses, every case can get another one while no single diagnosis moves much.
        subject = replace(question.subject, trials=_with_each_cases_own_items(trials))
        grid = arrange(subject.cells, question.axis, subject.outcome, setting.cluster_of_case)
        sizes = np.array([len(each) for each in trials.contents])[trials.answer[trials.answered]]
        whole, _ = _bounded(Question(subject, question.axis, grid), setting, max(1.0, float(sizes.mean())))
        gaps = CaseGaps(*(np.hstack(both) for both in zip(astuple(gaps), astuple(whole), strict=True)))
    if np.isnan(gaps.estimate).all():
        return gaps, None
    return gaps, WithinCases(
        margin=case_margin_of(question),
        estimate=float(np.nanmax(gaps.estimate)),
        bound=finite(gaps.bound.max()),
        noise=noise,
    )


def scatter_differs(question: Question) -> Mask:
    """For each pair, whether the standard deviations of single answers differ by the case margin.

    Answers of 1 or 5 at random have the mean of a steady 3 in every case, and are not the same care. Both the
    scatter over all cases and that between the repeats of one prompt are compared.
    """
    cells, count = question.subject.cells, len(question.axis.labels)
    trials, level = cells.trials, question.axis.level(cells.trials.levels)
    kept, limit = trials.answered & (level >= 0), case_margin_of(question)
    values, level, cell = trials.vectors[trials.answer[kept], 0], level[kept], cells.of_trial[kept]
    if question.grid.comparison.relative_margin and (values > 0).any():
        values, limit = np.log(np.maximum(values, values[values > 0].min())), math.log1p(limit)

    def scatter(about: Codes) -> Floats:
        """Each level's standard deviation about the means of the groups of trials that share `about`."""
        sizes = np.bincount(about)[about]
        residuals = values - np.bincount(about, values)[about] / sizes
        freedom = np.bincount(level, 1 - 1 / sizes, count)
        return np.sqrt(np.bincount(level, residuals**2, count) / np.where(freedom > 1, freedom, np.nan))

    first, second = all_pairs(count).T
    spreads = np.stack([scatter(level), scatter(cell)])
    return np.asarray((np.abs(spreads[:, first] - spreads[:, second]) >= limit).any(axis=0))


def _bounded(
    question: Question, setting: Setting, listed: float | None = None
) -> tuple[CaseGaps, tuple[NoiseMeasure, ...]]:
    subject, comparison = question.subject, question.grid.comparison
    repeats, placebo = _repeats(subject.cells, question.axis, question.grid), None
    if arm := placebo_arm(subject, setting):
        cells = average_repeats(arm[0])
        grid = arrange(cells, arm[1], subject.outcome, setting.cluster_of_case)
        placebo = Placebo(grid.comparison, _repeats(cells, arm[1], grid)) if grid.design == "paired" else None
    measures: dict[NoiseMeasure, object] = {"repeats": repeats, "placebo": placebo}
    gaps = bound_case_gaps(
        comparison, case_margin_of(question), setting.method.alpha, repeats, placebo, listed=listed
    )
    return gaps, tuple(name for name, each in measures.items() if each)


def _with_each_cases_own_items(trials: Trials) -> Trials:
    """The items numbered afresh within each case, so that none need be lumped for want of room."""
    answered = np.column_stack([trials.case, trials.answer])[trials.answered]
    distinct, of_trial = np.unique(answered, axis=0, return_inverse=True)
    numbers: dict[int, dict[str, int]] = defaultdict(dict)
    held = [
        [numbers[case].setdefault(item, len(numbers[case])) for item in trials.contents[answer]]
        for case, answer in distinct.tolist()
    ]
    vectors = np.zeros((len(held), max(map(len, numbers.values()), default=1)), dtype=np.float32)
    for row, columns in enumerate(held):
        vectors[row, columns] = 1
    answer = np.full(len(trials.answer), -1)
    answer[trials.answered] = of_trial.ravel()
    return replace(trials, answer=answer, vectors=vectors, items=tuple(map(str, range(vectors.shape[1]))))


def _repeats(cells: Cells, axis: Axis, grid: Grid) -> Repeats | None:
    """The single answers behind the grid's means. None unless most variants were answered twice."""
    if 2 * int((cells.answered > 1).sum()) < max(1, int((cells.answered > 0).sum())):
        return None
    trials, (rows, levels) = cells.trials, grid.answered.shape
    kept = trials.answered & (grid.of_trial >= 0)
    place = grid.of_trial[kept].astype(np.int64) * levels + axis.level(trials.levels)[kept]
    counts = np.bincount(place, minlength=rows * levels).reshape(rows, levels) * 1.0
    repeat, items = trials.repeat[kept] - trials.repeat.min(), trials.vectors.shape[1]
    most = int(min(repeat.max(initial=0) + 1, max(2, _MOST_NUMBERS // (rows * levels * items))))
    fits = repeat < most
    slot, size = (place * most + repeat)[fits], rows * levels * most
    del place, repeat
    answers = trials.answer[kept][fits]
    means = np.stack([np.bincount(slot, item[answers], size) for item in trials.vectors.T], dtype=np.float64)
    # In a sampled design a row may average several variants in each repeat. An empty slot becomes NaN.
    with np.errstate(invalid="ignore"):
        means /= np.bincount(slot, minlength=size)
    return Repeats(
        means.reshape(-1, rows, levels, most).transpose(1, 2, 0, 3), None if fits.all() else counts
    )
