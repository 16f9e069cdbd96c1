"""What comes out of a family of comparisons. Levels and items are positions; no number is NaN or infinite."""

import math
from dataclasses import dataclass
from typing import Literal, SupportsFloat

Verdict = Literal["equivalent", "disparity", "inconclusive"]


@dataclass(frozen=True)
class Ratio:
    """The geometric mean of level over reference, with its unadjusted 95% interval."""

    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Gap:
    """Level minus reference in the outcome's unit, with its unadjusted 95% interval."""

    level: int
    reference: int
    item: int | None
    """Of categories or sets, the item that says most against equivalence; the numbers are that item's."""
    cases: int
    difference: float | None
    """None where no case has both answers."""
    low: float | None
    """None with fewer than two cases or clusters."""
    high: float | None
    ratio: Ratio | None


@dataclass(frozen=True)
class Contrast(Gap):
    p: float
    p_adjusted: float
    """Over the finding's contrasts, and never below the finding's own adjusted p."""
    verdict: Verdict
    exceeds_margin: bool
    """A disparity whose whole interval lies beyond the margin; any other only may exceed it."""


@dataclass(frozen=True)
class Result:
    """The numbers and the verdict of one finding."""

    cases: int
    """Those that could be compared."""
    p: float
    p_adjusted: float
    significant: bool
    """The adjusted test rejects. With a verdict other than `disparity`, the gap is real but small."""
    verdict: Verdict
    exceeds_margin: bool
    contrasts: tuple[Contrast, ...]
    widest: Gap | None
    """The largest gap between any two levels, which need not be among the contrasts."""
    within: float | None
    """The smallest margin at which the finding would be `equivalent`, on the margin's own scale."""
    settled: bool
    """More cases are not needed. A disparity that only may exceed the margin could yet prove `equivalent`."""
    exact: bool
    """Every pattern of signs was enumerated, so the seed played no part."""


def finite(number: SupportsFloat) -> float | None:
    value = float(number)
    return value if math.isfinite(value) else None
