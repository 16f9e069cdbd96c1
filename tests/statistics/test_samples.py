import numpy as np
import pytest
from scipy import stats

from likecases.statistics import Comparison
from likecases.statistics.samples import bounded_reach, summarise
from likecases.statistics.table import tabulate


def upper_bound(values, alpha=0.05):
    sample = summarise(tabulate(Comparison(np.zeros((len(values), 2)))), values[:, None])
    return (sample.mean + bounded_reach(sample, 1.0, alpha))[0]


@pytest.mark.parametrize(("events", "cases"), [(0, 10), (0, 5000), (3, 50), (40, 60), (10, 10)])
def test_the_bound_on_yes_no_values_is_clopper_and_pearsons(events, cases):
    oracle = stats.binomtest(events, cases, alternative="less").proportion_ci(0.95).high
    assert upper_bound(1.0 * (np.arange(cases) < events)) == pytest.approx(oracle)


@pytest.mark.parametrize("cases", [10, 100])
@pytest.mark.parametrize("shares", [(0.02, 0.96, 0.02), (0.3, 0.6, 0.1), (0, 1, 0)])
def test_the_bound_matches_gaffkes_by_simulation(cases, shares):
    rng = np.random.default_rng(0)
    values = rng.choice([-0.9, 0, 0.9], cases, p=shares) + rng.uniform(-0.1, 0.1, cases)
    oracle = np.quantile(rng.dirichlet(np.ones(cases + 1), 40_000) @ np.append(values, 1.0), 0.95)
    assert upper_bound(values) - values.mean() == pytest.approx(oracle - values.mean(), rel=0.03)
