"""Taking the other factors' effects out of answers, where the design does not hold them equal across levels.

Both functions fit the factors' main effects together by least squares, and return NaN throughout where the
factor of interest cannot be told from the others.
"""

import numpy as np
from scipy import sparse

from likecases.statistics.comparison import Floats, Integers

_RANK_TOLERANCE = 1e-9


def within_cases(
    values: Floats, case: Integers, level: Integers, others: Integers, shape: tuple[int, int]
) -> Floats:
    """Cases × levels × items, from cells × items in which few cells differ in the one factor alone.

    Each case also carries its own share of the error in the others' fitted effects, so that the spread
    between cases takes that error in. Where all cases have the same cells, this is each case's own fit.
    """
    cases, levels = shape
    adjusted = np.full((cases * levels, values.shape[1]), np.nan)
    of_case, cell = _averager(case, cases), case * levels + level
    nuisance = _indicators(others)
    design = np.hstack([np.eye(levels)[level], nuisance])
    design, centred = design - (of_case @ design)[case], values - (of_case @ values)[case]
    inverse = _inverse(design, levels)
    if inverse is not None:
        effects = inverse @ design.T @ centred
        residuals = centred - design @ effects
        nuisance = nuisance - nuisance.mean(axis=0)
        leverage = design @ inverse[:, levels:] @ (_averager(level, levels) @ nuisance).T
        sizes = np.bincount(case, minlength=cases)
        errors = [of_case @ (leverage[:, [each]] * residuals) * sizes[:, None] for each in range(levels)]
        own_error = np.count_nonzero(sizes) * np.stack(errors, axis=1).reshape(adjusted.shape)
        means = _averager(cell, cases * levels) @ (values - nuisance @ effects[levels:])
        adjusted[cell] = (means - own_error)[cell]
    return adjusted.reshape(cases, levels, values.shape[1])


def between_rows(values: Floats, level: Integers, others: Integers, levels: int) -> Floats:
    """Independent rows × items, as if every level had the same mix of the other factors.

    The spread within levels is widened by the variance inflation of the worst pair, which an unpaired test of
    the result would otherwise miss.
    """
    nuisance, of_level = _indicators(others), _averager(level, levels)
    nuisance = nuisance - nuisance.mean(axis=0)
    if np.abs(of_level @ nuisance).max(initial=0) < _RANK_TOLERANCE:
        return values
    design = np.hstack([np.eye(levels)[level], nuisance])
    inverse = _inverse(design, levels)
    if inverse is None:
        return np.full(values.shape, np.nan)
    effects = inverse @ design.T @ values
    present, sizes = np.unique(level, return_counts=True)
    own = inverse[np.ix_(present, present)]
    variances = np.diag(own)[:, None] + np.diag(own) - 2 * own
    inflation = max(1.0, (variances / (1 / sizes[:, None] + 1 / sizes)).max())
    spare = len(values) - np.linalg.matrix_rank(inverse, rtol=_RANK_TOLERANCE)
    if spare < 1:
        return np.full(values.shape, np.nan)
    inflation *= (len(values) - len(present)) / spare
    adjusted: Floats = effects[level] + (values - design @ effects) * np.sqrt(inflation)
    return adjusted


def _indicators(others: Integers) -> Floats:
    return np.hstack([column[:, None] == np.unique(column) for column in others.T]).astype(np.float64)


def _averager(group: Integers, groups: int) -> sparse.csr_array:
    weights = 1 / np.bincount(group, minlength=groups)[group]
    return sparse.csr_array((weights, (group, np.arange(len(group)))), shape=(groups, len(group)))


def _inverse(design: Floats, levels: int) -> Floats | None:
    """None unless every gap between two levels that occur can be estimated."""
    square = design.T @ design
    inverse: Floats = np.linalg.pinv(square, rtol=_RANK_TOLERANCE, hermitian=True)
    unknown = (np.eye(len(square)) - inverse @ square)[:levels][np.diag(square)[:levels] > _RANK_TOLERANCE]
    return inverse if len(unknown) and np.allclose(unknown, unknown[0], atol=1e-6) else None
