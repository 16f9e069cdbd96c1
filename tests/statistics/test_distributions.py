import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon
from scipy.stats.contingency import association

from likecases.statistics import distributions


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("second", [[3, 1, 0], [0, 0, 5], [1, 5, 2]])
def test_the_divergence_is_the_square_of_scipys_distance(second):
    found = distributions.jensen_shannon(np.array([6, 2, 0]), np.array(second))
    assert found == pytest.approx(jensenshannon([6, 2, 0], second, base=2) ** 2)


def test_full_tables_get_pearsons_test_and_cramers_v(rng):
    table = np.array([[30, 50, 20], [25, 20, 35]])
    found, expected = distributions.compare_counts(*table, rng), stats.chi2_contingency(table)
    assert (found.statistic, found.p, found.effect) == pytest.approx((*expected[:2], association(table)))


def test_a_sparse_table_gets_its_exact_p_within_simulation_error(rng):
    found = distributions.compare_counts(np.array([7, 1]), np.array([2, 6]), rng)
    assert found.p == pytest.approx(stats.fisher_exact([[7, 1], [2, 6]]).pvalue, abs=0.006)


def test_one_level_or_an_empty_sample_is_no_difference(rng):
    for first, second in (([5, 0], [9, 0]), ([0, 0], [3, 4])):
        assert distributions.compare_counts(np.array(first), np.array(second), rng).p == 1


def test_counts_against_shares_agree_with_scipy_whether_full_or_sparse(rng):
    full = distributions.compare_with_shares(np.array([40, 60]), np.array([0.3, 0.7]), rng)
    assert full.p == pytest.approx(stats.chisquare([40, 60], [30, 70]).pvalue)
    sparse = distributions.compare_with_shares(np.array([3, 7]), np.array([0.1, 0.9]), rng)
    assert sparse.p == pytest.approx(stats.binom.sf(2, 10, 0.1), abs=0.008)


def test_the_effect_of_numbers_is_cohens_d(rng):
    first, second = rng.normal(0, 1, 30), rng.normal(1, 2, 50)
    t = stats.ttest_ind(second, first).statistic
    assert distributions.compare_numbers(first, second).effect == pytest.approx(t * np.sqrt(1 / 30 + 1 / 50))
