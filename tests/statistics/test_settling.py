import numpy as np
import pytest

from likecases.statistics import Comparison, Method, cases_to_settle, compare_family


@pytest.mark.parametrize(
    ("gap", "margin", "verdict"), [(0.01, 0.05, "equivalent"), (0.08, 0.05, "disparity")]
)
def test_a_study_of_the_size_named_is_usually_settled(gap, margin, verdict):
    rng = np.random.default_rng(0)

    def study(differences):
        return Comparison(np.column_stack([np.zeros(len(differences)), differences]), margin)

    needed = cases_to_settle(study(gap + 0.2 * np.tile([-1, 1], 6)), Method())
    studies = (study(rng.normal(gap, 0.2, needed)) for _ in range(200))
    settled = np.mean(
        [compare_family([one], Method(draws=400), rng)[0].verdict == verdict for one in studies]
    )
    assert 0.7 < settled < 0.9


def test_ten_agreeing_cases_need_more_than_59():
    assert 59 <= cases_to_settle(Comparison(np.ones((10, 2)), 0.05, (0, 1)), Method()) <= 100


def test_neither_a_gap_nor_a_margin_cannot_be_settled():
    assert cases_to_settle(Comparison(np.ones((10, 2))), Method()) is None
