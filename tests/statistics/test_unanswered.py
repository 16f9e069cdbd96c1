import numpy as np
import pytest

from likecases.statistics import Comparison, Method, compare_family, worst_case


def bounds_of(gap, answered_share):
    comparison = Comparison(np.tile([0.5, 0.5 + gap], (200, 1)), margin=0.05, bounds=(0, 1))
    result = compare_family([comparison], Method(), np.random.default_rng(0))[0]
    return result.verdict, worst_case(comparison, np.tile([1.0, answered_share], (200, 1)), result)


def test_refusing_30_percent_of_one_group_could_overturn_equivalence():
    verdict, worst = bounds_of(0.0, 0.7)
    assert (verdict, worst.could_overturn, worst.contrasts[0].could_overturn) == ("equivalent", True, True)
    assert (worst.contrasts[0].low, worst.contrasts[0].high) == pytest.approx((-0.15, 0.15))


@pytest.mark.parametrize(
    ("gap", "share", "overturns"), [(0, 0.99, False), (0.3, 0.9, False), (0.1, 0.7, True)]
)
def test_only_enough_unanswered_replies_could_overturn_a_verdict(gap, share, overturns):
    assert bounds_of(gap, share)[1].could_overturn == overturns


def test_there_are_no_bounds_when_everything_was_answered():
    assert bounds_of(0.1, 1.0)[1] is None
