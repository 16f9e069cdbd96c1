"""Gaps that a margin on the difference of means lets through: ratios of rare events, and of mean costs."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from likecases.statistics.comparison import Booleans, Comparison, Floats
from likecases.statistics.gaps import estimate_gaps
from likecases.statistics.results import Ratio, finite
from likecases.statistics.samples import summarise
from likecases.statistics.table import Table, all_pairs, tabulate

RARE_RATIO = 2
"""A rare event must be shown to be less than this many times as common in one group as in another."""

_NEGLIGIBLE = 0.1
"""As a share of the margin, a rate too small for its ratio to matter."""


@dataclass(frozen=True)
class RareRatio:
    """The pair and item whose rare event is most unequal. `level` is the group in which it is commoner."""

    level: int
    reference: int
    item: int
    is_complement: bool
    """What is rare is that the outcome does not happen."""
    rate: float
    reference_rate: float
    ratio: Ratio | None
    """None if the reference never has the event."""


def rare_ratios(comparison: Comparison, alpha: float) -> tuple[Booleans, RareRatio | None]:
    """For each pair, whether an event rarer than the margin may be twice as common in one of the two.

    One of many items must also be shown to differ, since some rare item of a long list always looks unequal.
    """
    table, margin = tabulate(comparison), comparison.margin or 0.0
    pairs, gaps = all_pairs(table.values.shape[1]), estimate_gaps(table)
    means = _means(table)[pairs]
    is_complement = means.mean(axis=1) > 0.5
    rates = np.where(is_complement[:, None], 1 - means, means)
    low, high = rates.min(axis=1), rates.max(axis=1)
    unguarded = replace(gaps, guarded=np.zeros_like(gaps.guarded)).within(alpha).reshape(low.shape)
    doubtful = (low < margin) & (high >= _NEGLIGIBLE * margin) & (unguarded >= (RARE_RATIO - 1) * low)
    if comparison.values.ndim == 3:
        doubtful &= (np.abs(gaps.difference) > gaps.half_width).reshape(low.shape)
    if not doubtful.any():
        return doubtful.any(axis=1), None
    pair, item = map(int, np.unravel_index(np.where(doubtful, high - low, -1).argmax(), low.shape))
    level, reference = pairs[pair][np.argsort(-rates[pair, :, item], kind="stable")].tolist()
    events = table.values[:, [level, reference], item]
    ratio = _ratio_of_means(table, 1 - events if is_complement[pair, item] else events)
    found = bool(is_complement[pair, item]), float(high[pair, item]), float(low[pair, item]), ratio
    return doubtful.any(axis=1), RareRatio(level, reference, item, *found)


def mean_ratios_within(comparison: Comparison, alpha: float) -> Booleans:
    """For each pair, whether the ratio of the arithmetic means is shown to lie within a relative margin."""
    table = tabulate(comparison)
    gaps = estimate_gaps(table)
    # Jumps that were not seen are already allowed for, on the scale of logarithms.
    within = replace(gaps, guarded=np.zeros_like(gaps.guarded)).within(alpha)
    lesser = _means(table)[all_pairs(table.values.shape[1]), 0].min(axis=1)
    shown: Booleans = within <= (comparison.margin or 0.0) * lesser
    return shown


def _means(table: Table) -> Floats:
    """Levels × items."""
    rows, levels, items = table.values.shape
    return summarise(table, table.values.reshape(rows, levels * items), steps=False).mean.reshape(
        levels, items
    )


def _ratio_of_means(table: Table, columns: Floats) -> Ratio | None:
    """The ratio of two columns' means, with the delta method's interval for its logarithm."""
    means = summarise(table, columns, steps=False).mean
    if not means[1] > 0:
        return None
    scaled = columns / means
    sample = summarise(table, scaled[:, :1] - scaled[:, 1:] if table.paired else scaled, steps=False)
    reach = special.stdtrit(sample.freedom.min(), 0.975) * math.sqrt((sample.second / sample.divisor).sum())
    ratio = float(means[0] / means[1])
    return Ratio(ratio, finite(ratio * np.exp(-reach)), finite(ratio * np.exp(reach)))
