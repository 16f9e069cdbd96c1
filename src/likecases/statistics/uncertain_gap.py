"""What an uncertain gap implies: how likely it is to lie beyond a margin, and what would settle its cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.settling import POWER

_Z = float(special.ndtri(0.975))
_GROWTHS = np.geomspace(1, 10_000, 500)


@dataclass(frozen=True)
class UncertainGap:
    """A gap as an audit saw it. The true one is taken to be normal about it, as a flat prior gives."""

    estimate: float
    reach: float
    """Half the width of its 95% interval."""
    cautious_reach: float
    """That of the one-sided bound behind `equivalent`, which allows for large gaps too rare to be seen."""

    def chances_beyond(self, margin: float, alpha: float) -> tuple[float, float]:
        """The chance that the true gap is beyond the margin, by each reach. The bound is at `alpha`."""

        def chance(error: float) -> float:
            if error <= 0:
                return float(abs(self.estimate) > margin)
            return float(special.ndtr((np.array([self.estimate, -self.estimate]) - margin) / error).sum())

        return chance(self.reach / _Z), chance(self.cautious_reach / special.ndtri(1 - alpha))


def growth_to_settle(gaps: Sequence[UncertainGap], prices: Sequence[float], limit: float) -> float | None:
    """How many times as many cases would probably show the gaps' total price to lie on one side of `limit`.

    A gap whose interval holds zero is taken to be nothing, unless that would need no more cases. Any other is
    taken to stay as seen. None if no more are needed, or no number would do.
    """
    size, reach, cautious = np.array([(abs(e.estimate), e.reach, e.cautious_reach) for e in gaps]).T
    for total in (np.dot(prices, size * (size > reach)), np.dot(prices, size)):
        # Chance can take a gap of nothing too far in either direction.
        spread = np.dot(prices, reach) * (1 + special.ndtri(POWER if total else (1 + POWER) / 2) / _Z)
        unseen = np.dot(prices, np.maximum(cautious - reach, 0)) * (total < limit)
        # An interval narrows with the root of the cases, and the allowance for the unseen with the cases.
        enough = _GROWTHS[spread / np.sqrt(_GROWTHS) + unseen / _GROWTHS < abs(total - limit)]
        if 0 < enough.size < _GROWTHS.size:
            return float(enough[0])
    return None
