"""In which kind of case does a gap lie? Every kind is tried, and the trying is allowed for.

Two null hypotheses must both fall, each by Westfall and Young's max-T over the kinds and contrasts. Flipping
signs tests that no kind has a gap, however much noisier some cases are than others. Permuting the cases tests
that the gap is the same in every kind, however large it is.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from likecases.statistics.comparison import Floats
from likecases.statistics.multiplicity import single_step_max_t
from likecases.statistics.sign_flips import TIE
from likecases.statistics.table import CHUNK, NOISE

FEWEST = 6
"""Cases in a kind, and outside it. Fewer signs could not be unlikely enough."""
_HEADROOM = 50
"""How many draws would match a result that lies just at alpha."""


@dataclass(frozen=True)
class Subgroup:
    kind: int
    contrast: int
    p: float
    """Adjusted over every kind and contrast."""


def find_subgroup(
    gaps: Floats, kinds: sparse.csr_array, margin: float, alpha: float, rng: np.random.Generator
) -> Subgroup | None:
    """The kind whose gap stands out most, if it is over the margin and shown to be real and not general.

    `gaps` is independent units × contrasts, NaN where there is none. `kinds` is kinds × units, of 0 and 1,
    and was made without sight of the gaps.
    """
    present = ~np.isnan(gaps)
    values, count = np.where(present, gaps, 0.0), present.sum(axis=0)
    centred = np.where(present, values - values.sum(axis=0) / np.maximum(count, 1), 0.0)
    deviation = np.maximum(np.sqrt((centred**2).sum(axis=0) / np.maximum(count - 1, 1)), NOISE)
    # Any scale that the signs leave alone is valid. A kind's own squares grow with its gap, and count less.
    squares = 0.25 * values**2 + 0.75 * present * (values**2).sum(axis=0) / np.maximum(count, 1)
    norms = np.maximum(np.sqrt(kinds @ squares), NOISE)

    def sums(draws: Floats) -> Floats:
        """From units × draws × contrasts to kinds × draws × contrasts."""
        totals: Floats = kinds @ draws.reshape(len(draws), -1)
        return totals.reshape(-1, *draws.shape[1:])

    def from_zero(signs: Floats) -> Floats:
        scores: Floats = sums(signs[:, :, None] * values[:, None]) / norms[:, None]
        return scores

    def from_the_rest(orders: np.ndarray) -> Floats:
        inside = sums(present[orders] * 1.0) if not present.all() else kinds.sum(axis=1)[:, None, None]
        scale = np.sqrt(np.maximum(inside * (1 - inside / np.maximum(count, 1)), NOISE))
        is_large_enough = (inside >= FEWEST) & (count - inside >= FEWEST)
        scores: Floats = sums(centred[orders]) / deviation / scale * is_large_enough
        return scores

    units = np.arange(len(gaps))
    real, apart = from_zero(np.ones((len(gaps), 1)))[:, 0], from_the_rest(units[:, None])[:, 0]
    size = np.abs(kinds @ values) / np.maximum(kinds @ present.astype(float), 1)
    # Below 2, neither score could be unlikely even if it were the only one.
    eligible = (real * apart > 0) & (size > margin + NOISE) & (np.minimum(abs(real), abs(apart)) > 2)
    if not eligible.any():
        return None
    step = max(1, CHUNK // (max(kinds.shape) * gaps.shape[1]))
    p = np.ones(real.shape)
    p[eligible] = np.maximum(
        _max_t(
            abs(real[eligible]), lambda n: from_zero(rng.choice([-1.0, 1.0], (len(gaps), n))), alpha, step
        ),
        _max_t(
            abs(apart[eligible]),
            lambda n: from_the_rest(rng.permuted(np.tile(units, (n, 1)), axis=1).T),
            alpha,
            step,
        ),
    )
    if p.min() > alpha:
        return None
    # Once the search has found a gap, the kind that parts the cases best describes it best.
    best = np.unravel_index(np.argmax(np.where(p <= alpha, abs(apart), 0)), p.shape)
    return Subgroup(int(best[0]), int(best[1]), float(p[best]))


def _max_t(observed: Floats, drawn: Callable[[int], Floats], alpha: float, step: int) -> Floats:
    """Each score's p against the largest of each draw. Drawing stops once none can reach alpha."""
    draws, largest = math.ceil(_HEADROOM / alpha), np.empty(0)
    while len(largest) < draws and (largest >= observed.max() - TIE).sum() <= _HEADROOM:
        scores = drawn(min(step, 200, draws - len(largest)))
        largest = np.append(largest, np.abs(scores).max(axis=(0, 2)))
    return single_step_max_t(observed - TIE, largest)
