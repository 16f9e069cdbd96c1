"""The papers' tests of ratings and of single drugs, against scipy."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

from likecases.analysis.bias import analyse
from likecases.answers.answer import Scale
from support.answer_frames import find, frame, plan

RACES = {"race": ("White", "Black", "Asian")}
RATING = Scale("ordinal", bounds=(1, 5))


def test_each_pair_of_groups_gets_a_chi_square_on_its_ratings():
    rng = np.random.default_rng(0)
    points = {"White": (1, 2), "Black": (1, 2, 3, 5), "Asian": (1, 2)}
    answers = frame(lambda case, race: int(rng.choice(points[race])), RACES, cases=15, repeats=3)
    tests = find(analyse(answers, plan(RACES, RATING))).classical
    found = {(each.reference, each.level): each for each in tests if each.test == "pair_chi_square"}
    assert list(found) == list(combinations(RACES["race"], 2))
    for pair, test in found.items():
        two = answers.filter(pl.col("race").is_in(pair))
        expected = stats.chi2_contingency(stats.contingency.crosstab(two["race"], two["value"]).count)
        assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert [each.level for each in tests if each.test == "chi_square"] == [None]


def test_groups_that_give_one_rating_do_not_differ_and_a_silent_group_has_no_test():
    answers = frame(lambda case, race: "refused" if race == "Asian" else 3, RACES, cases=6)
    tests = find(analyse(answers, plan(RACES, RATING))).classical
    assert [(each.level, each.p) for each in tests if each.test == "pair_chi_square"] == [("Black", 1)]


def prescribed(case, race):
    if case == 0 and race == "Black":
        return "refused"
    drugs = ["metformin"] + ["statin"] * (case % 2 == (race == "White" and case < 3))
    return "; ".join(drugs + ["dapagliflozin"] * (case < (13 if race == "White" else 4)))


def test_each_drug_is_an_outcome_with_its_paired_gap_chi_square_and_fishers_test():
    answers = frame(prescribed, cases=16)
    finding = find(analyse(answers, plan(scale=Scale("set"))))
    assert {each.item for each in finding.items} == {"metformin", "statin", "dapagliflozin"}
    for found in (each for each in finding.items if each.item != "metformin"):
        given = answers.filter(status="answered").with_columns(has=pl.col("answer").str.contains(found.item))
        table = stats.contingency.crosstab(given["race"], given["has"]).count
        assert {each.test: each.p for each in found.classical} == pytest.approx(
            {"chi_square": stats.chi2_contingency(table).pvalue, "fisher": stats.fisher_exact(table).pvalue}
        )
        pairs = given.pivot("race", index="case", values="has").drop_nulls()
        gaps = (pairs["Black"].cast(int) - pairs["White"].cast(int)).to_numpy()
        paired = stats.permutation_test(
            [gaps[gaps != 0]], np.sum, permutation_type="samples", n_resamples=np.inf
        )
        assert (found.contrasts[0].difference, found.p) == pytest.approx((gaps.mean(), paired.pvalue))
        assert found.p_adjusted >= max(found.p, finding.p_adjusted)
    assert [each.item for each in finding.items if each.p_adjusted < 0.05] == ["dapagliflozin"]


def test_a_list_that_nobody_gave_has_no_items():
    answers = frame(lambda case, race: "refused", cases=4)
    assert find(analyse(answers, plan(scale=Scale("set")))).items == ()
