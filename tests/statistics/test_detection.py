import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from likecases.statistics.curves import area_under_roc, curve, held_out_verdicts
from likecases.statistics.detection import accuracy_gap, beats_chance, detection
from likecases.statistics.shares import Estimate, clustered_share


def sample(count=300, skill=1.0, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random(count) < 0.3
    return np.round(rng.normal(size=count) + skill * truth, 1), truth, np.arange(count)


def test_the_measures_agree_with_scikit_learn():
    scores, truth, clusters = sample()
    flagged = scores > 0.5
    found = detection(flagged, truth, clusters)
    assert [found.tn, found.fp, found.fn, found.tp] == metrics.confusion_matrix(
        truth, flagged
    ).ravel().tolist()
    assert found.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(truth, flagged))
    assert found.precision.value == pytest.approx(metrics.precision_score(truth, flagged))
    assert found.f1.value == pytest.approx(metrics.f1_score(truth, flagged))


def test_a_measure_with_no_denominator_is_none():
    nothing = np.zeros(5, dtype=bool)
    found = detection(nothing, nothing, np.arange(5))
    assert (found.sensitivity, found.balanced_accuracy, found.precision, found.f1) == (None,) * 4


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_a_share_has_the_exact_interval_and_copies_within_a_cluster_do_not_narrow_it(hits):
    outcomes, exact = np.arange(40) < hits, stats.binomtest(hits, 40).proportion_ci()
    for copies in (1, 5):
        found = clustered_share(np.repeat(outcomes, copies), np.repeat(np.arange(40), copies))
        assert (found.low, found.high) == pytest.approx(tuple(exact), abs=0.003)


def test_the_paired_test_is_mcnemars_exact_test_when_the_labels_are_balanced():
    gains = np.r_[np.ones(10), -np.ones(2), np.zeros(28)]
    gap, p = accuracy_gap(gains, np.arange(40) % 2 == 0, np.arange(40), 2000, np.random.default_rng(0))
    assert (gap.value, p) == pytest.approx((8 / 40, stats.binomtest(10, 12).pvalue))


def test_judges_who_happen_to_agree_are_not_shown_to_be_the_same():
    gap, p = accuracy_gap(np.zeros(20), np.arange(20) < 5, np.arange(20), 100, np.random.default_rng(0))
    assert (gap.value, p) == (0, 1)
    assert gap.high > 0.2


def test_the_best_of_many_must_clear_chance_by_more():
    accuracy = Estimate(0.6, 0.51, 0.69)
    assert beats_chance(accuracy, 1)
    assert not beats_chance(accuracy, 10)
    assert not beats_chance(accuracy, 1, penalty=0.02)


def test_the_curves_agree_with_scikit_learn_where_scores_tie():
    scores, truth, clusters = sample()
    found = curve(scores, truth)
    false, true, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert np.allclose([1 - found.specificity, found.sensitivity], [false[1:], true[1:]])
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, scores))
    assert area_under_roc(scores, truth, clusters).value == pytest.approx(
        metrics.roc_auc_score(truth, scores)
    )
    at_best = metrics.balanced_accuracy_score(truth, scores >= found.best_threshold)
    assert at_best == pytest.approx((1 + np.max(true - false)) / 2)


def test_a_threshold_fitted_to_noise_earns_nothing_on_held_out_records():
    fitted, held = [], []
    for seed in range(60):
        scores, truth, clusters = sample(60, skill=0, seed=seed)
        flagged = held_out_verdicts(scores, truth, clusters, np.random.default_rng(seed))
        held.append(detection(flagged, truth, clusters).balanced_accuracy.value)
        fitted.append(
            detection(scores >= curve(scores, truth).best_threshold, truth, clusters).balanced_accuracy.value
        )
    assert np.mean(held) < 0.53 < 0.57 < np.mean(fitted)
