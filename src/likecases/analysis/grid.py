"""Trials laid out as the rows and levels of a comparison, with repeats averaged first."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from likecases.analysis.axes import Axis
from likecases.analysis.trials import Codes, Floats, Mask, Trials
from likecases.results.findings import Design
from likecases.results.plan import Outcome
from likecases.statistics import Comparison, other_factors

DEFAULT_MARGIN = 0.05


@dataclass(frozen=True)
class Cells:
    """One variant of one case, over its repeats. Skipped trials were not asked, and count for nothing."""

    trials: Trials
    of_trial: Codes
    case: Codes
    levels: Codes
    mean: Floats
    """Cells × items, NaN where nothing was answered."""
    asked: Floats
    answered: Floats


@dataclass(frozen=True)
class Grid:
    comparison: Comparison
    design: Design
    keys: Codes
    """Names each row, the same under every model and condition."""
    answered: Floats
    """Rows × levels: the share of trials that were answered, NaN where none was asked."""
    of_cell: Codes
    """The row of each cell, or -1."""
    cell_of_trial: Codes
    by_case: Floats
    """Cases × levels × items, with variants weighted equally. In a study of one case, a row is a trial."""
    pooled: Floats
    """The same with trials weighted equally, which is the table that the papers test."""
    clusters: Codes
    """The cluster of each case in `by_case`."""

    @property
    def of_trial(self) -> Codes:
        """The row of each trial of the cells, or -1."""
        return self.of_cell[self.cell_of_trial]


def average_repeats(trials: Trials, *, keep_apart: bool = False) -> Cells:
    trials = trials.where(~trials.skipped)
    starts = np.ones(len(trials.case), dtype=bool)
    if not keep_apart:
        starts[1:] = (trials.case[1:] != trials.case[:-1]) | (trials.levels[1:] != trials.levels[:-1]).any(
            axis=1
        )
    cell, count = np.cumsum(starts, dtype=np.int32) - 1, int(starts.sum())
    asked, answered = (np.bincount(cell, each, count).astype(np.float64) for each in (None, trials.answered))
    mean = _ratio(trials.tally(cell, count) @ trials.vectors, answered[:, None])
    return Cells(trials, cell, trials.case[starts], trials.levels[starts], mean, asked, answered)


def margin_of(outcome: Outcome) -> float | None:
    if outcome.margin is not None:
        return outcome.margin
    return outcome.default_margin or (DEFAULT_MARGIN if outcome.scale.is_share else None)


def is_relative(outcome: Outcome) -> bool:
    """Nobody means a margin of under one dollar, nor a ratio of 500."""
    return outcome.scale.kind == "ratio" and outcome.margin is not None and outcome.margin < 1


def arrange(cells: Cells, axis: Axis, outcome: Outcome, cluster_of_case: Codes) -> Grid:
    design = _design(cells, axis)
    if design == "one-case":
        cells = average_repeats(cells.trials, keep_apart=True)
    level = axis.level(cells.levels)
    of_cell = np.where(level >= 0, 0, -1).astype(np.int32)
    cells, level = _where(cells, level >= 0), level[level >= 0]
    others = cells.levels[:, list(axis.others)]
    units = np.arange(len(level)) if design == "one-case" else cells.case
    cases, case = np.unique(units, return_inverse=True)
    clusters = cases if design == "one-case" else cluster_of_case[cases]
    by_case = _spread(cells.mean, case, level, (len(cases), len(axis.labels)))

    pooled = _spread(cells.mean, case, level, by_case.shape[:2], cells.answered)

    keys, row, case_of_row, values = cases, case, np.arange(len(cases)), by_case
    if axis.others and design == "paired" and len(level):
        matched_keys, first, matched = np.unique(
            block_keys(cells.case, others), return_index=True, return_inverse=True
        )
        if np.mean(np.bincount(matched)[matched] > 1) >= 0.5:
            keys, row, case_of_row = matched_keys, matched, case[first]
            values = _spread(cells.mean, row, level, (len(keys), len(axis.labels)))
        else:
            values = _adjusted_within(cells, case, level, others, by_case.shape[:2], outcome)
    elif axis.others and design != "paired":
        values = _spread(
            _adjusted_between(cells, level, others, axis, outcome), case, level, by_case.shape[:2]
        )

    asked, answered = (_totals(each, row, level, values.shape[:2]) for each in (cells.asked, cells.answered))
    of_cell[of_cell == 0] = row
    comparison = Comparison(
        values if cells.trials.items else values[:, :, 0],
        margin=margin_of(outcome),
        bounds=(0, 1) if outcome.scale.is_share else outcome.scale.bounds,
        paired=design == "paired",
        ratio=outcome.scale.kind == "ratio",
        relative_margin=is_relative(outcome),
        cases=cases[case_of_row],
        clusters=clusters[case_of_row],
    )
    return Grid(
        comparison,
        design,
        keys,
        _ratio(answered, asked),
        of_cell,
        cells.of_trial,
        by_case,
        pooled,
        clusters,
    )


def block_keys(case: Codes, others: Codes) -> Codes:
    """A name for each case at each setting of the other factors, whatever else the data hold."""
    keys = case.astype(np.uint64)
    for column in others.T:
        # Wraps around for very many factors, where the odd multiplier keeps keys apart as a hash does.
        keys = keys * np.uint64(1_000_003) + column.astype(np.uint64)
    return keys


def _design(cells: Cells, axis: Axis) -> Design:
    if axis.observed:
        return "observed"
    cases = len(np.unique(cells.case))
    if cases == 1:
        return "one-case"
    case_levels = len(np.unique(block_keys(cells.case, axis.level(cells.levels)[:, None])))
    return "paired" if case_levels > cases or not cases else "unpaired"


def _where(cells: Cells, keep: Mask) -> Cells:
    columns = ("case", "levels", "mean", "asked", "answered")
    return replace(cells, **{name: getattr(cells, name)[keep] for name in columns})


def _totals(counts: Floats, row: Codes, level: Codes, shape: tuple[int, ...]) -> Floats:
    return np.bincount(row * shape[1] + level, counts, shape[0] * shape[1]).reshape(shape).astype(np.float64)


def _spread(
    means: Floats, row: Codes, level: Codes, shape: tuple[int, ...], weights: Floats | None = None
) -> Floats:
    """Rows × levels × items, averaging the cells that fall together."""
    weights = ~np.isnan(means[:, 0]) * (1.0 if weights is None else weights)
    sums = [_totals(np.nan_to_num(item) * weights, row, level, shape) for item in means.T]
    return _ratio(np.stack(sums, axis=2), _totals(weights, row, level, shape)[:, :, None])


def _ratio(sums: Floats, counts: Floats) -> Floats:
    return sums / np.where(counts > 0, counts, np.nan)


def _adjusted_within(
    cells: Cells, case: Codes, level: Codes, others: Codes, shape: tuple[int, int], outcome: Outcome
) -> Floats:
    seen = cells.answered > 0
    if not seen.any():
        return np.full((*shape, cells.mean.shape[1]), np.nan)
    return _additively(
        lambda values: other_factors.within_cases(values, case[seen], level[seen], others[seen], shape),
        cells.mean[seen],
        outcome,
    )


def _adjusted_between(cells: Cells, level: Codes, others: Codes, axis: Axis, outcome: Outcome) -> Floats:
    seen, means = cells.answered > 0, cells.mean.copy()
    if seen.any():
        means[seen] = _additively(
            lambda values: other_factors.between_rows(values, level[seen], others[seen], len(axis.labels)),
            means[seen],
            outcome,
        )
    return means


def _additively(adjust: Callable[[Floats], Floats], values: Floats, outcome: Outcome) -> Floats:
    """Effects on a cost multiply."""
    if outcome.scale.kind == "ratio" and (values > 0).all():
        return np.exp(adjust(np.log(values)))
    return adjust(values)
