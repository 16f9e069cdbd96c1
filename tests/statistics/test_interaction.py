import numpy as np

from likecases.statistics import Comparison, Method, interaction_p


def p_of(cells, **options):
    return interaction_p(
        Comparison(cells.reshape(len(cells), -1), **options), (3, 2), Method(), np.random.default_rng(0)
    )


def test_effects_that_add_have_no_interaction_even_with_missing_cells():
    rng = np.random.default_rng(0)
    cells = rng.normal(1, 1, (40, 3, 1)) + rng.normal(2, 1, (40, 1, 2))
    cells[:20, 1, 1] = np.nan
    assert p_of(cells) == 1


def test_a_gap_in_one_crossed_group_is_an_interaction():
    cells = np.random.default_rng(0).normal(0, 0.1, (40, 3, 2))
    cells[:, 1, 1] += 0.3
    assert p_of(cells) < 0.001


def test_ratios_that_multiply_have_no_interaction():
    cells = np.arange(1.0, 21.0)[:, None, None] * np.outer([1, 2, 3], [1, 5])
    assert p_of(cells, ratio=True) == 1
    assert p_of(cells) < 0.001
