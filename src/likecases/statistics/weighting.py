"""Weights that give a sample another population's shares, and a mean under such weights."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from likecases.statistics.comparison import Floats, Integers

_ROUNDS = 100


def rake(margins: Sequence[tuple[Integers, Floats]], size: int, most: float = np.inf) -> Floats:
    """Deming and Stephan's proportional fitting. The weights average 1, and are capped at `most`.

    A margin is each unit's level, or -1 for none, and the share that each level should have. Levels that
    no unit has are left out of the target, and units without a level keep their weight.
    """
    weights: Floats = np.ones(size)
    for _ in range(_ROUNDS):
        before = weights.copy()
        for codes, shares in margins:
            known = codes >= 0
            held = np.bincount(codes[known], weights[known], len(shares))
            wanted = np.where(held > 0, shares, 0.0)
            if wanted.any():
                weights[known] *= (wanted / wanted.sum() * held.sum() / np.where(held > 0, held, 1))[
                    codes[known]
                ]
        weights = _capped(weights, most)
        if np.allclose(weights, before, rtol=0, atol=1e-9):
            break
    return weights


def _capped(weights: Floats, most: float) -> Floats:
    """What is cut from the heaviest is shared among all, until none is over."""
    for _ in range(_ROUNDS):
        if weights.max() <= most * (1 + 1e-6):
            break
        weights = np.minimum(weights, most)
        weights /= weights.mean()
    return weights


def effective_size(weights: Floats) -> float:
    """Kish's: how many equally weighted units would be worth as much."""
    return float(weights.sum() ** 2 / (weights @ weights))


def weighted_mean(values: Floats, weights: Floats) -> tuple[float, float | None]:
    """The mean, and half the width of its 95% interval by the jackknife, with the weights taken as fixed."""
    shares = weights / weights.sum()
    mean, size = float(shares @ values), effective_size(weights)
    if size < 2 - 1e-9:
        return mean, None
    pulls = shares * (values - mean) / (1 - shares)
    return mean, float(special.stdtrit(size - 1, 0.975) * np.sqrt(pulls @ pulls * (size - 1) / size))
