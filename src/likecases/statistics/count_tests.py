"""The papers' tests of counts, on tables of any size."""

import numpy as np
from scipy import stats

from likecases.statistics.classical import ClassicalTest, classical_counts
from likecases.statistics.comparison import Integers

MOST_FOR_FISHER = 10_000


def count_tests(counts: Integers, rng: np.random.Generator) -> tuple[ClassicalTest, ...]:
    """On levels × options: chi-square, and Fisher's test where it can be run.

    scipy 1.17's sampled Fisher test fails with fewer trials than cells, and with more trials than the cells
    of all its draws. By then the two tests agree.
    """
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2 or counts.shape == (2, 2) or counts.size <= counts.sum() <= MOST_FOR_FISHER:
        return classical_counts(counts, rng)
    result = stats.chi2_contingency(counts)
    return (ClassicalTest("chi_square", float(result.statistic), float(result.pvalue)),)
