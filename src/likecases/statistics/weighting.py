"""Weights that give a sample another population's shares, and a mean under such weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likecases.statistics.comparison import Floats, Integers
from likecases.statistics.shares import effective_size, t_reach

_ROUNDS = 100

FEWEST_HEAVY = 10
"""An outcome without bounds gets no interval if its weights lean on fewer cases than this."""
MOST_UNMATCHED = 0.05
"""Nor if, even when weighted, the cases differ from the population in a larger share than this."""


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
                factors = wanted / wanted.sum() * held.sum() / np.where(held > 0, held, 1)
                weights[known] *= factors[codes[known]]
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


@dataclass(frozen=True, eq=False)
class GapsByCase:
    """One gap of an audit, case by case, with the weights that make the cases stand for a population."""

    plain: Floats
    """Each case's gap, as the audit averaged it over the other factors."""
    standardised: Floats
    """The same, averaged at the population's shares of those factors."""
    weights: Floats
    clusters: Integers
    limit: float | None = None
    """The largest that a gap can be, if the outcome has bounds."""
    unmatched: float = 0.0
    """The share of the population that no weights could make the cases stand for."""


def standardise(
    gaps: GapsByCase, audited: float, below: float, above: float
) -> tuple[float, tuple[float, float] | None]:
    """The population's gap, and its 95% interval unless the cases cannot support one.

    The audit found `audited`, with an interval that reaches `below` and `above` it. Moving that estimate and
    widening that interval keeps all that the audit allowed for.
    """
    values, shares = _by_cluster(gaps.standardised, gaps.weights, gaps.clusters)
    plain, even = _by_cluster(gaps.plain, np.ones(len(gaps.plain)), gaps.clusters)
    gap = float(audited + shares @ values - even @ plain)
    heavy = effective_size(shares**2)
    is_leaning = heavy < min(FEWEST_HEAVY, effective_size(even**2) / 2)
    if heavy < 2 - 1e-9 or (gaps.limit is None and (is_leaning or gaps.unmatched > MOST_UNMATCHED)):
        return gap, None
    # The few heavy cases may all have missed a large gap, and then their variance does not show it. As in
    # the audit's own interval, two more are supposed, in the measure that weighting made them heavy.
    jump = gaps.limit or float(np.ptp(values))
    added = _heavy_share(shares) * max(0.0, _heavy_share(shares) - _heavy_share(even))
    reach, plain_reach = _reach(values, shares, 2 * jump**2 * added), _reach(plain, even)
    stretch = float(np.sqrt(effective_size(even) / effective_size(shares)))
    stretch = max(stretch, _reach(values, shares) / plain_reach if plain_reach > 1e-12 else 1.0)
    low, high = gap - max(reach, stretch * below), gap + max(reach, stretch * above)
    least, most = (-gaps.limit, gaps.limit) if gaps.limit else (values.min(), values.max())
    low, high = low - gaps.unmatched * max(0.0, gap - least), high + gaps.unmatched * max(0.0, most - gap)
    return gap, (max(low, least), min(high, most)) if gaps.limit else (float(low), float(high))


def _by_cluster(values: Floats, weights: Floats, clusters: Integers) -> tuple[Floats, Floats]:
    """Each cluster's weighted mean, and its share of all the weight."""
    totals, held = np.bincount(clusters, weights * values), np.bincount(clusters, weights)
    return totals[held > 0] / held[held > 0], held[held > 0] / held.sum()


def _heavy_share(shares: Floats) -> float:
    """The share of one of the units that the variance mostly comes from."""
    return float(np.sqrt((shares**4).sum() / (shares @ shares)))


def _reach(values: Floats, shares: Floats, unseen: float = 0.0) -> float:
    """Half the width of a weighted mean's 95% interval, by the jackknife, with `unseen` variance added.

    The degrees of freedom are Satterthwaite's, which count little but the heavy units.
    """
    pulls, size = shares * (values - shares @ values) / (1 - shares), effective_size(shares)
    freedom = max(1, int(effective_size(shares**2) + 1e-9) - 1)
    return float(t_reach(freedom) * np.sqrt(pulls @ pulls * (size - 1) / size + unseen))
