import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from likecases.statistics.share_gaps import share_gaps, share_reach


@pytest.mark.parametrize(("first", "second"), [(0, 0), (56, 48), (70, 3)])
def test_intervals_are_newcombes_and_against_exact_shares_wilsons(first, second):
    ours, theirs = np.array(first / 70), np.array(second / 80)
    newcombe = confint_proportions_2indep(first, 70, second, 80, method="newcomb")
    low, high = proportion_confint(first, 70, method="wilson")
    assert share_gaps(ours, 70, theirs, 80) == pytest.approx(newcombe)
    assert share_gaps(ours, 70, theirs, None) == pytest.approx((low - theirs, high - theirs))
    assert share_reach(first / 70, 70) == pytest.approx((high - low) / 2)
