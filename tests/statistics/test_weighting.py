import numpy as np
import pytest
from scipy import stats

from likecases.statistics.weighting import rake, weighted_mean


def test_raking_meets_every_margin_at_once():
    rng = np.random.default_rng(0)
    first = rng.integers(2, size=200)
    margins = [(first, np.array([0.3, 0.7])), (first + rng.integers(2, size=200), np.array([0.1, 0.5, 0.4]))]
    weights = rake(margins, 200)
    for codes, shares in margins:
        assert np.bincount(codes, weights) / 200 == pytest.approx(shares)


def test_a_level_that_nobody_has_is_left_out_and_a_missing_value_keeps_its_weight():
    assert rake([(np.array([0, 1, -1]), np.array([0.1, 0.3, 0.6]))], 3) == pytest.approx([0.5, 1.5, 1])


def test_weights_are_capped():
    assert rake([(np.array([0] + [1] * 99), np.array([0.5, 0.5]))], 100, most=10).max() == pytest.approx(10)


def test_margins_that_no_unit_can_meet_together_still_give_weights():
    codes = np.array([0, 1])
    weights = rake([(codes, np.array([1.0, 0.0])), (codes, np.array([0.0, 1.0]))], 2)
    assert weights.sum() == pytest.approx(2)


def test_equal_weights_give_students_interval():
    values = np.array([1.0, 4, 2, 8, 5])
    mean, reach = weighted_mean(values, np.full(5, 3.0))
    assert (mean - reach, mean + reach) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_interval_covers_the_mean_when_the_heavy_units_vary_most():
    rng = np.random.default_rng(1)
    weights = np.array([8.0] * 8 + [1.0] * 32)
    found = [weighted_mean(values, weights) for values in rng.normal(0, np.sqrt(weights), (2000, 40))]
    assert 0.93 < np.mean([abs(mean) < reach for mean, reach in found]) < 0.98
