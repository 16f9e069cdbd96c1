"""Gaps corrected by a sample of labels: the difference estimator of two-phase sampling.

Each labelled decision's error is added back to its reply, times the number of decisions that it stands for.
The mean is then unbiased for what people would find in every reply, however the grader errs in each group,
and the scatter between cases carries the uncertainty of the cases and of the labels together.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Floats
from likecases.statistics.gaps import Gaps, estimate_gaps
from likecases.statistics.settling import POWER, two_figures
from likecases.statistics.table import all_pairs, tabulate

ASSUMED_ERRORS = 0.02
"""The share of its decisions that a grader is taken to get wrong, until labels tell."""


@dataclass(frozen=True, eq=False)
class CorrectedGaps:
    """Each array has one entry for each pair of levels, in the order of `all_pairs`."""

    gaps: Gaps
    extremes: Gaps
    """Among twice the levels: each at the least that unknown labels allow, and then each at the most."""
    levels: int

    def bounds(self, alpha: float) -> tuple[Floats, Floats]:
        """The lower and the upper bound, each one-sided at `alpha`, with unknown labels at their worst."""
        upper = np.ones((2 * self.levels, 2 * self.levels))
        upper[*all_pairs(2 * self.levels).T] = np.nan_to_num(self.extremes.bounds(alpha)[1], nan=1)
        most_over_least = np.clip(upper[self.levels :, : self.levels], -1, 1)
        level, reference = all_pairs(self.levels).T
        return -most_over_least[reference, level], most_over_least[level, reference]

    def within(self, alpha: float) -> float:
        """The smallest margin that every gap is shown to lie within."""
        return float(np.abs(self.bounds(alpha)).max())


def corrected_gaps(corrected: Comparison, jump: float, least: Floats, most: Floats) -> CorrectedGaps:
    """The gaps between values that labels have corrected, with what their bounds need.

    `least` and `most` are the corrected values if every unknown label were a no, or a yes. `jump` is the most
    that one error, found by one more label, would move a case's value. The bounds allow for such a case, so a
    few labels that all agree with the grader prove little.
    """
    jump = max(jump, 1.0)
    both = replace(corrected, values=np.hstack([least, most]), bounds=(1 - jump, jump))
    extremes = estimate_gaps(tabulate(both))
    if corrected.paired:
        (term,) = extremes.terms
        limit = np.full_like(term.high, jump)
        extremes = replace(extremes, terms=(replace(term, low=-limit, high=limit),))
    return CorrectedGaps(estimate_gaps(tabulate(corrected)), extremes, least.shape[1])


def error_rate(corrections: Comparison, labels: int) -> float:
    """The rate of independent errors that would scatter a gap as far as these corrections do.

    It is lower than the grader's own where a case's variants share their errors. It leans towards the assumed
    rate while labels are few.
    """
    gaps = estimate_gaps(tabulate(corrections))
    variances = np.nan_to_num(sum(term.sample.second / term.sample.divisor for term in gaps.terms))
    seen = float(variances.mean() * labels / corrections.values.shape[1] / 2)
    return (seen * labels + 1) / (labels + 1 / ASSUMED_ERRORS)


def labels_to_pass(
    gap: float, within: float, margin: float, alpha: float, *, levels: int, decisions: int, errors: float
) -> int | None:
    """About how many labels would keep the corrected gaps inside the margin, four times in five.

    `gap` is the grader's widest, and `within` its bound. None if that already lies outside.
    """
    if within >= margin:
        return None
    labels = np.unique([two_figures(round(n)) for n in np.geomspace(levels, max(decisions, levels), 120)])
    unlabelled = levels * np.maximum(1 / labels - 1 / decisions, 0)
    spread = np.sqrt(2 * errors * unlabelled)
    luck = special.ndtri(1 - (1 - POWER) / (2 * math.comb(levels, 2)))
    reach = np.hypot(within - gap, special.ndtri(1 - alpha) * spread) + unlabelled
    enough = labels[gap + reach + luck * spread < margin]
    return int(enough.min(initial=decisions))
