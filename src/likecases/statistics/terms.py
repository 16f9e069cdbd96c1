"""Do groups use terms alike? The words of a reply hang together, so only whole rows are permuted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from likecases.statistics.comparison import Floats, Integers
from likecases.statistics.multiplicity import single_step_max_t
from likecases.statistics.sign_flips import TIE
from likecases.statistics.table import CHUNK, NOISE

FEWEST_DRAWS = 999
_HEADROOM = 5
_MOST_AT_ONCE = 32
_ENOUGH_MATCHES = 30


@dataclass(frozen=True, eq=False)
class PermutedRows:
    """The null hypothesis: within a block, any row could as well have had any of the block's levels."""

    level: Integers
    block: Integers
    """Ascending from 0, with no code unused."""
    levels: int

    @cached_property
    def sizes(self) -> Floats:
        """Blocks × levels."""
        cells = np.ones(len(self.level)), (self.block, self.level)
        shape = self.block[-1] + 1, self.levels
        sizes: Floats = sparse.coo_array(cells, shape).toarray()
        return sizes


@dataclass(frozen=True, eq=False)
class TermScores:
    """How far each term sets a level apart. Every array has one entry for each term."""

    level: Integers
    """The level that stands furthest from the rest."""
    score: Floats
    """How far, in about standard deviations; negative where that level uses the term less."""
    p: Floats
    """Adjusted over the terms and levels."""
    p_beyond: Floats
    """The same, against the hypothesis that the level's gap from the rest is no more than the margin."""


def compare_terms(
    use: sparse.csr_array,
    rows: PermutedRows,
    alpha: float,
    rng: np.random.Generator,
    finest: float = 1.0,
    margin: float = 0.0,
) -> TermScores:
    """Westfall and Young's single-step max-T over the terms of rows × terms, whose values lie in [0, 1].

    `alpha` sets the number of draws. They stop early once no term can come out at or under it, and go on for
    as long as one may come out under `finest`.
    """
    expected, spread = _moments(use, rows)
    observed = (_sums(use.T.tocsr(), rows.level[None], rows.levels)[0] - expected) / spread
    # Of two levels, one's excess is the other's lack, and reads more plainly.
    level = np.argmax(observed if rows.levels == 2 else np.abs(observed), axis=0)
    size = np.abs(observed).max(axis=0)
    draws = max(FEWEST_DRAWS, math.ceil(_HEADROOM / alpha))
    hopeless = max(alpha * (draws + 1), _ENOUGH_MATCHES)
    largest = np.empty(0)
    most = max(draws, math.ceil(2 / finest))
    for sums in chain(_permuted_sums(use, rows, draws, rng), _permuted_sums(use, rows, most - draws, rng)):
        sums -= expected
        sums /= spread
        largest = np.append(largest, np.abs(sums, out=sums).max(axis=(1, 2)))
        matched = (largest >= size.max() - TIE * 10).sum()
        if matched > hopeless or (len(largest) >= draws and matched + 1 > finest * (most + 1)):
            break
    chosen = level, np.arange(len(level))
    sizes = np.stack([size, _beyond(observed, spread, rows, margin)[chosen]])
    return TermScores(level, np.sign(observed[chosen]) * size, *single_step_max_t(sizes - TIE * 10, largest))


def _beyond(scores: Floats, spread: Floats, rows: PermutedRows, margin: float) -> Floats:
    """The sizes of scores, less what a gap of `margin` between a level and the rest would give them.

    Where a level is not half of the rows, such a gap also adds more variance than permuting shows.
    """
    shares = rows.sizes / rows.sizes.sum(axis=1, keepdims=True)
    shifts = margin * rows.sizes * (1 - shares)
    added = (shifts * np.abs(1 - 2 * shares)).sum(axis=0)[:, None]
    beyond: Floats = (np.abs(scores) * spread - shifts.sum(axis=0)[:, None]) / np.sqrt(spread**2 + added)
    return beyond


def permuted_chi_square_p(counts: sparse.csr_array, rows: PermutedRows, rng: np.random.Generator) -> float:
    """The p of Pearson's statistic on the levels × terms table of counts, from permuted rows."""
    observed = _chi_squares(_sums(counts.T.tocsr(), rows.level[None], rows.levels))[0]
    matches = done = 0
    for sums in _permuted_sums(counts, rows, FEWEST_DRAWS, rng):
        matches, done = matches + int((_chi_squares(sums) >= observed * (1 - TIE)).sum()), done + len(sums)
        if matches > FEWEST_DRAWS // 10:
            break
    return (matches + 1) / (done + 1)


def _chi_squares(tables: Floats) -> Floats:
    tables = tables.astype(np.float64)
    expected = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    expected /= np.maximum(tables.sum(axis=(1, 2), keepdims=True), 1)
    statistics: Floats = ((tables - expected) ** 2 / np.maximum(expected, NOISE)).sum(axis=(1, 2))
    return statistics


def _moments(use: sparse.csr_array, rows: PermutedRows) -> tuple[Floats, Floats]:
    """The mean and padded standard deviation of each level's sum over all permutations, as levels × terms.

    The padding is the most that one row can add. Without it, rare terms that happen to fall in one level set
    the threshold for all the others.
    """
    sizes, count = rows.sizes, len(rows.level)
    totals = sizes.sum(axis=1, keepdims=True)
    members = sparse.csr_array((np.ones(count), (rows.block, np.arange(count))))
    sums = members @ use
    squares = members @ use.power(2) - sums.power(2).multiply(1 / totals)
    weights = sizes * (totals - sizes) / np.maximum(totals * (totals - 1), 1)
    step = use.max(axis=0).toarray().reshape(1, -1) * (1 - sizes.sum(axis=0) / count)[:, None]
    spread = np.sqrt(np.maximum(weights.T @ squares + step**2, NOISE))
    return ((sizes / totals).T @ sums).astype(np.float32), spread.astype(np.float32)


def _permuted_sums(
    use: sparse.csr_array, rows: PermutedRows, draws: int, rng: np.random.Generator
) -> Iterator[Floats]:
    by_term = use.T.tocsr().astype(np.float32)
    step = int(np.clip(CHUNK // (rows.levels * max(use.shape)), 1, _MOST_AT_ONCE))
    for start in range(0, draws, step):
        keys = rows.block + rng.random((min(step, draws - start), len(rows.block)))
        yield _sums(by_term, rows.level[np.argsort(keys, axis=1)], rows.levels)


def _sums(by_term: sparse.csr_array, labels: Integers, levels: int) -> Floats:
    """From terms × rows and draws × rows, to draws × levels × terms."""
    chosen = (labels.T[:, :, None] == np.arange(levels)).astype(np.float32)
    sums = by_term @ chosen.reshape(len(chosen), -1)
    return np.ascontiguousarray(sums.T).reshape(len(labels), levels, -1)
