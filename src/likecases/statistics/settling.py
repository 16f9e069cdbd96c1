"""How many cases would settle an inconclusive finding."""

import math

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Method
from likecases.statistics.gaps import Gaps, measure
from likecases.statistics.sign_flips import fewest_cases

POWER = 0.8
MOST_CASES = 1_000_000


def cases_to_settle(comparison: Comparison, method: Method, *, findings: int = 1) -> int | None:
    """The cases, in all, at which the gaps seen so far would probably get a verdict, to two figures.

    Gaps inside the margin are settled by showing equivalence, and any other by the adjusted test in a family
    of `findings`. None where no number would do: a gap on the margin, or neither a gap nor a margin.
    """
    measured = measure(comparison)
    gaps, margin = measured.judged, measured.margin or 0.0
    cases = len(np.unique(measured.table.cases[~np.isnan(measured.table.values).all(axis=(1, 2))]))

    def settled(total: int) -> bool:
        return _is_settled(gaps.grown(np.array(total / cases)), margin, method.alpha, findings)

    if cases < 2 or not settled(MOST_CASES):
        return None
    low, high = max(cases, fewest_cases(method.alpha / findings) - 1), MOST_CASES
    while high > max(low + 1, low * 1.005):
        middle = max(low + 1, math.isqrt(low * high))
        low, high = (low, middle) if settled(middle) else (middle, high)
    return two_figures(high)


def two_figures(count: int) -> int:
    """A count rounded up to two significant figures."""
    figure = int(10 ** max(0, len(str(count)) - 2))
    return -(-count // figure) * figure


def _is_settled(gaps: Gaps, margin: float, alpha: float, findings: int) -> bool:
    size, allowance = np.abs(gaps.difference), special.ndtri(POWER) * gaps.error
    if (gaps.within(alpha) + allowance < margin).all():
        return True
    critical = special.stdtrit(gaps.freedom, 1 - alpha / (2 * findings * len(size)))
    return bool(((size > margin) & (size > critical * gaps.error + allowance)).any())
