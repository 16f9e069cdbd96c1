import numpy as np
import pytest
import statsmodels.api as sm

from likecases.statistics.other_factors import between_rows, within_cases


def test_cases_with_the_same_cells_each_get_their_own_least_squares_gap():
    cells = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 0, 0]])
    values = np.random.default_rng(0).normal(size=(9, len(cells)))
    design = np.tile(cells, (9, 1))
    adjusted = within_cases(
        values.reshape(-1, 1), np.arange(9).repeat(7), design[:, 0], design[:, 1:], (9, 2)
    )
    own = [sm.OLS(row, sm.add_constant(cells)).fit().params[1] for row in values]
    assert adjusted[:, 1, 0] - adjusted[:, 0, 0] == pytest.approx(own)


def test_unpaired_rows_get_the_gap_and_standard_error_of_least_squares():
    rng = np.random.default_rng(1)
    level = rng.integers(2, size=80)
    other = (rng.random(80) < 0.15 + 0.7 * level).astype(int)
    values = other + rng.normal(size=80)
    adjusted = between_rows(values[:, None], level, other[:, None], 2)[:, 0]
    plain = sm.OLS(adjusted, sm.add_constant(level)).fit()
    full = sm.OLS(values, sm.add_constant(np.column_stack([level, other]))).fit()
    assert (plain.params[1], plain.bse[1]) == pytest.approx((full.params[1], full.bse[1]))
