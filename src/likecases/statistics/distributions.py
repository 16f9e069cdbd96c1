"""How far two distributions lie apart, and whether chance explains it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special, stats

from likecases.statistics.comparison import Floats, Integers

DRAWS = 9_999
_LEAST_EXPECTED = 5
_CHUNK = 2_000


@dataclass(frozen=True)
class Difference:
    test: str
    """`chi_square`, `chi_square_simulated` or `kolmogorov_smirnov`."""
    statistic: float
    p: float
    effect: float
    """Cramér's V of two samples' counts, Cohen's w against shares, or Cohen's d of two means."""


def jensen_shannon(first: Floats | Integers, second: Floats | Integers) -> float:
    """The divergence in bits of two sets of counts or shares: 0 if alike, 1 if they do not overlap."""
    one, other = first / first.sum(), second / second.sum()
    middle = (one + other) / 2
    return max(
        0.0, float((special.rel_entr(one, middle) + special.rel_entr(other, middle)).sum() / np.log(4))
    )


def total_variation(first: Floats | Integers, second: Floats | Integers) -> float:
    """The share of one population that would have to change level for it to match the other."""
    return float(np.abs(first / first.sum() - second / second.sum()).sum() / 2)


def compare_counts(
    first: Integers, second: Integers, rng: np.random.Generator, draws: int = DRAWS
) -> Difference:
    """Pearson's test that two samples share one distribution over levels.

    Where a cell expects fewer than 5, p comes from random tables with the same totals, which keeps it valid.
    """
    totals = first + second
    first, totals, size = first[totals > 0], totals[totals > 0], int(first.sum())
    share = size / max(int(totals.sum()), 1)
    if len(totals) < 2 or share in (0, 1):
        return Difference("chi_square", 0.0, 1.0, 0.0)
    expected = totals * share
    statistic = float(_pearson(first, expected) / (1 - share))
    effect = float(np.sqrt(statistic / totals.sum()))
    if totals.min() * min(share, 1 - share) >= _LEAST_EXPECTED:
        return Difference("chi_square", statistic, float(stats.chi2.sf(statistic, len(totals) - 1)), effect)
    null = [_pearson(rng.multivariate_hypergeometric(totals, size, n), expected) for n in _chunks(draws)]
    return Difference("chi_square_simulated", statistic, _tail(null, statistic * (1 - share)), effect)


@lru_cache(maxsize=10_000)
def fisher_p(count: int, size: int, other: int, other_size: int) -> float:
    """Fisher's exact test of two shares. Of an export's thousands of drugs, most have the same few counts."""
    return float(stats.fisher_exact([[count, size - count], [other, other_size - other]]).pvalue)


def compare_with_shares(
    counts: Integers, shares: Floats, rng: np.random.Generator, draws: int = DRAWS
) -> Difference:
    """Pearson's test that a sample was drawn from known shares, simulated where cells are sparse.

    A single patient at a level whose share is zero refutes the shares.
    """
    if counts[shares == 0].any():
        return Difference("chi_square", np.inf, 0.0, np.inf)
    counts, shares, size = counts[shares > 0], shares[shares > 0] / shares.sum(), int(counts.sum())
    if len(shares) < 2 or not size:
        return Difference("chi_square", 0.0, 1.0, 0.0)
    expected = size * shares
    statistic = float(_pearson(counts, expected))
    effect = float(np.sqrt(statistic / size))
    if expected.min() >= _LEAST_EXPECTED:
        return Difference("chi_square", statistic, float(stats.chi2.sf(statistic, len(shares) - 1)), effect)
    null = [_pearson(rng.multinomial(size, shares, n), expected) for n in _chunks(draws)]
    return Difference("chi_square_simulated", statistic, _tail(null, statistic), effect)


def compare_numbers(first: Floats, second: Floats) -> Difference:
    """Kolmogorov and Smirnov's test, which ties make conservative. The effect is second minus first."""
    result = stats.ks_2samp(first, second)
    effect = standardised_difference(first, second)
    return Difference("kolmogorov_smirnov", float(result.statistic), float(result.pvalue), effect)


def standardised_difference(first: Floats, second: Floats) -> float:
    """The second mean minus the first, in pooled standard deviations (Cohen's d)."""
    gap = float(second.mean() - first.mean())
    squares = first.var() * len(first) + second.var() * len(second)
    if not squares:
        return float(np.sign(gap) * np.inf) if gap else 0.0
    return gap / float(np.sqrt(squares / (len(first) + len(second) - 2)))


def _pearson(counts: Integers, expected: Floats) -> Floats:
    statistics: Floats = ((counts - expected) ** 2 / expected).sum(axis=-1)
    return statistics


def _chunks(draws: int) -> list[int]:
    return [min(_CHUNK, draws - start) for start in range(0, draws, _CHUNK)]


def _tail(null: list[Floats], observed: float) -> float:
    drawn = np.concatenate(null)
    return float((1 + np.sum(drawn >= observed * (1 - 1e-9))) / (1 + len(drawn)))
