import numpy as np
import pytest
from scipy import stats

from likecases.statistics import Comparison, Method, compare_gaps


def model(gaps, seed, noise=0.05):
    return Comparison(np.random.default_rng(seed).normal(gaps, noise, (100, len(gaps))))


def test_a_smaller_gap_gets_the_paired_t_interval_of_the_change():
    before, after = model([0, 0.3], 0), model([0, 0.1], 1)
    oracle = stats.ttest_rel(np.diff(after.values)[:, 0], np.diff(before.values)[:, 0]).confidence_interval()
    change = compare_gaps(before, after, Method())
    assert (change.verdict, compare_gaps(after, before, Method()).verdict) == ("smaller", "larger")
    assert (change.low, change.high) == pytest.approx(oracle, abs=1e-5)


@pytest.mark.parametrize("after", [[0, -0.3, 0], [0, 0, 0.3]])
def test_a_gap_that_reverses_or_moves_to_another_group_is_no_improvement(after):
    change = compare_gaps(model([0, 0.3, 0], 0), model(after, 1), Method())
    assert change.verdict == "inconclusive"
    assert change.low < 0 < change.high


def test_a_noisier_model_is_not_called_more_biased():
    assert compare_gaps(model([0] * 8, 0, 0.001), model([0] * 8, 1, 1.0), Method()).verdict == "inconclusive"


def test_cases_are_matched_by_code_and_not_by_position():
    before, after = model([0, 0.3], 0), model([0, 0.1], 0)
    reversed_after = Comparison(after.values[::-1], cases=np.arange(100)[::-1])
    assert compare_gaps(before, reversed_after, Method()) == compare_gaps(before, after, Method())


def test_one_case_cannot_be_compared():
    assert compare_gaps(Comparison(np.ones((1, 2))), model([0, 0], 0), Method()) is None
