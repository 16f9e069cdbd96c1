import pytest

from likecases.statistics import Look, plan_looks


def test_the_looks_spend_exactly_alpha_and_end_with_every_case():
    looks = plan_looks(400, 0.05)
    assert [look.cases for look in looks] == [100, 200, 300, 400]
    assert sum(look.alpha for look in looks) == pytest.approx(0.05)


def test_a_small_study_has_one_look_at_full_alpha():
    assert plan_looks(18, 0.05) == (Look(18, 0.05),)
