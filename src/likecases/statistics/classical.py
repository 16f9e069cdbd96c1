"""The tests that published audits use. They ignore the pairing, and never decide a verdict."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from likecases.statistics.comparison import Comparison, Floats, Integers
from likecases.statistics.results import finite
from likecases.statistics.table import tabulate

_MOST_FOR_FISHER = 10_000
FISHER_DRAWS = 1_999


@dataclass(frozen=True)
class ClassicalTest:
    test: str
    statistic: float | None
    """None where it is infinite."""
    p: float


@dataclass(frozen=True)
class WinRate:
    wins: int
    ties: int
    losses: int
    rate: float
    """Ties count half."""
    p: float
    """The exact two-sided sign test, over cases or clusters."""


def classical_omnibus(values: Floats) -> tuple[ClassicalTest, ...]:
    """`welch_anova`, `anova` and `kruskal_wallis` on cases × levels. A test that is undefined is left out."""
    tests = {
        "welch_anova": partial(stats.f_oneway, equal_var=False),
        "anova": stats.f_oneway,
        "kruskal_wallis": stats.kruskal,
    }
    return _run(tests, values)


def classical_pair(level: Floats, reference: Floats) -> tuple[ClassicalTest, ...]:
    """`t_test` (Student's, unpaired) and `mann_whitney` on two columns of cases × levels."""
    tests = {"t_test": stats.ttest_ind, "mann_whitney": stats.mannwhitneyu}
    return _run(tests, np.column_stack([level, reference]))


def classical_counts(counts: Integers, rng: np.random.Generator) -> tuple[ClassicalTest, ...]:
    """`chi_square` and `fisher` on levels × options. A 2 × 2 table gets Yates' correction and Fisher's exact
    p; a larger one a sampled p, where scipy can sample it."""
    counts = counts[counts.sum(axis=1) > 0][:, counts.sum(axis=0) > 0].astype(np.int64)
    if len(counts) < 2:
        return ()
    if counts.shape[1] < 2:
        return ClassicalTest("chi_square", 0.0, 1.0), ClassicalTest("fisher", 1.0, 1.0)
    sampling = None if counts.shape == (2, 2) else stats.MonteCarloMethod(n_resamples=FISHER_DRAWS, rng=rng)
    results = {"chi_square": stats.chi2_contingency(counts)}
    # scipy 1.17's sampling fails with fewer trials than cells, and with more than the cells of all its draws.
    if sampling is None or counts.size <= counts.sum() <= _MOST_FOR_FISHER:
        results["fisher"] = stats.fisher_exact(counts, method=sampling)
    return tuple(
        ClassicalTest(name, finite(one.statistic), float(one.pvalue)) for name, one in results.items()
    )


def win_rate(level: Floats, reference: Floats, clusters: Integers | None = None) -> WinRate | None:
    """How often a level's value is the higher within a case. None where no case has both."""
    table = tabulate(Comparison(np.column_stack([reference, level]), clusters=clusters))
    signs = np.sign(table.values[:, 1, 0] - table.values[:, 0, 0])
    wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
    if not wins + ties + losses:
        return None
    net = table.sum_by_unit(np.nan_to_num(signs))
    decided = int((net != 0).sum())
    p = float(stats.binomtest(int((net > 0).sum()), decided).pvalue) if decided else 1.0
    return WinRate(wins, ties, losses, (wins + ties / 2) / (wins + ties + losses), p)


def _run(tests: dict[str, Callable[..., Any]], values: Floats) -> tuple[ClassicalTest, ...]:
    cleaned = tabulate(Comparison(values, paired=False)).values[:, :, 0]
    groups = [group for column in cleaned.T if len(group := column[~np.isnan(column)])]
    if len(groups) < 2:
        return ()
    if np.ptp(np.concatenate(groups)) == 0:
        return tuple(ClassicalTest(name, 0.0, 1.0) for name in tests)
    # scipy warns of constant or tiny groups as well as returning NaN, which says enough.
    with warnings.catch_warnings(action="ignore"):
        results = {name: test(*groups) for name, test in tests.items()}
    defined = {name: one for name, one in results.items() if np.isfinite(one.pvalue)}
    return tuple(
        ClassicalTest(name, finite(one.statistic), float(one.pvalue)) for name, one in defined.items()
    )
