import numpy as np
import pytest

from likecases.statistics.prevalence import corrected_rate, selection_p


@pytest.mark.parametrize(("sensitivity", "specificity"), [(0.5, 0.5), (0.6, 0.85), (0.95, 0.98)])
def test_the_corrected_rate_is_unbiased_and_its_interval_covers_the_truth(sensitivity, specificity):
    rng, clusters, found = np.random.default_rng(0), np.repeat(np.arange(200), 3), []
    for _ in range(300):
        truth = rng.random(600) < rng.beta(0.2, 1.8, 200)[clusters]
        verdicts = rng.random(600) < np.where(truth, sensitivity, 1 - specificity)
        labelled = rng.permutation(600) < 100
        found.append(corrected_rate(verdicts.astype(int), labelled, truth & labelled, clusters))
    assert np.mean([each.low <= 0.1 <= each.high for each in found]) >= 0.94
    assert np.mean([each.value for each in found]) == pytest.approx(0.1, abs=0.006)
    assert np.mean([each.high - each.low for each in found]) < 0.17


def test_a_verdict_that_no_label_checks_could_hide_any_rate():
    verdicts, labelled = np.repeat([0, 1], [80, 20]), np.arange(100) < 60
    assert corrected_rate(verdicts, labelled, np.zeros(100, dtype=bool), np.arange(100)).high > 0.2


def test_labels_that_follow_the_ranking_are_told_from_those_drawn_by_record_or_by_cluster():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(100), 8)
    scores = rng.integers(1000, size=100)[clusters] + rng.integers(50, size=800)
    verdicts = (scores > 700).astype(int)
    assert selection_p(scores, scores > 950, verdicts, clusters) < 0.001
    for units in (clusters, np.arange(800)):
        draws = [rng.permutation(units.max() + 1)[units] < 0.2 * units.max() for _ in range(200)]
        assert np.mean([selection_p(scores, each, verdicts, clusters) < 0.05 for each in draws]) < 0.09
