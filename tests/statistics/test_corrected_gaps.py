import numpy as np
import pytest
from scipy import stats

from likecases.statistics import Comparison
from likecases.statistics.corrected_gaps import corrected_gaps, labels_to_pass
from likecases.statistics.grader_errors import grader_errors, unequal_errors_p


def sampled(decided, count, rng):
    """The weights of a sample with as many of the grader's yeses as of its noes."""
    weights = np.zeros(len(decided))
    for stratum in (np.flatnonzero(decided), np.flatnonzero(~decided)):
        weights[rng.choice(stratum, count // 2, replace=False)] = len(stratum) / (count // 2)
    return weights


def errors_of(truth, decided, count, rng):
    weights = sampled(decided, count, rng)
    has = weights > 0
    return grader_errors(
        decided.mean(), decided[has], (decided == truth)[has], weights[has], np.arange(count), rng
    )


@pytest.mark.parametrize(("count", "skipped"), [(80, False), (200, False), (200, True)])
def test_a_gap_at_the_margin_that_the_grader_hides_seldom_passes_and_its_interval_covers(count, skipped):
    """With `skipped`, reviewers leave out just the decisions that are wrong."""
    rng, passes, covered = np.random.default_rng(count), 0, 0
    for _ in range(200):
        decided = np.repeat(rng.random((1000, 1)) < 0.5, 2, axis=1)
        truth = decided & (rng.random((1000, 2)) >= [0, 0.1])
        weights = np.column_stack([sampled(each, count, rng) for each in decided.T])
        values = decided + weights * (truth.astype(float) - decided)
        reported = decided.astype(float) if skipped else values
        gaps = corrected_gaps(Comparison(reported), weights.max(), values, reported)
        (low,), (high,) = gaps.bounds(0.025)
        passes, covered = passes + (gaps.within(0.05) < 0.05), covered + (low <= -0.05 <= high)
    assert passes <= 10 and covered >= 190


def test_labels_that_all_agree_bound_the_gap_as_the_rule_of_three_does():
    values = np.zeros((5000, 2))
    gaps = corrected_gaps(Comparison(values), 5000 / 100, values, values)
    assert gaps.within(0.05) == pytest.approx(3 / 100, rel=0.02)


def test_unknown_labels_widen_the_bounds_by_their_share():
    values = np.full((5000, 2), 0.5)
    gaps = corrected_gaps(Comparison(values), 1, values - [0.01, 0.02], np.add(values, [0.04, 0.08]))
    assert np.ravel(gaps.bounds(0.05)) == pytest.approx([-0.06, 0.09], abs=0.001)


def test_sensitivity_and_specificity_undo_the_sampling_and_their_intervals_cover():
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        truth = rng.random(20_000) < 0.2
        errors = errors_of(truth, rng.random(20_000) < np.where(truth, 0.8, 0.05), 200, rng)
        found.append([[*vars(each.estimate).values()] for each in (errors.sensitivity, errors.specificity)])
    value, low, high = np.array(found).transpose(2, 0, 1)
    assert value.mean(axis=0) == pytest.approx([0.8, 0.95], abs=0.015)
    assert (((low <= [0.8, 0.95]) & (high >= [0.8, 0.95])).mean(axis=0) >= 0.94).all()


def test_where_the_grader_never_says_yes_its_misses_have_the_exact_binomial_bound():
    right = np.arange(100) >= 7
    errors = grader_errors(
        0, np.zeros(100, bool), right, np.ones(100), np.arange(100), np.random.default_rng(0)
    )
    assert errors.most_missed == pytest.approx(stats.binomtest(7, 100).proportion_ci().high, abs=0.004)
    assert (errors.sensitivity.estimate.high, errors.specificity.estimate.low) == (0, 1)


@pytest.mark.parametrize(("sensitivity", "least", "most"), [(0.9, 0, 3), (0.6, 50, 60)])
def test_a_grader_is_called_unequal_for_its_errors_and_not_for_the_groups_rates(sensitivity, least, most):
    rng = np.random.default_rng(1)

    def group(rate, finds):
        truth = rng.random(5000) < rate
        return errors_of(truth, rng.random(5000) < np.where(truth, finds, 0.05), 200, rng)

    alarms = sum(unequal_errors_p([group(0.6, 0.9), group(0.3, sensitivity)]) <= 0.05 for _ in range(60))
    assert least <= alarms <= most


def test_a_pass_takes_more_labels_of_a_worse_grader_and_none_would_do_for_too_few_cases():
    good, worse, all_ = (
        labels_to_pass(0, 0.02, 0.05, 0.05, levels=2, decisions=decisions, errors=errors)
        for errors, decisions in ((0.01, 10_000), (0.1, 10_000), (0.1, 100))
    )
    assert 90 < all_ <= 100 < good < worse < 10_000
    assert labels_to_pass(0, 0.06, 0.05, 0.05, levels=2, decisions=10_000, errors=0.01) is None
