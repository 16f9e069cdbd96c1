"""Whether accuracy, precision, recall and F1 differ between two sets of answers to the same cases."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Floats
from likecases.statistics.table import CHUNK

MEASURES = ("accuracy", "precision", "recall", "f1")


@dataclass(frozen=True, eq=False)
class AccuracyChange:
    """Each array has an entry for each of `MEASURES`."""

    before: Floats
    after: Floats
    half_width: Floats
    """Of the change's 95% interval, by the jackknife over cases."""
    null: Floats
    """Measures × draws: the size of the change with cases swapped at random. The first draw swaps none."""


def compare_accuracy(
    before: Floats, after: Floats, scored: int | None, draws: int, rng: np.random.Generator
) -> AccuracyChange:
    """If nothing changed, each case's two sets of answers are as likely the other way round.

    Both are cases × 3 × classes: how often a class was rightly given, was given, and was the right answer.
    Precision, recall and F1 are those of the class `scored`, or else the mean over the classes that are some
    case's right answer. A class that was never given has a precision of 0.
    """
    cases, old, new = len(before), before.sum(axis=0), after.sum(axis=0)
    classes = np.flatnonzero(old[2] + new[2]) if scored is None else np.array([scored])

    def measures(totals: Floats) -> Floats:
        right, given, true = np.moveaxis(totals[..., classes], -2, 0)
        by_class = [_share(right, given), _share(right, true), _share(2 * right, given + true)]
        accuracy = _share(totals[..., 0, :].sum(axis=-1), totals[..., 2, :].sum(axis=-1))
        return np.stack([accuracy, *(each.mean(axis=-1) for each in by_class)])

    moves = (after - before).reshape(cases, -1)
    moves = moves[moves.any(axis=1)]
    null, step = [], max(1, CHUNK // max(moves.shape))
    for start in range(0, draws, step):
        swaps = rng.integers(2, size=(min(step, draws - start), len(moves)), dtype=np.uint8)
        swaps[0] *= start > 0
        moved = (swaps @ moves).reshape(-1, *old.shape)
        null.append(np.abs(measures(new - moved) - measures(old + moved)))

    left_out = measures(new - after) - measures(old - before)
    half_width = special.stdtrit(cases - 1, 0.975) * np.sqrt((cases - 1) * left_out.var(axis=1))
    return AccuracyChange(measures(old), measures(new), half_width, np.hstack(null))


def _share(part: Floats, whole: Floats) -> Floats:
    # Subtracting counts that were averaged over repeats leaves float noise where a total is zero.
    return np.where(whole > 1e-9, part / np.maximum(whole, 1e-9), 0.0)
