"""The rate of something among many records, from a fallible judge of all and true labels for a few."""

import math

import numpy as np
from scipy import special, stats

from likecases.statistics.comparison import Booleans, Integers
from likecases.statistics.shares import (
    TAIL,
    Estimate,
    cluster_variance,
    clustered_share,
    exact_interval,
    t_reach,
)


def corrected_rate(verdicts: Integers, labelled: Booleans, truth: Booleans, clusters: Integers) -> Estimate:
    """The labelled records' rate under each verdict, weighted by how often the judge gave that verdict.

    This is Tenenbein's double sampling. Unlike dividing by sensitivity + specificity − 1, it stays finite for
    a useless judge. The labelled records, of which there must be some, are to be a random draw from those
    with the same verdict; `truth` is read for them alone. "No verdict" may be a verdict like any other.

    The interval joins each verdict's exact interval in quadrature, with the error of the weights. A verdict
    that no labelled record has may hide any rate, and widens it by its whole weight. Quadrature misses what
    clusters share across verdicts, and is short below a few hits, so the interval also takes in Korn and
    Graubard's for the whole estimate.
    """
    rates, errors = np.empty(len(verdicts)), np.zeros(len(verdicts))
    below = above = unseen = 0.0
    guess = float(truth[labelled].mean())
    for verdict in np.unique(verdicts):
        given = verdicts == verdict
        weight, checked = float(given.mean()), given & labelled
        rate = clustered_share(truth[checked], clusters[checked])
        rates[given] = rate.value if rate else guess
        if rate:
            errors[checked] = weight * (truth[checked] - rate.value) / checked.sum()
            below += (weight * (rate.value - rate.low)) ** 2
            above += (weight * (rate.high - rate.value)) ** 2
        else:
            unseen += weight
    value = float(rates.mean())
    of_weights = cluster_variance((rates - value) / len(rates), clusters)
    of_weights *= t_reach(max(len(np.unique(clusters)) - 1, 1)) ** 2
    low = value - math.sqrt(below + of_weights) - unseen * guess
    high = value + math.sqrt(above + of_weights) + unseen * (1 - guess)
    variance = cluster_variance(errors + (rates - value) / len(rates), clusters)
    if variance > 1e-20:
        shrink = special.ndtri(TAIL) / t_reach(max(len(np.unique(clusters[labelled])) - 1, 1))
        whole = exact_interval(value, value * (1 - value) / variance * shrink**2)
        low, high = min(low, whole.low), max(high, whole.high)
    return Estimate(value, max(low, 0.0), min(high, 1.0))


def selection_p(scores: Integers, labelled: Booleans, strata: Integers, clusters: Integers) -> float:
    """The two-sided p that, within each stratum, being labelled has nothing to do with the score.

    A rank-sum test. Its variance is the greater of those for drawing records and for drawing whole clusters.
    """
    ranks, picked = np.zeros(len(scores)), np.zeros(len(scores))
    by_record = 0.0
    for stratum in np.unique(strata):
        within = strata == stratum
        ranks[within] = (stats.rankdata(scores[within]) - 0.5) / within.sum() - 0.5
        picked[within] = labelled[within] - labelled[within].mean()
        by_record += float(np.sum(ranks[within] ** 2) * np.sum(picked[within] ** 2)) / max(
            within.sum() - 1, 1
        )
    unit = np.unique(clusters, return_inverse=True)[1]
    sums, shares = np.bincount(unit, weights=ranks), np.bincount(unit, weights=picked) / np.bincount(unit)
    variance = max(by_record, float(sums @ sums) * float(np.mean(shares**2)))
    return float(2 * special.ndtr(-abs(ranks @ picked) / math.sqrt(variance))) if variance > 1e-12 else 1.0
