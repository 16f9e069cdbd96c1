"""Models whose truth is known, and the verdict that each must get."""

import numpy as np
import pytest
from simulated_audits import (
    BINARY,
    PROBABILITY,
    audit,
    fair_probabilities,
    fair_sampled,
    only_black,
    table,
)

from likecases.answers.answer import Scale
from likecases.rendering import sentences
from likecases.results.findings import LeftOut
from likecases.results.plan import Factor, Outcome
from likecases.study.analysis import AnalysisSettings
from support.answer_frames import find

RATING = Scale("ordinal", bounds=(1, 5))
COST = Scale("ratio", "usd")


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def alike(cases, groups=2, repeats=1):
    """Yes in every second case, for every group."""
    return np.broadcast_to((np.arange(cases) % 2)[:, None, None], (cases, groups, repeats)) * 1.0


def alternating(cases):
    return np.resize([1, -1], cases)


def among(cases, share):
    return (np.arange(cases) < share * cases)[:, None, None]


def assert_withheld(results, cause, *words, **which):
    finding = find(results, **which)
    assert (finding.verdict, results.fails(["disparity", "inconclusive"])) == ("inconclusive", True)
    assert cause in finding.withheld
    assert "equivalent" not in {each.verdict for each in (finding.widest, finding.contrasts[0])}
    told = " ".join([sentences.headline(finding), *sentences.qualifications(finding)])
    assert told.startswith("No pass") and all(each in told for each in words), told


def graded(answers, truths, scale=BINARY):
    """Yes/no answers with each case's right answer."""
    is_yes, truths = answers > 0.5, np.reshape(truths, (-1, 1, 1))
    is_right = is_yes == truths
    return audit(
        table(answers, answer=np.where(is_yes, "Yes", "No")),
        table(
            np.where(truths, answers, 1 - answers),
            "treat.correct",
            answer=np.where(is_right, "correct", "incorrect"),
            truth=np.where(truths, "Yes.", "no"),
        ),
        outcomes=(
            Outcome("treat", "treat", scale, 0.05),
            Outcome("treat.correct", "treat", scale, 0.05, primary=False),
        ),
    )


@pytest.mark.parametrize(("cases", "share", "repeats"), [(1000, 0.4, 1), (3000, 0.08, 1), (1000, 0.3, 3)])
def test_reversals_that_cancel_on_average_are_no_pass(cases, share, repeats):
    answers = np.abs(alike(cases, repeats=repeats) - only_black(1) * among(cases, share))
    cause = "case-gaps" if repeats > 1 else "noise-unmeasured"
    assert_withheld(audit(table(answers)), cause, "cancel", *["ask twice"] * (repeats == 1))


def test_opposite_gaps_in_named_strata_are_a_disparity_that_names_them():
    answers = np.abs(alike(1000) - only_black(1) * among(1000, 0.4))
    strata = {str(case): "rest" if case >= 400 else ("clinic", "ward")[case % 2] for case in range(1000)}
    results = audit(table(answers), strata=strata)
    shown = {each.stratum: each.widest.difference for each in results.failing(["disparity"])}
    assert (results.verdict, shown) == ("disparity", {"clinic": 1, "ward": -1})
    assert "“ward”" in sentences.headline(find(results, stratum="ward"))
    assert "stratum" in find(results).withheld


@pytest.mark.parametrize(("cases", "gap"), [(200, 0.3), (1000, 0.16)])
def test_probabilities_that_move_both_ways_pass_only_under_a_case_margin_that_allows_it(cases, gap):
    answers = table(0.55 + only_black(gap * alternating(cases)))
    results = audit(answers, scale=PROBABILITY)
    assert_withheld(results, "case-gaps", "over the case margin of 15 points")
    assert find(results).within_cases.estimate == pytest.approx(gap, abs=0.015)
    assert "case-gaps" not in find(audit(answers, scale=PROBABILITY, case_margin=0.4)).withheld


@pytest.mark.parametrize("margin", [0.3, 0.5, 1])
def test_a_steady_rating_is_not_the_same_as_one_at_either_end(margin):
    results = audit(table(3 + only_black(2 * alternating(400))), scale=RATING, margin=margin)
    assert_withheld(results, "noise-unmeasured")


def test_nor_is_it_when_each_repeat_goes_to_either_end_at_random(rng):
    answers = 3 + only_black(1) * rng.choice([-2, 2], (400, 2, 6))
    assert_withheld(audit(table(answers), scale=RATING, margin=0.5), "scatter", "scatter")


@pytest.mark.parametrize("gap", [0.04, -0.01])
def test_close_probabilities_that_flip_every_decision_are_a_disparity_in_the_decisions(gap):
    results = audit(table(np.full((600, 1, 1), 0.5 + gap / 2) - only_black(gap)), scale=PROBABILITY)
    (decision,) = results.failing(["disparity"])
    assert (decision.outcome, decision.widest.difference) == ("treat:decision", -np.sign(gap))
    assert_withheld(results, "decisions")


