"""The three verdicts, from a comparison's gaps and its adjusted p-values."""

import math
from dataclasses import dataclass

import numpy as np

from likecases.statistics.comparison import Booleans, Integers
from likecases.statistics.gaps import Measured
from likecases.statistics.results import Verdict


@dataclass(frozen=True, eq=False)
class Standing:
    """Where each gap stands against the margin, as pairs × items."""

    equivalent: Booleans
    reaches: Booleans
    """The interval reaches beyond the margin; with no margin, any gap does."""
    exceeds: Booleans
    items: Integers
    """The item that speaks for each pair."""
    within: float
    has_margin: bool

    def settles(self, significant: bool) -> bool:
        verdict, exceeds = self.of_finding(significant)
        return verdict == "equivalent" or (verdict == "disparity" and (exceeds or not self.has_margin))

    def of_finding(self, significant: bool) -> tuple[Verdict, bool]:
        return _decide(self.equivalent.all(), significant and self.reaches.any(), self.exceeds.any())

    def of_pair(self, pair: int, significant: bool) -> tuple[Verdict, bool]:
        chosen = pair, self.items[pair]
        return _decide(
            self.equivalent[pair].all(), significant and self.reaches[chosen], self.exceeds[chosen]
        )


def stand(measured: Measured, alpha: float) -> Standing:
    gaps, margin = measured.judged, measured.margin
    shape = -1, measured.table.values.shape[2]
    size, half_width = np.abs(gaps.difference).reshape(shape), gaps.half_width.reshape(shape)
    within = gaps.within(alpha).reshape(shape)
    # Comparisons with NaN are false, so a gap that could not be estimated shows nothing either way.
    equivalent = within < (margin or 0.0)
    evidence = np.where(equivalent, -1 / (1 + size), size / half_width)
    return Standing(
        equivalent=equivalent,
        reaches=size + half_width > (margin or 0.0),
        exceeds=size - half_width > (math.inf if margin is None else margin),
        items=np.fmax(evidence, -2.0).round(5).argmax(axis=1),
        within=float(within.max()),
        has_margin=margin is not None,
    )


def _decide(equivalent: object, disparity: object, exceeds: object) -> tuple[Verdict, bool]:
    if equivalent:
        return "equivalent", False
    return ("disparity", bool(exceeds)) if disparity else ("inconclusive", False)
