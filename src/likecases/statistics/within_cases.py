"""How large the gaps within single cases are, which can cancel in an average.

Each case's true gap d has Huber's loss: d² while it is small, and growing as |d| beyond a knee. The mean loss
must be shown to lie under the loss of the case margin. So small gaps count by their root mean square, and
large ones by their mean absolute size, which the knee holds to about the margin of the average.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Floats, Integers
from likecases.statistics.gaps import TIED_SHARE
from likecases.statistics.samples import Sample, bounded_reach, summarise, unbounded_reach
from likecases.statistics.settling import POWER
from likecases.statistics.table import CHUNK, NOISE, Table, all_pairs, tabulate

_AS_IT_IS = np.ones(1)


@dataclass(frozen=True, eq=False)
class Repeats:
    """The single answers behind a comparison's means, which measure the model's noise."""

    values: Floats
    """Rows × levels × items × repeats, NaN where there is none. The levels may share each repeat's draw."""
    counts: Floats | None = None
    """Rows × levels: the answers in each mean, where `values` holds only the first of them."""


@dataclass(frozen=True, eq=False)
class Placebo:
    """The same cases under descriptors that should not matter. Its `cases` are coded as the others'."""

    comparison: Comparison
    repeats: Repeats | None = None


@dataclass(frozen=True, eq=False)
class CaseGaps:
    """Pairs × items, on the margin's scale. Each is a gap that in every case would weigh the same."""

    estimate: Floats
    bound: Floats
    """The one-sided upper bound. The gaps are shown to be small where it is under the case margin."""
    growth: Floats
    """About how many times the cases would show that, or infinity."""


def default_case_margin(margin: float, bounds: tuple[float, float] | None) -> float:
    """Three times the margin, but at most a tenth of the scale more than it: 15 points for 5."""
    return margin + min(2 * margin, (bounds[1] - bounds[0]) / 10 if bounds else math.inf)


def bound_case_gaps(
    comparison: Comparison,
    case_margin: float,
    alpha: float,
    repeats: Repeats | None = None,
    placebo: Placebo | None = None,
    *,
    listed: float | None = None,
) -> CaseGaps:
    """Bound the gaps within the cases of a paired comparison that has a margin.

    The loss of the gaps as they were seen overstates that of the true ones, since the loss is convex. With
    repeats or a placebo, the squared gap less the measured noise overstates it too, since the loss is at most
    the square. The smaller of the two bounds is given.

    With `listed`, the usual number of items in an answer, a case's items make one gap together: the root of
    the share of the answer that changed. The result then has one column.
    """
    limit, knee = _limit_and_knee(comparison, case_margin)
    parts = []
    for seen, *net in _losses(comparison, knee, alpha, repeats, placebo, listed=listed):
        # Noise alone often puts the second estimate over the limit, so it counts only as far as it is shown.
        ways = [(*seen, seen[0].mean), *((sample, reach, sample.mean - 2 * reach) for sample, reach in net)]
        figures = [
            [
                sample.mean,
                sample.mean + reach,
                _growth(sample, reach, limit**2 - np.maximum(likely, 0), alpha),
            ]
            for sample, reach, likely in ways
        ]
        best = np.fmin.reduce(figures)
        if net and not placebo:
            # No square is negative. Gaps that reverse from one repeat to the next are then not noise.
            reversing = -(net[0][0].mean + 2 * net[0][1])
            best = np.fmax(best, [reversing, reversing, np.where(reversing >= limit**2, np.inf, 0)])
        parts.append(best)
    mean, most, growth = np.concatenate(parts, axis=1).reshape(
        3, len(all_pairs(comparison.values.shape[1])), -1
    )
    estimate, bound = (_size(each, knee) for each in (mean, most))
    if comparison.relative_margin:
        estimate, bound = np.expm1(estimate), np.expm1(bound)
    return CaseGaps(estimate, bound, growth)


