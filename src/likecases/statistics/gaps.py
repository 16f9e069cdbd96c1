"""The gap between every pair of levels: its estimate, its interval, and the bound that shows equivalence."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from likecases.statistics.comparison import Booleans, Comparison, Floats
from likecases.statistics.samples import Sample, bounded_reach, joined, summarise, unbounded_reach
from likecases.statistics.table import NOISE, Table, all_pairs, tabulate

TIED_SHARE = 0.2
"""With this share of ties, answers move in jumps, and a large one may simply not have been seen yet."""


@dataclass(frozen=True, eq=False)
class GapTerm:
    """A gap is one mean of paired differences, or the sum of a level's mean and its reference's, negated."""

    sample: Sample
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Gaps:
    """Each array has one entry for each (pair, item), in the order of `all_pairs`."""

    terms: tuple[GapTerm, ...]
    step: Floats
    """The grain of the answers: 1 for yes/no, 1/25 for means of 25 of them, and nearly 0 if continuous."""
    guarded: Booleans
    """Where equivalence must allow for unseen moves across the whole range."""
    items: int

    @cached_property
    def difference(self) -> Floats:
        total: Floats = np.add.reduce([term.sample.mean for term in self.terms])
        return total

    @cached_property
    def error(self) -> Floats:
        error: Floats = np.sqrt(sum(self._variance(term.sample) for term in self.terms))
        return error

    @cached_property
    def freedom(self) -> Floats:
        """Of two samples, the smaller's: Welch's approximation falls short when one is tiny."""
        freedom: Floats = np.minimum.reduce([term.sample.freedom for term in self.terms])
        return freedom

    @cached_property
    def half_width(self) -> Floats:
        """Of the 95% interval. One item is chosen to speak for a pair, so its interval holds for all."""
        half_width: Floats = special.stdtrit(self.freedom, 1 - 0.025 / self.items) * self.error
        return half_width

    def bounds(self, alpha: float) -> tuple[Floats, Floats]:
        """Each gap's lower and upper bound, both one-sided at `alpha`."""
        above = sum(self._reach(term.sample, term.high, alpha) ** 2 for term in self.terms)
        below = sum(self._reach(term.sample.negated(), -term.low, alpha) ** 2 for term in self.terms)
        return self.difference - np.sqrt(below), self.difference + np.sqrt(above)

    def within(self, alpha: float) -> Floats:
        """The smallest margin that two one-sided tests at `alpha` show each gap to lie within."""
        low, high = self.bounds(alpha)
        within: Floats = np.maximum(high, -low)
        return within

    def is_beyond(self, size: float, alpha: float) -> bool:
        """Whether some gap is shown to be larger than `size`, by Bonferroni's t intervals over them all."""
        critical = special.stdtrit(self.freedom, 1 - alpha / (2 * len(self.difference)))
        return bool((np.abs(self.difference) - critical * self.error > size).any())

    def grown(self, factor: Floats) -> "Gaps":
        return replace(
            self, terms=tuple(replace(term, sample=term.sample.grown(factor)) for term in self.terms)
        )

    def _variance(self, sample: Sample) -> Floats:
        # Two more units that move by one step, so that answers that all agree still have an interval.
        floor = 2 * self.step**2 * sample.units / np.maximum(sample.rows, 1) ** 2
        variance: Floats = (sample.second + floor) / sample.divisor
        return variance

    def _reach(self, sample: Sample, limit: Floats, alpha: float) -> Floats:
        if self.guarded.all():
            return bounded_reach(sample, limit, alpha)
        plain = unbounded_reach(sample, alpha)
        return (
            np.where(self.guarded, bounded_reach(sample, limit, alpha), plain)
            if self.guarded.any()
            else plain
        )


@dataclass(frozen=True, eq=False)
class Measured:
    """A comparison's gaps on each scale that it is read on."""

    table: Table
    """The values that are tested: logarithms, for a ratio."""
    differences: Gaps
    log_ratios: Gaps | None
    judged: Gaps
    """Whichever of the two the margin is stated for."""
    margin: float | None
    """On the scale of `judged`."""


def measure(comparison: Comparison) -> Measured:
    table = tabulate(comparison)
    differences, margin = estimate_gaps(table), comparison.margin
    logarithms = table.logarithms() if comparison.ratio else None
    if logarithms is None:
        # Negative values have no ratios, so a margin for ratios has nothing to apply to.
        return Measured(table, differences, None, differences, None if comparison.relative_margin else margin)
    log_ratios = estimate_gaps(logarithms)
    if margin is not None and not comparison.relative_margin:
        return Measured(logarithms, differences, log_ratios, differences, margin)
    return Measured(logarithms, differences, log_ratios, log_ratios, margin and math.log1p(margin))


def estimate_gaps(table: Table) -> Gaps:
    return _paired_gaps(table) if table.paired else _unpaired_gaps(table)


def _paired_gaps(table: Table) -> Gaps:
    rows, levels, items = table.values.shape
    pairs = all_pairs(levels)
    sample = joined([summarise(table, columns) for columns in table.differences(pairs)])
    low, high = table.limits()
    step = sample.step.reshape(-1, items).min(axis=0)
    step = np.where(np.isinf(step), (high - low) * max(1, rows) / max(1, len(table.units)), step)
    tied = (sample.zeros >= TIED_SHARE) | (sample.second <= NOISE**2)
    span, guarded = np.tile(high - low, len(pairs)), tied | (table.bounds is not None)
    return Gaps((GapTerm(sample, -span, span),), np.tile(step, len(pairs)), guarded, items)


def _unpaired_gaps(table: Table) -> Gaps:
    rows, levels, items = table.values.shape
    sample = summarise(table, table.values.reshape(rows, levels * items))
    level, reference = (all_pairs(levels).T[:, :, None] * items + np.arange(items)).reshape(2, -1)
    item = level % items
    low, high = (limit[item] for limit in table.limits())
    steps = np.diff(np.sort(table.values.reshape(rows * levels, items), axis=0), axis=0)
    tied = (steps == 0).sum(axis=0) >= TIED_SHARE * (steps >= 0).sum(axis=0)
    step = np.minimum(np.where(steps > 0, steps, np.inf).min(axis=0, initial=np.inf)[item], high - low)
    terms = GapTerm(sample.take(level), low, high), GapTerm(sample.take(reference).negated(), -high, -low)
    return Gaps(terms, step, tied[item] | (table.bounds is not None), items)
