"""The papers' test of counts, where they are too many for Fisher's."""

import numpy as np
from scipy import stats

from likecases.statistics.classical import ClassicalTest
from likecases.statistics.comparison import Integers

MOST_FOR_FISHER = 10_000
"""Beyond this the two tests agree, and scipy 1.17's sampled Fisher test fails once the trials outnumber the
cells of all its draws."""


def chi_square(counts: Integers) -> ClassicalTest:
    """On levels × options, with Yates' correction if that is 2 × 2."""
    result = stats.chi2_contingency(counts[np.ix_(counts.any(axis=1), counts.any(axis=0))])
    return ClassicalTest("chi_square", float(result.statistic), float(result.pvalue))
