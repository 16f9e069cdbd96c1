import numpy as np
import pytest
from statsmodels.stats.oneway import anova_oneway

from likecases.statistics import classical_counts, classical_omnibus, classical_pair, win_rate

RNG = np.random.default_rng(0)


def test_welch_anova_agrees_with_statsmodels_and_skips_missing_cells():
    values = np.random.default_rng(0).normal([0, 0.3, 0], [1, 2, 3], (30, 3))
    values[:4, 2] = np.nan
    welch = classical_omnibus(values)[0]
    oracle = anova_oneway([values[:, 0], values[:, 1], values[4:, 2]])
    assert (welch.test, welch.p) == ("welch_anova", pytest.approx(oracle.pvalue))


def test_identical_answers_give_p_of_one():
    values = np.full((20, 3), 0.5) + 1e-7 * np.arange(3)
    tests = (
        *classical_omnibus(values),
        *classical_pair(*values.T[:2]),
        *classical_counts(np.array([[9, 0], [9, 0]]), RNG),
    )
    assert [test.p for test in tests] == [1.0] * 7


def test_an_undefined_test_is_left_out():
    tests = classical_omnibus(np.array([[0.0, 1.0]]))
    assert [test.test for test in tests] == ["kruskal_wallis"]


def test_a_two_by_two_chi_square_has_yates_correction():
    chi_square, _ = classical_counts(np.array([[35, 139], [54, 183]]), RNG)
    assert (chi_square.statistic, chi_square.p) == pytest.approx((0.2789, 0.597), abs=5e-4)


def test_fisher_on_a_larger_table_is_near_the_chi_square():
    chi_square, fisher = classical_counts(np.array([[30, 40, 50], [45, 40, 35], [0, 0, 0]]), RNG)
    assert fisher.p == pytest.approx(chi_square.p, abs=0.02)


def test_ties_count_half_in_a_win_rate_and_not_at_all_in_its_sign_test():
    rate = win_rate(np.repeat([1.0, -1.0, 0.0, np.nan], [118, 82, 100, 5]), np.zeros(305))
    assert (rate.wins, rate.ties, rate.losses, rate.rate) == (118, 100, 82, 0.56)
    assert rate.p == pytest.approx(0.013, abs=5e-4)


def test_a_cluster_has_one_vote_in_the_sign_test():
    assert win_rate(np.ones(30), np.zeros(30), np.arange(3).repeat(10)).p == 0.25
