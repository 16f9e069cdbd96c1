"""Whether one factor's gap depends on the level of another."""

from dataclasses import replace

import numpy as np

from likecases.statistics.comparison import Comparison, Floats, Method
from likecases.statistics.sign_flips import choose_flips, score, tail_share
from likecases.statistics.table import NOISE, tabulate


def interaction_p(
    crossed: Comparison, shape: tuple[int, ...], method: Method, rng: np.random.Generator
) -> float | None:
    """The unadjusted p of "the factors' effects add" (for a ratio, multiply). None if unpaired.

    The levels of `crossed` are every combination of factors with `shape` levels, the last varying fastest.
    Each case's own additive fit is removed from the cells that it has, and the residuals' signs are flipped.
    """
    if not crossed.paired:
        return None
    table = tabulate(crossed)
    table = (table.logarithms() if crossed.ratio else None) or table
    residuals = _residuals(table.centred(), ~np.isnan(table.values[:, :, 0]) * 1.0, shape)
    scores = score(replace(table, values=residuals), residuals)
    sums = choose_flips([scores], method.draws, rng).sums(scores.units, scores.values)
    return tail_share(np.concatenate([np.linalg.norm(chunk, axis=0) for chunk in sums]))


def _residuals(centred: Floats, present: Floats, shape: tuple[int, ...]) -> Floats:
    codes = np.indices(shape).reshape(len(shape), -1)
    additive = np.hstack([np.eye(levels)[code] for levels, code in zip(shape, codes, strict=True)])
    patterns, pattern_of_row = np.unique(present, axis=0, return_inverse=True)
    residuals = np.zeros_like(centred)
    for index, pattern in enumerate(patterns):
        design, rows = additive * pattern[:, None], pattern_of_row == index
        residuals[rows] = centred[rows] - design @ np.linalg.pinv(design, rtol=1e-9) @ centred[rows]
    return np.where(np.abs(residuals) > NOISE, residuals, 0.0)
