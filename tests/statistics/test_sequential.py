import numpy as np
import pytest

from likecases.statistics import Comparison, Look, Method, compare_family, plan_looks


def test_the_looks_spend_exactly_alpha_and_end_with_every_case():
    looks = plan_looks(400, 0.05)
    assert [look.cases for look in looks] == [100, 200, 300, 400]
    assert sum(look.alpha for look in looks) == pytest.approx(0.05)


def test_a_small_study_has_one_look_at_full_alpha():
    assert plan_looks(18, 0.05) == (Look(18, 0.05),)


@pytest.mark.parametrize(
    ("gap", "margin", "stops"), [(0.04, 0.05, False), (0.04, None, True), (0.2, 0.05, True)]
)
def test_a_disparity_stops_a_run_only_if_it_is_shown_to_exceed_the_margin(gap, margin, stops):
    values = np.column_stack([np.zeros(40), gap + np.linspace(-0.1, 0.1, 40)])
    results = compare_family([Comparison(values, margin)], Method(), np.random.default_rng(0))
    assert (results[0].verdict, results[0].settled) == ("disparity", stops)
