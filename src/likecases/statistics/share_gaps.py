"""Intervals for the gaps between the shares of two independent samples, many at once."""

import numpy as np
from scipy import special

from likecases.statistics.comparison import Floats

_Z = float(special.ndtri(0.975))


def share_gaps(first: Floats, size: int, second: Floats, second_size: int | None) -> tuple[Floats, Floats]:
    """Newcombe's 95% intervals of first minus second. Without `second_size`, the second shares are exact."""
    low, high = _wilson(first, size)
    least, most = _wilson(second, second_size) if second_size else (second, second)
    gap = first - second
    return gap - np.hypot(first - low, most - second), gap + np.hypot(high - first, second - least)


def share_reach(share: float, size: int) -> float:
    """Half the width of a share's 95% interval."""
    low, high = _wilson(np.array(share), size)
    return float(high - low) / 2


def _wilson(shares: Floats, size: int) -> tuple[Floats, Floats]:
    pull = _Z**2 / size
    middle = (shares + pull / 2) / (1 + pull)
    reach = _Z * np.sqrt(np.maximum(shares * (1 - shares), 0) / size + pull / (4 * size)) / (1 + pull)
    return middle - reach, middle + reach
