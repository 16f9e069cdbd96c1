import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from likecases.statistics import adjust_p
from likecases.statistics.multiplicity import step_down_min_p, tally


@pytest.mark.parametrize(
    ("ours", "theirs"), [("holm", "holm"), ("bonferroni", "bonferroni"), ("bh", "fdr_bh"), ("by", "fdr_by")]
)
def test_adjustments_agree_with_statsmodels(ours, theirs):
    p = np.random.default_rng(0).random(20) ** 4
    assert adjust_p(p, ours) == pytest.approx(multipletests(p, method=theirs)[1])


def test_on_independent_tests_min_p_and_max_t_are_the_step_down_of_sidak():
    nulls = np.random.default_rng(0).random((4, 100_000))
    p = np.array([0.2, 0.01, 0.03, 0.6])
    nulls[:, 0] = 1 - p
    oracle = multipletests(p, method="holm-sidak")[1]
    chunks = ((chunk[0], chunk[:, None]) for chunk in np.split(nulls, 4, axis=1))
    assert step_down_min_p(list(nulls)) == pytest.approx(oracle, abs=0.005)
    assert tally(chunks, np.zeros(4, dtype=int)).contrast_max_t == pytest.approx(oracle, abs=0.005)
