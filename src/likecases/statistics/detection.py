"""How well yes/no verdicts detect what labels mark, and whether one judge does so better than another."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Booleans, Floats, Integers
from likecases.statistics.shares import TAIL, Estimate, cluster_variance, clustered_share, t_reach
from likecases.statistics.sign_flips import flipped_sum_p


@dataclass(frozen=True)
class Detection:
    """A measure whose denominator is zero is None."""

    tp: int
    fp: int
    tn: int
    fn: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    balanced_accuracy: Estimate | None
    precision: Estimate | None
    f1: Estimate | None


def detection(flagged: Booleans, truth: Booleans, clusters: Integers) -> Detection:
    right, either = flagged == truth, flagged | truth
    sensitivity = clustered_share(right[truth], clusters[truth])
    specificity = clustered_share(right[~truth], clusters[~truth])
    # F1 rises with the share of agreements among records that either side marks, so takes its interval.
    overlap = clustered_share(right[either], clusters[either])
    return Detection(
        tp=int(np.sum(flagged & truth)),
        fp=int(np.sum(flagged & ~truth)),
        tn=int(np.sum(~either)),
        fn=int(np.sum(~flagged & truth)),
        sensitivity=sensitivity,
        specificity=specificity,
        balanced_accuracy=sensitivity
        and specificity
        and _mean_of(sensitivity, specificity, _correlation(right, truth, clusters)),
        precision=clustered_share(right[flagged], clusters[flagged]),
        f1=overlap and Estimate(*(2 * each / (1 + each) for each in vars(overlap).values())),
    )


def accuracy_gap(
    gains: Floats, truth: Booleans, clusters: Integers, draws: int, rng: np.random.Generator
) -> tuple[Estimate, float] | None:
    """One side's balanced accuracy less another's, with the two-sided p of flipping each cluster's sign.

    `gains` says how much more often the first side is right on each record. None unless both labels occur.
    """
    if truth.all() or not truth.any():
        return None
    terms = gains * _weights(truth)
    gap = float(terms.sum())
    # One more disagreement in each class, so that judges who happen to agree are not taken to be the same.
    variance = cluster_variance(_centred(gains, truth), clusters) + sum(
        (0.5 / side.sum()) ** 2 * _usual_size(clusters[side]) ** 2 for side in (truth, ~truth)
    )
    reach = math.sqrt(variance) * t_reach(min(len(np.unique(clusters[side])) for side in (truth, ~truth)) - 1)
    p = flipped_sum_p(terms / (np.abs(terms).max() or 1), clusters, draws, rng)
    return Estimate(gap, max(gap - reach, -1), min(gap + reach, 1)), p


def beats_chance(accuracy: Estimate, among: int, penalty: float = 0) -> bool:
    """Whether the best of `among` balanced accuracies, less a `penalty`, is shown to be above one half."""
    stretch = special.ndtri(TAIL / among) / special.ndtri(TAIL)
    return bool(accuracy.value - penalty - stretch * (accuracy.value - accuracy.low) > 0.5)


def _usual_size(clusters: Integers) -> float:
    return len(clusters) / len(np.unique(clusters))


def _weights(truth: Booleans) -> Floats:
    """Each record's weight in a balanced accuracy."""
    weights: Floats = np.where(truth, 0.5 / truth.sum(), 0.5 / (~truth).sum())
    return weights


def _centred(values: Floats, truth: Booleans) -> Floats:
    centred: Floats = (values - np.where(truth, values[truth].mean(), values[~truth].mean())) * _weights(
        truth
    )
    return centred


def _correlation(right: Booleans, truth: Booleans, clusters: Integers) -> float:
    """Between sensitivity and specificity, through clusters that hold both labels. Never negative."""
    errors = _centred(right.astype(np.float64), truth)
    unit = np.unique(clusters, return_inverse=True)[1]
    one, other = (np.bincount(unit, weights=errors * side) for side in (truth, ~truth))
    scale = float(np.linalg.norm(one) * np.linalg.norm(other))
    return max(0.0, float(one @ other) / scale) if scale else 0.0


def _mean_of(one: Estimate, other: Estimate, correlation: float) -> Estimate:
    """By the method of variance estimates recovery, which keeps the skew of each interval."""

    def reach(first: float, second: float) -> float:
        return math.sqrt(first**2 + second**2 + 2 * correlation * first * second) / 2

    mean = (one.value + other.value) / 2
    return Estimate(
        mean,
        mean - reach(one.value - one.low, other.value - other.low),
        mean + reach(one.high - one.value, other.high - other.value),
    )
