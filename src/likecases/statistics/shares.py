"""A share with its 95% interval, where observations come in clusters."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Booleans, Floats, Integers

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def clustered_share(hits: Booleans, clusters: Integers) -> Estimate | None:
    """Clopper and Pearson's interval at the effective sample size, after Korn and Graubard.

    With one observation to a cluster it is the exact binomial interval. None if there are no observations.
    """
    count = len(hits)
    if not count:
        return None
    share = float(hits.mean())
    sizes = np.unique(clusters, return_counts=True)[1]
    # What the observations are worth if those of a cluster always agree, which is assumed until some differ.
    least = effective_size(sizes.astype(np.float64))
    if len(sizes) < 2 or share in (0, 1):
        return exact_interval(share, least)
    variance = cluster_variance((hits - share) / count, clusters)
    size = min(count, share * (1 - share) / variance) if variance > 0 else count
    return exact_interval(share, max(least, size * (t_reach(count - 1) / t_reach(len(sizes) - 1)) ** 2))


def exact_interval(share: float, size: float) -> Estimate:
    """Clopper and Pearson's interval, for a sample whose size need not be whole."""
    hits, misses = share * size, (1 - share) * size
    low = special.betaincinv(hits, misses + 1, TAIL) if share > 0 else 0
    high = special.betaincinv(hits + 1, misses, 1 - TAIL) if share < 1 else 1
    return Estimate(share, float(low), float(high))


def cluster_variance(influences: Floats, clusters: Integers) -> float:
    """The variance of an estimate whose error is the sum of these terms, which add up to zero."""
    totals = totals_by_cluster(influences, clusters)
    return float(totals @ totals) * len(totals) / max(len(totals) - 1, 1)


def t_reach(freedom: int) -> float:
    """How many standard errors a 95% interval reaches each way."""
    return float(special.stdtrit(freedom, 1 - TAIL)) if freedom > 0 else math.inf


def effective_size(weights: Floats) -> float:
    """Kish's effective sample size: how many equally weighted units would be worth as much."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def totals_by_cluster(values: Floats, clusters: Integers) -> Floats:
    """The sum of each cluster's values, in the order of the clusters' codes."""
    return np.bincount(np.unique(clusters, return_inverse=True)[1], values).astype(np.float64)
