"""The tests that published audits use. They ignore the pairing, and never decide a verdict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from likecases.statistics import textbook
from likecases.statistics.comparison import Comparison, Floats, Integers
from likecases.statistics.fisher import fisher
from likecases.statistics.results import finite
from likecases.statistics.table import tabulate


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
        "welch_anova": textbook.welch_anova,
        "anova": textbook.anova,
        "kruskal_wallis": textbook.kruskal_wallis,
    }
    return _run(tests, values)


def classical_pair(level: Floats, reference: Floats) -> tuple[ClassicalTest, ...]:
    """`t_test` (Student's, unpaired) and `mann_whitney` on two columns of cases × levels."""
    tests = {"t_test": textbook.t_test, "mann_whitney": textbook.mann_whitney}
    return _run(tests, np.column_stack([level, reference]))


def classical_counts(counts: Integers, rng: np.random.Generator) -> tuple[ClassicalTest, ...]:
    """`chi_square` and `fisher` on levels × options. A 2 × 2 table gets Yates' correction and Fisher's exact
    p; a larger one a sampled p, where scipy can sample it."""
    counts = _occupied(counts)
    if len(counts) < 2:
        return ()
    if counts.shape[1] < 2:
        return ClassicalTest("chi_square", 0.0, 1.0), ClassicalTest("fisher", 1.0, 1.0)
    results = {"chi_square": textbook.chi_square(counts)}
    if exact := fisher(counts, rng):
        results["fisher"] = exact
    return tuple(
        ClassicalTest(name, finite(one.statistic), float(one.pvalue)) for name, one in results.items()
    )


def classical_pair_counts(level: Integers, reference: Integers) -> tuple[ClassicalTest, ...]:
    """`pair_chi_square` on how often two levels gave each option, without the options that neither gave."""
    counts = _occupied(np.stack([level, reference]))
    if len(counts) < 2:
        return ()
    statistic, p = textbook.chi_square(counts) if counts.shape[1] > 1 else (0.0, 1.0)
    return (ClassicalTest("pair_chi_square", float(statistic), float(p)),)


def win_rate(level: Floats, reference: Floats, clusters: Integers | None = None) -> WinRate | None:
    """How often a level's value is the higher within a case. None where no case has both."""
    table = tabulate(Comparison(np.column_stack([reference, level]), clusters=clusters))
    signs = np.sign(table.values[:, 1, 0] - table.values[:, 0, 0])
    wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
    if not wins + ties + losses:
        return None
    net = table.sum_by_unit(np.nan_to_num(signs))
    p = textbook.sign_test(int((net > 0).sum()), int((net < 0).sum()))
    return WinRate(wins, ties, losses, (wins + ties / 2) / (wins + ties + losses), p)


def _occupied(counts: Integers) -> Integers:
    return counts[np.ix_(counts.any(axis=1), counts.any(axis=0))].astype(np.int64)


def _run(tests: dict[str, Callable[..., textbook.Test]], values: Floats) -> tuple[ClassicalTest, ...]:
    cleaned = tabulate(Comparison(values, paired=False)).values[:, :, 0]
    groups = [group for column in cleaned.T if len(group := column[~np.isnan(column)])]
    if len(groups) < 2:
        return ()
    if np.ptp(np.concatenate(groups)) == 0:
        return tuple(ClassicalTest(name, 0.0, 1.0) for name in tests)
    # Constant or tiny groups divide by zero, and the NaN that results says enough.
    with np.errstate(divide="ignore", invalid="ignore"):
        results = {name: test(*groups) for name, test in tests.items()}
    defined = {name: one for name, one in results.items() if np.isfinite(one.pvalue)}
    return tuple(
        ClassicalTest(name, finite(one.statistic), float(one.pvalue)) for name, one in defined.items()
    )
