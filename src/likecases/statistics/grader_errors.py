"""A grader's sensitivity and specificity, from labels sampled apart among its yeses and its noes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from likecases.statistics.comparison import Booleans, Floats, Integers
from likecases.statistics.shares import TAIL, Estimate, effective_size, totals_by_cluster

_DRAWS = 4000


@dataclass(frozen=True, eq=False)
class Fiducial:
    """A share, with the sorted draws whose quantiles bound it from below and from above."""

    value: float
    lows: Floats
    highs: Floats

    @property
    def estimate(self) -> Estimate | None:
        if math.isnan(self.value):
            return None
        low, high = float(np.quantile(self.lows, TAIL)), float(np.quantile(self.highs, 1 - TAIL))
        return Estimate(self.value, min(low, self.value), max(high, self.value))


@dataclass(frozen=True, eq=False)
class GraderErrors:
    sensitivity: Fiducial
    specificity: Fiducial
    most_missed: float
    """The upper bound of the misses, as a share of all decisions."""
    most_invented: float
    """The same of the false yeses."""


def grader_errors(
    yeses: float,
    decided: Booleans,
    right: Booleans,
    weights: Floats,
    sets: Integers,
    rng: np.random.Generator,
) -> GraderErrors:
    """Estimate a grader's sensitivity and specificity.

    `yeses` is the share of yeses in all its decisions. The arrays are of the labelled ones, which tell how
    often a yes is right, and how often a no is. Each is drawn as in Clopper and Pearson's interval, and
    Bayes' rule turns the draws around. Labels of one of `sets` were sampled together.
    """
    yes, no = (_share_right(right[each], weights[each], sets[each], rng) for each in (decided, ~decided))
    return GraderErrors(
        sensitivity=_found(yes, yeses, no),
        specificity=_found(no, 1 - yeses, yes),
        most_missed=(1 - yeses) * (1 - float(np.quantile(no.lows, TAIL))),
        most_invented=yeses * (1 - float(np.quantile(yes.lows, TAIL))),
    )


def unequal_errors_p(groups: Sequence[GraderErrors]) -> float:
    """The p of equal sensitivity and specificity in all groups, adjusted by Bonferroni's inequality."""
    tails = [
        # The chance that a draw from below for one group is no higher than one from above for the other.
        np.searchsorted(one.lows, other.highs, side="right").mean() / _DRAWS
        for shares in ([each.sensitivity for each in groups], [each.specificity for each in groups])
        for one, other in permutations(shares, 2)
    ]
    return min(1.0, float(min(tails, default=1.0)) * len(tails)) if tails else 1.0


def _share_right(right: Booleans, weights: Floats, sets: Integers, rng: np.random.Generator) -> Fiducial:
    """How often these decisions are right. The sample's size is Kish's, as if a set's labels agreed.

    The draws are not sorted.
    """
    if not len(right):
        return Fiducial(math.nan, np.zeros(_DRAWS), np.ones(_DRAWS))
    size = effective_size(totals_by_cluster(weights, sets))
    share = float(np.average(right, weights=weights))
    hits, misses = size * share, size * (1 - share)
    lows = rng.beta(hits, misses + 1, _DRAWS) if right.any() else np.zeros(_DRAWS)
    highs = np.ones(_DRAWS) if right.all() else rng.beta(hits + 1, misses, _DRAWS)
    return Fiducial(share, lows, highs)


def _found(own: Fiducial, share: float, other: Fiducial) -> Fiducial:
    """Of the replies that deserve a decision, those that got it. `share` of all replies did get it."""

    def ratio(right: Floats, others_right: Floats, if_none: float) -> Floats:
        found = share * right if share else np.zeros_like(right)
        total = found + ((1 - share) * (1 - others_right) if share < 1 else 0)
        return np.sort(np.divide(found, total, out=np.full_like(found, if_none), where=total > 0))

    value = float(ratio(np.array([own.value]), np.array([other.value]), math.nan)[0])
    return Fiducial(value, ratio(own.lows, other.lows, 0.0), ratio(own.highs, other.highs, 1.0))
