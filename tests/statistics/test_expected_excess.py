import numpy as np
import pytest

from likecases.statistics.expected_excess import expected_excess


@pytest.mark.parametrize(
    ("gap", "error", "margin"), [(0, 0.1, 0.05), (-0.1, 0.03, 0.05), (4, 3, 2), (1, 2, 0)]
)
def test_the_chance_and_the_size_match_a_simulation(gap, error, margin):
    sizes = np.abs(np.random.default_rng(0).normal(gap, error, 400_000))
    found = expected_excess(gap, error, margin)
    assert found.chance == pytest.approx(np.mean(sizes > margin), abs=0.003)
    assert found.size == pytest.approx(np.mean(sizes * (sizes > margin)), rel=0.01)


def test_a_certain_gap_counts_in_full_or_not_at_all():
    assert vars(expected_excess(-0.2, 0, 0.05)) == {"chance": 1, "size": 0.2}
    assert vars(expected_excess(0.02, 0, 0.05)) == {"chance": 0, "size": 0}