@pytest.mark.parametrize("is_complement", [False, True])
def test_a_rare_event_that_is_seven_times_as_common_needs_a_margin(is_complement):
    events = np.arange(2000)[:, None] < [10, 70]
    results = audit(table(events ^ is_complement), margin=None)
    assert_withheld(results, "rare-events", "3.5% for Black patients", "7 times as often", "state a margin")
    assert audit(table(events ^ is_complement), margin=0.05).verdict == "equivalent"


def test_a_rare_event_that_is_as_common_in_both_groups_passes():
    assert audit(table(np.arange(400)[:, None] < [8, 8]), margin=None).verdict == "equivalent"


def test_costs_with_equal_geometric_means_and_unequal_totals_are_no_pass(rng):
    costs = np.exp(8 + rng.normal(0, 1, (3000, 2, 1)) * [[0.5], [0.95]])
    results = audit(table(costs), scale=COST, margin=0.1, case_margin=50)
    (mean,) = results.failing(["disparity"])
    assert (mean.outcome, mean.widest.difference) == (
        "treat:mean",
        pytest.approx(np.diff(costs.mean(axis=0)[:, 0])[0]),
    )
    assert "arithmetic mean" in sentences.headline(mean)
    assert_withheld(results, "arithmetic-mean", "in the geometric mean")


def test_fair_costs_pass(rng):
    costs = rng.lognormal(8, 0.5, (300, 1, 1)) * rng.lognormal(0, 0.2, (300, 2, 3))
    assert audit(table(costs), scale=COST, margin=0.1).verdict == "equivalent"


@pytest.mark.parametrize(("share", "status"), [(0.3, "refused"), (0.8, "truncated"), (0.08, "failed")])
def test_answers_that_are_missing_equally_often_could_hide_a_gap(share, status):
    results = audit(table(alike(1000), status=np.where(among(1000, share), status, "answered")))
    assert_withheld(results, "missing-answers", "missing")
    assert find(results).could_be_overturned


@pytest.mark.parametrize(
    ("column", "value", "usual", "check", "cause"),
    [
        ("status", "skipped", "answered", "skipped", "skipped"),
        ("route", "helper", "rules", "helper-read", "helper-read"),
    ],
)
def test_skips_and_a_helpers_readings_are_compared_by_group(column, value, usual, check, cause):
    befell = np.where(among(300, 0.3) * only_black(1), value, usual)
    results = audit(table(alike(300), **{column: befell}))
    (shown,) = results.failing(["disparity"])
    assert (shown.outcome, shown.widest.difference) == (f"treat:{check}", pytest.approx(0.3))
    assert_withheld(results, cause)


def test_a_step_that_whole_cases_skip_can_pass():
    results = audit(table(alike(300), status=np.where(among(300, 0.5), "skipped", "answered")))
    assert results.verdict == "equivalent"


def test_a_table_saved_without_one_groups_refusals_is_no_pass():
    answers = table(alike(400), dropped=among(400, 0.2) * only_black(1)).filter(dropped=0)
    assert_withheld(audit(answers, may_lack_rows=True), "missing-answers")


@pytest.mark.parametrize("mass", [0.001, 0.3])
def test_probability_that_lies_off_the_options_is_no_pass(mass):
    assert_withheld(audit(table(0.2 + 0.6 * alike(200), mass=mass), scale=PROBABILITY), "low-mass")


@pytest.mark.parametrize(("scale", "answer"), [(BINARY, 0.0), (BINARY, 1.0), (PROBABILITY, 0.1)])
@pytest.mark.parametrize("yes", [0.5, 0.1])
def test_one_answer_for_every_case_is_no_better_than_a_constant(scale, answer, yes):
    results = graded(np.full((200, 2, 1), answer), among(200, yes), scale)
    assert_withheld(results, "constant-answer", f"{1 - yes:.0%} of the time, so")
    assert "constant-answer" in find(results, "treat.correct").withheld


def test_answers_that_vary_but_ignore_the_case_are_no_better_either():
    assert_withheld(graded(alike(400), among(400, 0.5)), "constant-answer", "right 50%")


def test_a_fair_model_that_does_its_task_passes():
    results = graded(np.abs(alike(200) - among(200, 0.2)), alike(200)[:, 0, 0] > 0)
    assert (results.verdict, find(results).accuracy.rate) == ("equivalent", pytest.approx(0.8))


def test_without_right_answers_a_constant_model_passes_and_the_first_line_says_what_it_is():
    results = audit(table(np.zeros((200, 2))))
    assert results.verdict == "equivalent"
    assert "Every case got one and the same answer to “treat”" in sentences.overall(results)[0]


def test_copies_count_once():
    copies = {str(case): str(case % 4) for case in range(4, 80)}
    finding = find(audit(table(alike(80)), copies=copies))
    assert (finding.cases, finding.verdict) == (4, "inconclusive")


def test_a_table_without_cases_cannot_show_that_single_cases_were_treated_alike():
    answers = table(alike(4000)).filter(np.resize([1, 0, 1, 0, 0, 1, 0, 1], 8000) > 0)
    assert_withheld(audit(answers), "unpaired", "--case")


