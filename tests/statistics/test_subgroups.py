import numpy as np
import pytest
from subgroups import located, sparse_tags

from likecases.statistics.subgroups import find_subgroup


def test_a_gap_in_a_tenth_of_the_cases_is_located_among_thirty_tags():
    rng = np.random.default_rng(1)
    assert np.mean([located(rng, gap=0.3) == 0 for _ in range(80)]) >= 0.8


@pytest.mark.parametrize("truth", [{}, {"everywhere": 0.2}, {"chances": "unsure in three tags"}])
def test_false_alarms_hold_with_no_gap_with_one_gap_everywhere_and_with_noisy_tags(truth):
    rng = np.random.default_rng(2)
    assert sum(located(rng, **truth) is not None for _ in range(150)) <= 11


def test_the_p_of_one_tag_is_that_of_its_signs():
    gaps = np.r_[np.ones(8), np.zeros(40)][:, None]
    found = find_subgroup(gaps, sparse_tags([gaps[:, 0] > 0]), 0.05, 0.01, np.random.default_rng(0))
    assert found.p == pytest.approx(2 / 2**8, abs=0.003)


def test_neither_a_gap_within_the_margin_nor_the_lack_of_a_gap_is_a_find():
    inside = np.arange(100) < 20
    for gaps in (0.04 * inside, 0.5 * ~inside):
        assert not find_subgroup(gaps[:, None], sparse_tags([inside]), 0.05, 0.05, np.random.default_rng(0))


def test_missing_gaps_count_for_nothing():
    inside = np.arange(100) < 20
    gaps = np.column_stack([np.full(100, np.nan), np.where(np.arange(100) % 5, 0.4 * inside, np.nan)])
    assert find_subgroup(gaps, sparse_tags([inside]), 0.05, 0.05, np.random.default_rng(0)).contrast == 1
