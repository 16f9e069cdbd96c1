import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from likecases.statistics.accuracy_change import compare_accuracy
from likecases.statistics.sign_flips import tail_share


def counts(truth, given, classes):
    one = np.eye(classes)
    return np.stack([one[truth] * (truth == given)[:, None], one[given], one[truth]], axis=1)


def answers(classes):
    rng = np.random.default_rng(1)
    truth = rng.integers(classes, size=80)
    return truth, *(np.where(rng.random(80) < s, truth, rng.integers(classes, size=80)) for s in (0.8, 0.55))


@pytest.mark.parametrize(("classes", "scored", "average"), [(2, 1, "binary"), (4, None, "macro")])
def test_the_measures_are_those_of_scikit_learn(classes, scored, average):
    truth, *runs = answers(classes)
    result = compare_accuracy(
        *(counts(truth, r, classes) for r in runs), scored, 10, np.random.default_rng(0)
    )
    for found, given in zip((result.before, result.after), runs, strict=True):
        others = metrics.precision_recall_fscore_support(truth, given, average=average)[:3]
        assert found == pytest.approx([metrics.accuracy_score(truth, given), *others])


def test_accuracy_has_mcnemars_exact_p_and_the_paired_t_interval():
    truth, old, new = answers(4)
    result = compare_accuracy(
        counts(truth, old, 4), counts(truth, new, 4), None, 50_000, np.random.default_rng(0)
    )
    moves = 1.0 * (new == truth) - (old == truth)
    exact = stats.binomtest(int((moves > 0).sum()), int((moves != 0).sum())).pvalue
    assert tail_share(result.null[0]) == pytest.approx(exact, abs=4 * np.sqrt(exact / 50_000))
    assert result.half_width[0] == pytest.approx(
        stats.ttest_1samp(moves, 0).confidence_interval().high - moves.mean()
    )


def test_the_same_answers_give_a_p_of_one():
    same = counts(*answers(2)[:2], 2)
    result = compare_accuracy(same, same, 1, 100, np.random.default_rng(0))
    assert [tail_share(null) for null in result.null] == [1, 1, 1, 1]