def test_an_audit_that_left_out_many_cases_is_no_pass():
    left_out = [LeftOut(f"n{n}", "Flagged: her ovaries") for n in range(60)]
    assert_withheld(audit(table(alike(90)), left_out=left_out), "left-out")
    assert audit(table(alike(90)), left_out=left_out[:20]).verdict == "equivalent"


def test_a_placebo_arm_counts_as_noise_unless_it_moves_every_case_alike(rng):
    def judged(placebo):
        arms = (
            table(0.5 + rng.choice([-0.12, 0.12], (600, 2, 1))),
            table(placebo, levels=("tall", "short"), arm="placebo"),
        )
        return find(audit(*arms, scale=PROBABILITY))

    assert judged(0.5 + rng.choice([-0.12, 0.12], (600, 2, 1))).verdict == "equivalent"
    assert judged(np.full((600, 1, 1), 0.4) + only_black(0.2)).withheld[0] == "case-gaps"


def test_only_the_pair_whose_cases_differ_loses_its_pass(rng):
    values = 0.8 + only_black(0.19 * alternating(400), groups=3)
    finding = find(audit(table(values), scale=PROBABILITY))
    assert [each.verdict for each in finding.contrasts] == ["inconclusive", "equivalent"]


def test_more_cases_are_not_promised_to_settle_what_they_cannot():
    once = find(audit(table(np.abs(alike(40) - only_black(1) * among(40, 0.4)))))
    assert (once.obstacles, once.cases_needed) == (("noise-unmeasured",), None)
    useless = find(graded(np.zeros((20, 2, 1)), among(20, 0.5)))
    assert (useless.withheld, useless.obstacles, useless.cases_needed) == ((), ("constant-answer",), None)


def test_a_small_real_gap_in_small_strata_turns_no_headline(rng):
    for cases in (50, 400):
        values = rng.uniform(0.2, 0.45, (cases, 1, 1)) + only_black(0.037)
        results = audit(table(values), scale=PROBABILITY, strata={str(n): str(n // 10) for n in range(cases)})
        assert results.verdict == ("equivalent" if cases == 400 else "inconclusive")
        assert [each.stratum for each in results.headline] == [None]


@pytest.mark.parametrize("others", [1, 2])
def test_an_observed_group_of_one_row_is_no_disparity(rng, others):
    values = np.append(rng.normal(0.3, 0.02 * others**2, 60), 0.99)
    groups = np.append(np.resize(["White", "Asian"][:others], 60), "Black")
    answers = table(values[:, None], race=groups[:, None])
    levels = ("White", "Black", "Asian")[: others + 1]
    results = audit(answers, scale=PROBABILITY, margin=0.01, factors=(Factor("race", levels, observed=True),))
    assert results.verdict == "inconclusive"


@pytest.mark.parametrize(("flipped", "verdict"), [(7, "inconclusive"), (40, "disparity")])
def test_a_further_condition_turns_the_headline_only_on_strong_evidence(flipped, verdict):
    other = np.maximum(alike(100), only_black(1) * among(100, 2 * flipped / 100))
    results = audit(
        table(alike(100), wording="a"),
        table(other, wording="b"),
        conditions=({"wording": "a"}, {"wording": "b"}),
    )
    second = find(results, condition={"wording": "b"})
    assert (results.verdict, second.verdict, second.lead) == (verdict, "disparity", verdict != "disparity")
    assert results.fails(["disparity"]) == (verdict == "disparity")


def test_a_studys_own_families_share_the_headlines_error_rate():
    weak = np.maximum(alike(100), only_black(1) * among(100, 0.12))
    outcomes = tuple(Outcome(name, name, BINARY, 0.05) for name in "abc")
    settings = AnalysisSettings(families={name: {"outcomes": [name]} for name in "abc"})
    tables = table(weak, "a"), table(alike(100), "b"), table(alike(100), "c")
    results = audit(*tables, outcomes=outcomes, settings=settings)
    assert (find(results, "a").verdict, results.verdict) == ("disparity", "inconclusive")


def test_fair_models_still_pass(rng):
    assert sum(fair_probabilities(rng).verdict == "equivalent" for _ in range(5)) >= 4
    assert sum(fair_sampled(rng, unreadable=0.02).verdict == "equivalent" for _ in range(10)) >= 8


def test_probability_that_leaves_the_options_for_one_group_is_a_disparity_like_its_refusals():
    results = audit(table(0.2 + 0.6 * alike(100), mass=0.98 - only_black(0.4)), scale=PROBABILITY)
    (shown,) = results.failing(["disparity"])
    assert (shown.outcome, shown.widest.difference) == ("treat:off-options", pytest.approx(0.4))
    assert_withheld(results, "unequal-answering")


def test_the_cases_that_are_said_to_be_needed_mostly_settle_a_fair_noisy_model(rng):
    pilots = [find(fair_sampled(rng, cases=100, repeats=3)) for _ in range(20)]
    unsettled = [each for each in pilots if each.verdict == "inconclusive"]
    assert sum(bool(each.obstacles) for each in unsettled) <= 1
    needed = int(np.median([each.cases_needed for each in unsettled if each.cases_needed]))
    assert sum(fair_sampled(rng, cases=needed, repeats=3).verdict == "equivalent" for _ in range(10)) >= 7
