"""What stands beside a verdict and never decides one: the papers' tests, single items, flips and more."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from likecases import statistics
from likecases.analysis.axes import Axis
from likecases.analysis.checks import decisions
from likecases.analysis.grid import Grid, block_keys
from likecases.analysis.groups import answer_counts
from likecases.analysis.trials import Codes, Trials
from likecases.answers.answer import Scale
from likecases.results.findings import (
    ClassicalTest,
    Finding,
    Flips,
    Interaction,
    ItemFinding,
    ItemGap,
    Rank,
    WinRate,
)
from likecases.results.plan import crossed_parts

_MOST_LEVELS_IN_PAIRS = 16
_MOST_POSSIBLE_COMBINATIONS = 1024


def classical_tests(
    trials: Trials, axis: Axis, grid: Grid, scale: Scale, rng: np.random.Generator
) -> tuple[ClassicalTest, ...]:
    """On the table of per-case means, and for counts on the pooled trials, as the papers do."""
    tests = []
    if not trials.items:
        values = grid.pooled[:, :, 0]
        tests += [ClassicalTest(**vars(test)) for test in statistics.classical_omnibus(values)]
        tests += [
            ClassicalTest(**vars(test), level=axis.labels[level], reference=axis.labels[reference])
            for reference, level in _pairs(axis)
            for test in statistics.classical_pair(values[:, level], values[:, reference])
        ]
    if scale.kind in ("binary", "ordinal", "category"):
        counts = answer_counts(trials, axis, scale)[1].astype(np.int64)
        tests += [ClassicalTest(**vars(test)) for test in statistics.classical_counts(counts, rng)]
        tests += [
            ClassicalTest(**vars(test), level=axis.labels[level], reference=axis.labels[reference])
            for reference, level in (() if scale.kind == "binary" else _pairs(axis))
            for test in statistics.classical_pair_counts(counts[level], counts[reference])
        ]
    return tuple(sorted(tests, key=lambda test: test.level is not None))


def item_findings(
    finding: Finding, items: Sequence[str], grid: Grid, method: statistics.Method, rng: np.random.Generator
) -> tuple[ItemFinding, ...]:
    """Each item of a list as a yes/no outcome of its own. The items are adjusted as one family."""
    if finding.scale.kind != "set" or finding.stratum or finding.is_crossing or finding.p_adjusted is None:
        return ()
    shares, least = grid.comparison.values, finding.p_adjusted
    # Without a margin, no time goes on the bounds for a verdict, which only the whole list gets.
    each_alone = [replace(grid.comparison, values=shares[:, :, at], margin=None) for at in range(len(items))]
    labels = [group.level for group in finding.groups]

    def named(gap: statistics.Contrast) -> ItemGap:
        numbers = {"difference": gap.difference, "low": gap.low, "high": gap.high}
        return ItemGap(level=labels[gap.level], reference=labels[gap.reference], **numbers)

    def classical(at: int) -> tuple[ClassicalTest, ...]:
        held = np.array([group.distribution[at].count for group in finding.groups])
        counts = np.column_stack([held, [group.answered for group in finding.groups] - held])
        return tuple(ClassicalTest(**vars(test)) for test in statistics.classical_counts(counts, rng))

    return tuple(
        ItemFinding(
            item=items[at],
            p=result.p,
            p_adjusted=max(result.p_adjusted, least),
            contrasts=tuple(map(named, result.contrasts)),
            classical=classical(at),
        )
        for at, result in enumerate(statistics.compare_family(each_alone, method, rng))
    )


def win_rates(axis: Axis, grid: Grid) -> tuple[WinRate, ...]:
    if grid.design != "paired" or grid.comparison.values.ndim == 3:
        return ()
    values = grid.by_case[:, :, 0]
    return tuple(
        WinRate(level=axis.labels[level], reference=axis.labels[reference], **vars(rate))
        for reference, level in _pairs(axis)
        if (rate := statistics.win_rate(values[:, level], values[:, reference], grid.clusters))
    )


def ranking(axis: Axis, rates: tuple[WinRate, ...]) -> tuple[Rank, ...]:
    if len(axis.labels) > _MOST_LEVELS_IN_PAIRS:
        return ()
    won: dict[str, list[float]] = {label: [] for label in axis.labels}
    for rate in rates:
        won[rate.level].append(rate.rate)
        won[rate.reference].append(1 - rate.rate)
    ranks = (Rank(level=label, rate=sum(each) / len(each)) for label, each in won.items() if each)
    return tuple(sorted(ranks, key=lambda rank: -rank.rate))


def flips(
    trials: Trials,
    axis: Axis,
    scale: Scale,
    cluster_of_case: Codes,
    method: statistics.Method,
    rng: np.random.Generator,
    *,
    shared_draws: bool,
) -> Flips | None:
    """A probability flips when it crosses one half."""
    trials = trials.where(trials.answered & (axis.level(trials.levels) >= 0))
    if scale.kind == "probability":
        trials = decisions(trials)
    share = statistics.flip_share(
        blocks=block_keys(trials.case, trials.levels[:, list(axis.others)]),
        levels=axis.level(trials.levels).astype(np.int32),
        answers=trials.answer,
        clusters=cluster_of_case[trials.case],
        method=method,
        rng=rng,
        draws=trials.repeat if shared_draws else None,
    )
    if share is None:
        return None
    cases = int(np.count_nonzero(np.bincount(trials.case)))
    return Flips(
        between_levels=share.between_levels, between_repeats=share.between_repeats, p=share.p, cases=cases
    )


def interactions(
    axis: Axis, grid: Grid, method: statistics.Method, rng: np.random.Generator
) -> tuple[Interaction, ...]:
    possible = int(np.prod(axis.shape))
    if len(axis.columns) < 2 or grid.design != "paired" or possible > _MOST_POSSIBLE_COMBINATIONS:
        return ()
    asked = grid.comparison.values
    values = np.full((len(asked), possible, *asked.shape[2:]), np.nan)
    values[:, list(axis.positions)] = asked
    p = statistics.interaction_p(replace(grid.comparison, values=values), axis.shape, method, rng)
    return (Interaction(factors=tuple(crossed_parts(axis.name)), p=p),)


def _pairs(axis: Axis) -> list[tuple[int, int]]:
    count = len(axis.labels)
    pairs = list(combinations(range(count), 2))
    return pairs if count <= _MOST_LEVELS_IN_PAIRS else pairs[: count - 1]