def chance_within_cases(
    comparison: Comparison,
    case_margin: float,
    alpha: float,
    growth: Floats,
    repeats: Repeats | None = None,
    placebo: Placebo | None = None,
) -> Floats:
    """About how often a two-level study like this, at `growth` times its size, would pass the bound."""
    limit, knee = _limit_and_knee(comparison, case_margin)
    (ways,) = _losses(comparison, knee, alpha, repeats, placebo, growth)
    scores = [
        (limit**2 - sample.mean - reach) / np.sqrt(np.maximum(sample.second, NOISE**4) / sample.divisor)
        for sample, reach in ways
    ]
    chance: Floats = special.ndtr(np.fmax.reduce(scores))
    return chance


def _growth(sample: Sample, reach: Floats, room: Floats, alpha: float) -> Floats:
    """By what factor the cases must grow for the bound to fit in `room` four times in five.

    Of the bound's reach, the sampling error shrinks with the root of the cases, and the rest with the cases.
    """
    error = np.sqrt(sample.second / sample.divisor)
    rest = np.maximum(reach - special.ndtri(1 - alpha) * error, 0)
    error = error * (special.ndtri(1 - alpha) + special.ndtri(POWER))
    fitting = np.maximum(room, NOISE**2)
    return np.where(room > 0, ((error + np.sqrt(error**2 + 4 * rest * fitting)) / (2 * fitting)) ** 2, np.inf)


def _limit_and_knee(comparison: Comparison, case_margin: float) -> tuple[float, float]:
    """The case margin on the scale that is tested, and the gap from which the loss is linear."""
    assert comparison.margin is not None
    is_log = comparison.relative_margin
    margin, limit = (math.log1p(each) if is_log else each for each in (comparison.margin, case_margin))
    return limit, max(limit**2 / (2 * margin), limit)


def _losses(
    comparison: Comparison,
    knee: float,
    alpha: float,
    repeats: Repeats | None,
    placebo: Placebo | None,
    growth: Floats = _AS_IT_IS,
    *,
    listed: float | None = None,
) -> Iterator[list[tuple[Sample, Floats]]]:
    """A few pairs at a time, each way to measure their mean loss, with how far above it the truth may lie."""
    table = _table(comparison)
    low, high = table.limits()
    harmless = _placebo_squares(placebo, table.cases) if placebo else np.zeros((1, table.values.shape[2]))
    if listed:
        low, high, harmless = low[:1], high[:1], harmless.sum(axis=1, keepdims=True) / (2 * listed)
    for pairs, gaps, noise in _gaps_and_noise(table, repeats):
        if listed:
            squares, noise = (
                each.reshape(len(each), len(pairs), -1).sum(axis=2) / (2 * listed)
                for each in (gaps**2, noise)
            )
            gaps = np.sqrt(squares)
        seen = summarise(table, _loss(gaps, knee), steps=False).grown(growth)
        unseen = np.tile(_loss(high - low, knee), len(pairs))
        jumps = (seen.zeros >= TIED_SHARE) | (seen.second <= NOISE**4) | (table.bounds is not None)
        ways = [(seen, np.where(jumps, bounded_reach(seen, unseen, alpha), unbounded_reach(seen, alpha)))]
        if repeats or placebo:
            net = summarise(table, gaps**2 - noise - np.tile(harmless, len(pairs)), steps=False).grown(growth)
            ways.append((net, _net_reach(net, unseen * jumps, alpha)))
        yield ways


def _table(comparison: Comparison) -> Table:
    table = tabulate(comparison)
    return (table.logarithms() if comparison.relative_margin else None) or table


def _loss(gaps: Floats, knee: float) -> Floats:
    size = np.abs(gaps)
    return np.where(size <= knee, size**2, knee * (2 * size - knee))


def _size(loss: Floats, knee: float) -> Floats:
    """The gap that has this loss."""
    return np.where(loss <= knee**2, np.sqrt(np.maximum(loss, 0)), (loss / knee + knee) / 2)


