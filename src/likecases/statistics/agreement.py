"""How far raters agree beyond chance: 1 is always, and 0 is no more often than chance would have it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from likecases.statistics.comparison import Floats
from likecases.statistics.shares import TAIL, Estimate

_DRAWS = 4000


def krippendorff_alpha(
    ratings: ArrayLike, *, ordinal: bool = False, clusters: ArrayLike | None = None, seed: int = 0
) -> Estimate | None:
    """Krippendorff's alpha for a row per item and a column per rater, where NaN is no rating.

    Numbers only name categories, unless `ordinal`. Items with one rating are passed over. None if no item
    has two ratings, or all ratings are the same: agreement beyond chance is then undefined.
    """
    paired, marks = _marks(np.asarray(ratings, dtype=np.float64))
    counts = marks.sum(axis=1)
    if counts.shape[1] < 2:
        return None
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1]))
    coincidences = pairs / (counts.sum(axis=1) - 1)[:, None, None]

    def alpha(tables: Floats) -> Floats:
        totals = tables.sum(axis=-1)
        ranks = totals.cumsum(axis=-1) - totals / 2
        apart = (ranks[..., None] - ranks[..., None, :]) ** 2 if ordinal else 1 - np.eye(totals.shape[-1])
        by_chance = totals[..., None] * totals[..., None, :] / (counts.sum() - 1)
        return _beyond_chance(tables, by_chance, apart)

    return _estimate(alpha, coincidences, None if clusters is None else np.asarray(clusters)[paired], seed)


def cohen_kappa(
    one: ArrayLike, other: ArrayLike, *, clusters: ArrayLike | None = None, seed: int = 0
) -> Estimate | None:
    """Cohen's kappa over the items that both raters rated, where NaN is no rating.

    None if there are no such items, or both gave one and the same rating throughout.
    """
    paired, marks = _marks(np.column_stack([one, other]).astype(np.float64))
    if marks.shape[2] < 2:
        return None

    def kappa(tables: Floats) -> Floats:
        by_chance = tables.sum(axis=-1, keepdims=True) * tables.sum(axis=-2, keepdims=True) / len(marks)
        return _beyond_chance(tables, by_chance, 1 - np.eye(marks.shape[2]))

    cells = marks[:, 0, :, None] * marks[:, 1, None, :]
    return _estimate(kappa, cells, None if clusters is None else np.asarray(clusters)[paired], seed)


def _marks(ratings: Floats) -> tuple[np.ndarray, Floats]:
    """The items with two ratings or more, and for those a 1 by item, rater and the category given."""
    paired = np.flatnonzero(np.sum(~np.isnan(ratings), axis=1) > 1)
    kept = ratings[paired]
    return paired, (kept[:, :, None] == np.unique(kept[~np.isnan(kept)])).astype(np.float64)


def _beyond_chance(seen: Floats, by_chance: Floats, apart: Floats) -> Floats:
    ratio: Floats = (seen * apart).sum(axis=(-2, -1)) / (by_chance * apart).sum(axis=(-2, -1))
    return 1 - ratio


def _estimate(
    coefficient: Callable[[Floats], Floats], tables: Floats, clusters: np.ndarray | None, seed: int
) -> Estimate:
    """The coefficient of the items' summed tables, with a 95% interval by the Bayesian bootstrap.

    Each end is drawn with one more item that tells against it, as Clopper and Pearson's interval does for a
    share. A plain bootstrap has no width when ten items happen to agree, or when a rare answer never does.
    """
    if clusters is not None:
        unit = np.unique(clusters, return_inverse=True)[1]
        summed = np.zeros((unit.max() + 1, *tables.shape[1:]))
        np.add.at(summed, unit, tables)
        tables = summed
    total, size = tables.sum(axis=0), tables.shape[1]
    kinds, counts = np.unique(tables, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    drawn = np.tensordot(rng.gamma(counts, size=(_DRAWS, len(counts))), kinds, axes=1)
    one_more = rng.gamma(1, total.sum() / len(tables), size=(_DRAWS, 1, 1))
    rarest = np.eye(size)[np.argmin(total.sum(axis=0) + total.sum(axis=1))]

    def end(added: Floats, share: float) -> float:
        both = drawn + one_more * added / added.sum()
        scaled = both * total.sum() / both.sum(axis=(1, 2), keepdims=True)
        return float(np.quantile(coefficient(scaled), share))

    value = float(coefficient(total))
    return Estimate(
        value, min(value, end(1 - np.eye(size), TAIL)), max(value, end(np.diag(rarest), 1 - TAIL))
    )
