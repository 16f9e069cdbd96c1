"""The gap between two shares that pool counts over rows, where a cluster's rows are not independent."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Floats, Integers
from likecases.statistics.shares import totals_by_cluster
from likecases.statistics.table import NOISE


@dataclass(frozen=True, eq=False)
class PooledGap:
    """Gaps from the same rows can be subtracted, since each keeps what every cluster adds to its error."""

    gap: float
    influence: Floats

    def __sub__(self, other: "PooledGap") -> "PooledGap":
        return PooledGap(self.gap - other.gap, self.influence - other.influence)

    def is_above_zero(self, alpha: float) -> bool:
        """Whether a one-sided t test shows the gap, with the error of the linearised ratios."""
        clusters = len(self.influence)
        if clusters < 2:
            return False
        error = np.sqrt(self.influence @ self.influence * clusters / (clusters - 1))
        return bool(self.gap > special.stdtrit(clusters - 1, 1 - alpha) * error + NOISE)


def pooled_gap(hits: Floats, totals: Floats, is_first: Integers, cluster: Integers) -> PooledGap | None:
    """The share among the first rows minus that among the rest. None if either has nothing to count."""
    gap, influence = 0.0, np.zeros(len(hits))
    for side, sign in ((is_first > 0, 1), (is_first == 0, -1)):
        if not (total := totals[side].sum()):
            return None
        share = hits[side].sum() / total
        gap += sign * share
        influence[side] = sign * (hits[side] - share * totals[side]) / total
    return PooledGap(float(gap), totals_by_cluster(influence, cluster))
