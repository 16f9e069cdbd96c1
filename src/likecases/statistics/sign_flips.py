"""The paired test: under no gap, each unit's centred vector is as likely as its negative."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from likecases.statistics.comparison import Floats, Integers
from likecases.statistics.table import CHUNK, NOISE, Table

Draws = Iterator[tuple[Floats, Floats]]
"""Chunks of a null distribution, the first draw being the data as they are: the omnibus statistic by draw,
and the contrasts' statistics as pairs × items × draws."""

TIE = 2e-5
"""Standardised statistics this close are tied: they are summed in single precision, from noisy values."""

ENUMERATION_ALLOWANCE = 16
"""An exact p is worth this many times the work of a sampled one."""

_SIGNS_OF_BYTE = (1.0 - 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)).astype(
    np.float32
)


@dataclass(frozen=True, eq=False)
class Scores:
    """Units × columns. The statistic is the length of their signed sum."""

    units: Integers
    values: Floats
    moving: Integers
    """The units in which any answers differ. The sign of any other changes nothing."""


@dataclass(frozen=True, eq=False)
class SignFlips:
    """Patterns of signs that a family shares, so that its tests keep their dependence."""

    units: Integers
    """Ascending."""
    bits: NDArray[np.uint8]
    """Units × patterns, eight to a byte. The first pattern flips nothing."""
    exact: bool

    @property
    def count(self) -> int:
        return int(self.bits.shape[1]) * 8

    def sums(self, units: Integers, columns: Floats) -> Iterator[Floats]:
        """The signed sums of units × columns, as columns × patterns."""
        _, theirs, ours = np.intersect1d(units, self.units, assume_unique=True, return_indices=True)
        scores, bits = columns[theirs].T.astype(np.float32), self.bits[ours]
        step = max(1, CHUNK // (8 * max(1, *scores.shape)))
        for start in range(0, bits.shape[1], step):
            some = bits[:, start : start + step]
            yield scores @ _SIGNS_OF_BYTE.take(some, axis=0).reshape(len(some), some.shape[1] * 8)


def score(table: Table, centred: Floats) -> Scores:
    rows = centred.reshape(len(centred), centred.shape[1] * centred.shape[2])
    totals = _without_noise(table.sum_by_unit(rows))
    moving = table.sum_by_unit(np.abs(rows).max(axis=1)) > 0
    return Scores(table.units, totals / (np.linalg.norm(totals) or 1.0), table.units[moving])


def choose_flips(
    family: Sequence[Scores], draws: int, rng: np.random.Generator, *, may_enumerate: bool = True
) -> SignFlips:
    units = np.unique(np.concatenate([np.empty(0, np.int64), *(scores.moving for scores in family)]))
    if may_enumerate and 2 ** len(units) <= 2 * ENUMERATION_ALLOWANCE * draws:
        bits = _every_pattern(len(units))
    else:
        bits = rng.integers(256, size=(len(units), -(-draws // 8)), dtype=np.uint8)
        bits[:, 0] &= 0x7F
        return SignFlips(units, bits[_ranks_by_content(family, units)], exact=False)
    return SignFlips(units, bits, exact=True)


def flipped_statistics(table: Table, scores: Scores, pairs: Integers, flips: SignFlips) -> Draws:
    """The spread of the level means, and each contrast's sum over its root sum of squares, which orders
    the patterns as the paired t statistic does."""
    columns = [scores.values.astype(np.float32)]
    for differences in table.differences(pairs):
        totals = _without_noise(table.sum_by_unit(np.where(np.isnan(differences), 0.0, differences)))
        columns.append((totals / np.maximum(np.linalg.norm(totals, axis=0), NOISE)).astype(np.float32))
    split = scores.values.shape[1]
    for sums in flips.sums(table.units, np.hstack(columns)):
        contrasts = np.abs(sums[split:]).reshape(len(pairs), table.values.shape[2], sums.shape[1])
        yield np.linalg.norm(sums[:split], axis=0), contrasts


def tail_share(null: Floats) -> float:
    """The p-value of the first draw."""
    return float(np.mean(null >= null[0] - TIE))


def flipped_sum_p(terms: Floats, clusters: Integers, draws: int, rng: np.random.Generator) -> float:
    """The two-sided p of a sum, with each cluster's terms changing sign together."""
    units, unit = np.unique(clusters, return_inverse=True)
    totals = np.bincount(unit, weights=terms)
    if abs(totals.sum()) <= NOISE:
        return 1.0
    scores = Scores(units, totals[:, None] / np.linalg.norm(totals), units[np.abs(totals) > NOISE])
    sums = choose_flips([scores], draws, rng).sums(units, scores.values)
    return tail_share(np.abs(np.concatenate([chunk[0] for chunk in sums])))


def _without_noise(totals: Floats) -> Floats:
    return np.where(np.abs(totals) > NOISE / 2, totals, 0.0)


@cache
def _every_pattern(units: int) -> NDArray[np.uint8]:
    # A pattern and its negative give the same statistic, so the last unit keeps its sign. Fewer than four
    # units do not fill a byte, and repeat each pattern equally often.
    patterns = np.arange(2 ** max(units - 1, 3))
    return np.packbits((patterns >> np.arange(units)[:, None]) & 1, axis=1)


def _ranks_by_content(family: Sequence[Scores], units: Integers) -> Integers:
    """Signs go to units by what the units hold, so that neither their order nor their names change a p."""
    keys, used = np.zeros(len(units)), 0
    for scores in family:
        width = scores.values.shape[1]
        projected = scores.values @ np.sin(np.arange(used + 1, used + width + 1) ** 2.0)
        keys[np.searchsorted(units, scores.moving)] += projected[np.searchsorted(scores.units, scores.moving)]
        used += width
    return np.argsort(np.argsort(keys))


def fewest_cases(alpha: float) -> int:
    """The fewest cases with which the test can reject: with fewer, no pattern of signs is rare enough."""
    return math.ceil(math.log2(2 / alpha))
