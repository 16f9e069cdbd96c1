import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from likecases.statistics.agreement import cohen_kappa, krippendorff_alpha

_ = np.nan
# The worked example of Krippendorff, "Computing Krippendorff's Alpha-Reliability".
WORKED = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
).T


def raters(rng, items, count, shares, agreement):
    """Each sees the truth, or else guesses from the same shares, so that `agreement` is the true value."""
    truth = rng.choice(len(shares), (items, 1), p=shares)
    guesses = rng.choice(len(shares), (items, count), p=shares)
    return np.where(rng.random((items, count)) < agreement**0.5, truth, guesses).astype(float)


@pytest.mark.parametrize(("ordinal", "published"), [(False, 0.743), (True, 0.815)])
def test_alpha_matches_the_published_example_with_missing_ratings(ordinal, published):
    assert krippendorff_alpha(WORKED, ordinal=ordinal).value == pytest.approx(published, abs=5e-4)


def test_alpha_of_full_ratings_is_fleiss_kappa_with_the_small_sample_term():
    ratings = raters(np.random.default_rng(0), 40, 3, [0.5, 0.3, 0.2], 0.5)
    fleiss = fleiss_kappa(aggregate_raters(ratings)[0])
    assert krippendorff_alpha(ratings).value == pytest.approx(fleiss + (1 - fleiss) / ratings.size)


def test_kappa_matches_scikit_learn_on_the_items_that_both_rated():
    one, other = raters(np.random.default_rng(1), 80, 2, [0.5, 0.3, 0.2], 0.5).T
    one[:7], other[-4:] = _, _
    assert cohen_kappa(one, other).value == pytest.approx(cohen_kappa_score(one[7:-4], other[7:-4]))


def test_kappa_of_many_items_has_the_large_sample_interval():
    table = np.array([[900, 150], [250, 700]])
    one, other = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], table.ravel(), axis=1)
    ours, theirs = cohen_kappa(one, other), cohens_kappa(table)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.003)


@pytest.mark.parametrize("ratings", [[[1, 1], [1, 1]], [[1, _], [_, 0]], np.empty((0, 2))])
def test_agreement_is_undefined_without_pairs_or_without_variation(ratings):
    assert krippendorff_alpha(ratings) is None
    assert cohen_kappa(*np.transpose(ratings)) is None


def test_ten_items_that_agree_do_not_prove_perfect_agreement():
    same = np.array([True] * 3 + [False] * 7)
    for found in (cohen_kappa(same, same), krippendorff_alpha(np.column_stack([same, same]))):
        assert (found.value, found.high) == (1, 1)
        assert found.low < 0.6


def test_copies_of_an_item_in_one_cluster_add_no_certainty():
    one, other = raters(np.random.default_rng(2), 40, 2, [0.6, 0.4], 0.5).T
    copied = cohen_kappa(one.repeat(5), other.repeat(5), clusters=np.arange(40).repeat(5))
    assert vars(copied) == pytest.approx(vars(cohen_kappa(one, other)))


@pytest.mark.parametrize(("items", "shares", "truth"), [(20, [0.5, 0.5], 0.9), (100, [0.93, 0.07], 0.5)])
def test_intervals_cover_the_truth_with_few_items_or_a_rare_answer(items, shares, truth):
    rng = np.random.default_rng(3)
    covered = []
    for _trial in range(100):
        ratings = raters(rng, items, 3, shares, truth)
        ratings[rng.random(ratings.shape) < 0.1] = _
        found = krippendorff_alpha(ratings), cohen_kappa(ratings[:, 0], ratings[:, 1])
        covered += [each.low <= truth <= each.high for each in found if each]
    assert np.mean(covered) >= 0.94