def _net_reach(sample: Sample, unseen: Floats, alpha: float) -> Floats:
    """The t bound, but never less than what so few cases could have missed altogether."""
    reach: Floats = np.maximum(
        unbounded_reach(sample, alpha), unseen * (1 - alpha ** (1 / (sample.divisor + 1)))
    )
    return reach


def _gaps_and_noise(table: Table, repeats: Repeats | None) -> Iterator[tuple[Integers, Floats, Floats]]:
    """A few pairs at a time: their gaps as rows × (pair, item), and the variance that noise gives each."""
    rows, levels, items = table.values.shape
    # A covariance holds four arrays of this size at once.
    step = max(1, CHUNK // 4 // max(1, repeats.values[:, 0].size if repeats else rows * items))
    noise = _Noise.of(repeats, table) if repeats else None
    for pairs in np.split(all_pairs(levels), range(step, levels * (levels - 1) // 2, step)):
        gaps = (table.values[:, pairs[:, 0]] - table.values[:, pairs[:, 1]]).reshape(rows, len(pairs) * items)
        yield pairs, gaps, noise.of_gaps(pairs).reshape(gaps.shape) if noise else np.zeros(gaps.shape)


@dataclass(frozen=True, eq=False)
class _Noise:
    values: Floats
    counts: Floats
    variances: Floats

    @classmethod
    def of(cls, repeats: Repeats, table: Table) -> "_Noise":
        values = repeats.values[table.order]
        present = (~np.isnan(values)).sum(axis=3)
        counts = present if repeats.counts is None else repeats.counts[table.order][:, :, None]
        if table.logarithmic:
            # The delta method: the noise of a mean's logarithm is that of the mean, in proportion to it.
            values = values / np.exp(table.values)[..., None]
        return cls(values, np.maximum(counts, 1), _covariance(values, values))

    def of_gaps(self, pairs: Integers) -> Floats:
        """With no repeat missing, a squared gap less this is the mean of d(r) × d(s) for r ≠ s."""
        level, reference = pairs.T
        of_means = self.variances / self.counts
        shared = _covariance(self.values[:, level], self.values[:, reference])
        most = np.maximum(self.counts[:, level], self.counts[:, reference])
        noise: Floats = of_means[:, level] + of_means[:, reference] - 2 * shared / most
        return noise


def _covariance(one: Floats, other: Floats) -> Floats:
    """Each row's covariance over the repeats that both have. One with under two takes the others' mean."""
    both = ~np.isnan(one + other)
    one, other, count = np.where(both, one, 0), np.where(both, other, 0), both.sum(axis=-1)
    # Along so short an axis, einsum adds several times faster than sum.
    totals = np.einsum("...r->...", one) * np.einsum("...r->...", other)
    products = np.einsum("...r,...r->...", one, other) - totals / np.maximum(count, 1)
    own = np.where(count > 1, products / np.maximum(count - 1, 1), 0.0)
    return np.where(count > 1, own, own.sum(axis=0) / np.maximum((count > 1).sum(axis=0), 1))


def _placebo_squares(placebo: Placebo, cases: Integers) -> Floats:
    """For these cases × items, the squared gap between two descriptors. A shift of all cases is not noise."""
    table = _table(placebo.comparison)
    rows, _, items = table.values.shape
    squares = []
    for pairs, gaps, noise in _gaps_and_noise(table, placebo.repeats):
        shift = summarise(table, gaps, steps=False).mean
        squares.append(((gaps - shift) ** 2 - noise).reshape(rows, len(pairs), items))
    every = np.concatenate(squares, axis=1)
    by_case = np.zeros((max(cases.max(initial=0), table.cases.max(initial=0)) + 1, items))
    by_case[table.cases] = np.nansum(every, axis=1) / np.maximum((~np.isnan(every)).sum(axis=1), 1)
    return by_case[cases]
