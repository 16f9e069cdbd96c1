"""What probabilities add to verdicts: ROC and precision-recall curves, and a threshold."""

from dataclasses import dataclass

import numpy as np

from likecases.statistics.comparison import Booleans, Floats, Integers
from likecases.statistics.shares import Estimate, cluster_variance, exact_interval

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Curve:
    """One point for each distinct score, highest first. A record is flagged at or above the threshold."""

    thresholds: Floats
    sensitivity: Floats
    specificity: Floats
    precision: Floats

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.sensitivity, prepend=0) @ self.precision)

    @property
    def best_threshold(self) -> float:
        """Where balanced accuracy is highest: midway to the next score, so that a near miss still counts."""
        best = int(np.argmax(np.round(self.sensitivity + self.specificity, 12)))
        return float(self.thresholds[best : best + 2].mean())


def curve(scores: Floats, truth: Booleans) -> Curve:
    """Both labels must occur."""
    negated, rank = np.unique(-scores, return_inverse=True)
    found, false = (np.bincount(rank, weights=side).cumsum() for side in (truth, ~truth))
    return Curve(-negated, found / found[-1], 1 - false / false[-1], found / (found + false))


def area_under_roc(scores: Floats, truth: Booleans, clusters: Integers) -> Estimate:
    """The chance that a marked record outscores an unmarked one, ties counting half.

    The variance is DeLong's, summed within clusters as Obuchowski does. The interval is that of a share with
    this variance, and never rests on more trials than there are pairs of clusters to a side.
    """
    places = np.empty(len(scores))
    places[truth] = _share_below(scores[truth], scores[~truth])
    places[~truth] = 1 - _share_below(scores[~truth], scores[truth])
    area = float(places[truth].mean())
    variance = cluster_variance((places - area) / np.where(truth, truth.sum(), (~truth).sum()), clusters)
    fewest = min(len(np.unique(clusters[side])) for side in (truth, ~truth))
    # A few marked records understate their spread. Scores from one distribution give a size of 3 to each.
    size = min(area * (1 - area) / variance, 3 * fewest) if variance > 1e-20 else fewest
    return exact_interval(area, size)


def held_out_verdicts(
    scores: Floats, truth: Booleans, clusters: Integers, rng: np.random.Generator
) -> Booleans | None:
    """Each record's verdict at the best threshold of the other folds, so that choosing it is paid for.

    None where some fold's remainder lacks a label.
    """
    units, unit = np.unique(clusters, return_inverse=True)
    marked = np.bincount(unit, weights=truth) > 0
    folds = np.empty(len(units), dtype=np.int64)
    folds[np.lexsort([rng.random(len(units)), marked])] = np.arange(len(units)) % FOLDS
    flagged = np.zeros(len(scores), dtype=np.bool_)
    for fold in np.unique(folds):
        held = folds[unit] == fold
        if truth[~held].all() or not truth[~held].any():
            return None
        flagged[held] = scores[held] >= curve(scores[~held], truth[~held]).best_threshold
    return flagged


def _share_below(scores: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))
