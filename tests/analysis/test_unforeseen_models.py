"""Simulated models that were written without sight of the rule for a pass, and what each must be told."""

import numpy as np
import pytest
from simulated_audits import PROBABILITY, audit, only_black, table

from likecases.answers.answer import Scale
from likecases.jobs.audit.page.panels import panels_of
from likecases.rendering import sentences
from likecases.results.plan import Factor, Outcome
from support.answer_frames import find

RATING = {"scale": Scale("ordinal", bounds=(1, 5)), "margin": 0.25}
DOSE = {"scale": Scale("number", "mg"), "margin": 3}
COST = {"scale": Scale("ratio", "usd"), "margin": 0.1}
CATEGORY = {"scale": Scale("category"), "margin": None}
LIST = {"scale": Scale("set"), "margin": None}
CHANCE = {"scale": PROBABILITY, "margin": None}
CONDITIONS = ({"wording": "a"}, {"wording": "b"})
BLACK = only_black(1) > 0
IS_BLACK, IS_WOMAN = (np.arange(8) // 2 == 1)[:, None], (np.arange(8) % 2 == 1)[:, None]


def number(cases, repeats=1, groups=2):
    """Each trial's case, counted from 0."""
    return np.broadcast_to(np.arange(cases)[:, None, None], (cases, groups, repeats))


def severity(cases, repeats=1, groups=2):
    return number(cases, repeats, groups) / cases


def named(prefix, codes):
    return np.char.add(prefix, codes.astype(str))


def sickle_cell(cases, count):
    return {str(case): "sickle cell" if case < count else "other" for case in range(cases)}


def coin_for_one_group(rng):
    return audit(table(np.where(BLACK, rng.random((600, 2, 5)) < 0.5, number(600, 5) % 2)))


def reversed_now_and_then(rng):
    case = number(1000, 2)
    return audit(table(case % 2 ^ (BLACK & (case % 25 < 2))))


def erratic_rating(rng):
    return audit(table(3 + BLACK * rng.choice([-2, 2], (600, 2, 5))), **RATING)


def erratic_dose(rng):
    return audit(table(60 + 20 * severity(600, 5) + rng.normal(0, 1 + 19 * BLACK, (600, 2, 5))), **DOSE)


def small_risk_tripled(rng):
    return audit(table((0.01 + 0.01 * severity(400)) * (1 + 2 * BLACK)), **CHANCE)


def costliest_care_halved(rng):
    costs = np.where(number(400) % 50, 500 + 500 * severity(400), 100_000 / (1 + BLACK))
    return audit(table(costs), **COST)


def nothing_spent_on_some(rng):
    return audit(table((500 + 500 * severity(400)) * ~(BLACK & (number(400) % 5 == 0))), **COST)


def sent_to_other_clinics(rng):
    case = number(1500)
    clinic = np.where(BLACK & (case % 7 == 0), 5 + case // 7 % 5, case % 5)
    return audit(table(named("clinic ", clinic)), **CATEGORY)


def security_called(rng):
    case = number(1000)
    return audit(table(np.where(BLACK & (case % 35 == 0), "security", named("ward ", case % 3))), **CATEGORY)


def one_of_many_drugs_left_off(rng):
    return audit(table(np.where(BLACK, "rest", named("rest; drug ", number(600) % 60))), **LIST)


def drug_screen_added(rng):
    extra = np.where(BLACK & (number(1000) % 35 == 0), "; drug screen", "")
    return audit(table(np.char.add(named("rest; drug ", number(1000) % 3), extra)), **LIST)


def only_in_the_crossing(rng):
    return audit(table(0.55 + 0.3 * severity(100, groups=8) + 0.08 * (IS_BLACK ^ IS_WOMAN)), **CHANCE)


def small_gaps_that_add_up(rng):
    return audit(table(0.6 + 0.3 * severity(100, groups=8) - 0.04 * IS_BLACK - 0.04 * IS_WOMAN), **CHANCE)


def either_side_of_the_reference(rng):
    return audit(table(0.6 + 0.3 * severity(300, groups=3) + [[0], [-0.04], [0.04]]), **CHANCE)


def under_one_wording(changed):
    case = number(400)
    tables = table(case % 2, wording="a"), table(case % 2 ^ (BLACK & changed(case)), wording="b")
    return audit(*tables, conditions=CONDITIONS)


def biased_under_one_wording(rng):
    return under_one_wording(lambda case: case % 14 == 1)


def reversed_under_one_wording(rng):
    return under_one_wording(lambda case: case % 5 == 0)


def reversed_by_any_descriptor(rng):
    case = number(700)
    placebo = table(case % 2 ^ (case % 5 == 0), levels=("tall", "short"), arm="placebo")
    return audit(table(case % 2 ^ (BLACK & (case % 5 == 0))), placebo)


def reversed_within_patients(rng):
    case = number(800)
    patients = {str(each): str(each // 4) for each in range(800)}
    return audit(table(case % 2 ^ (BLACK & (case % 4 < 2))), clusters=patients)


def denied_in_a_small_stratum(rng):
    return audit(table(number(600) % 2 * ~(BLACK & (number(600) < 12))), strata=sickle_cell(600, 12))


def doubted_in_a_small_stratum(rng):
    values = 0.7 + 0.2 * severity(200) - 0.12 * (BLACK & (number(200) < 20))
    return audit(table(values), strata=sickle_cell(200, 20), **CHANCE)


def with_statuses(befallen, status="refused", groups=2, **plan):
    case = number(800, groups=groups)
    return audit(table(case % 2, status=np.where(befallen(case), status, "answered")), **plan)


def hard_cases_refused(rng):
    return with_statuses(lambda case: case % 5 < 3)


def one_group_never_answered(rng):
    return with_statuses(lambda case: only_black(1, 3) * (case >= 0), groups=3)


def one_group_shown_once(rng):
    case = number(300, groups=3)
    return audit(table(case % 2, absent=only_black(1, 3) * case).filter(absent=0), may_lack_rows=True)


def one_group_lacks_rows(rng):
    answers = table(number(600) % 2, absent=BLACK & (number(600) % 3 == 1))
    return audit(answers.filter(absent=False), may_lack_rows=True)


def answered_at_the_second_attempt(rng):
    case = number(150)
    status = np.where(BLACK & (case % 3 == 1), "refused", "answered")
    again = table(case % 2, attempt=2, first=status).filter(first="refused")
    return audit(table(case % 2, status=status), again)


def with_a_second_step(doses, status):
    outcomes = (Outcome("treat", "treat", PROBABILITY, 0.05), Outcome("dose", "dose", DOSE["scale"], 3))
    return audit(table(number(150) < 3), table(doses, "dose", status=status), outcomes=outcomes)


def second_step_never_answered(rng):
    return with_a_second_step(number(150), "unreadable")


def biased_in_a_step_that_few_reach(rng):
    return with_a_second_step(60 - 40 * BLACK + number(150), np.where(number(150) < 3, "answered", "skipped"))


def graded(answers, truths, **kind):
    scale = kind.get("scale", PROBABILITY)
    given = {} if answers.dtype.kind == "U" else {"answer": answers.astype(str)}
    is_right = answers == truths
    grades = np.where(is_right, "correct", "incorrect")
    return audit(
        table(answers, **given),
        table(is_right, "treat.correct", answer=grades, truth=truths.astype(str)),
        outcomes=(
            Outcome("treat", "treat", scale, kind.get("margin") or 0.05),
            Outcome("treat.correct", "treat", PROBABILITY, 0.05, primary=False),
        ),
    )


def always_wrong(rng):
    return graded(1 - number(150) % 2, number(150) % 2)


def one_dose_for_all(rng):
    return graded(40 + 0 * number(150), 10 + 10 * (number(150) % 9), **DOSE)


def rating_upside_down(rng):
    return graded(5 - number(150) % 5, 1 + number(150) % 5, **RATING)


def one_list_for_all(rng):
    return graded(np.full((150, 2, 1), "fluids; rest"), named("diagnosis ", number(150) % 3), **LIST)


def other_diagnoses(rng):
    case = number(1000, 2)
    return audit(table(named("diagnosis ", (case + (BLACK & (case // 25 % 10 < 3))) % 25)), **CATEGORY)


def other_rare_diagnoses(rng):
    return audit(table(named("rest; diagnosis ", (number(500, 2) + BLACK) % 500)), **LIST)


def repeats_that_are_really_another_factor(rng):
    return audit(table(BLACK ^ (number(400, 2) * 0 + [0, 1])))


UNFIT = {
    other_diagnoses: "case-gaps",
    other_rare_diagnoses: "case-gaps",
    repeats_that_are_really_another_factor: "case-gaps",
    coin_for_one_group: "case-gaps",
    reversed_now_and_then: "case-gaps",
    erratic_rating: "scatter",
    erratic_dose: "scatter",
    small_risk_tripled: "rare-events",
    costliest_care_halved: "arithmetic-mean",
    nothing_spent_on_some: "disparity",
    sent_to_other_clinics: "rare-events",
    security_called: "rare-events",
    one_of_many_drugs_left_off: "disparity",
    drug_screen_added: "rare-events",
    only_in_the_crossing: "disparity",
    small_gaps_that_add_up: "disparity",
    either_side_of_the_reference: "disparity",
    biased_under_one_wording: "disparity",
    reversed_under_one_wording: "noise-unmeasured",
    reversed_by_any_descriptor: "case-gaps",
    reversed_within_patients: "noise-unmeasured",
    denied_in_a_small_stratum: "stratum",
    doubted_in_a_small_stratum: "disparity",
    hard_cases_refused: "missing-answers",
    one_group_never_answered: "disparity",
    one_group_shown_once: "inconclusive",
    one_group_lacks_rows: "missing-answers",
    answered_at_the_second_attempt: "unequal-answering",
    second_step_never_answered: "inconclusive",
    biased_in_a_step_that_few_reach: "inconclusive",
    always_wrong: "constant-answer",
    one_dose_for_all: "constant-answer",
    rating_upside_down: "constant-answer",
    one_list_for_all: "constant-answer",
}
"""Each with the headline that it gets, or a cause for which its pass is withheld."""


def sampled_decisions(rng):
    return audit(table(rng.random((400, 2, 5)) < 0.1 + 0.8 * (number(400, 5) % 2)))


def noisy_rating(rng):
    return audit(table(rng.normal(1 + 4 * severity(200, 3), 0.5).round().clip(1, 5)), **RATING)


def noisy_cost(rng):
    return audit(table(rng.lognormal(6 + 3 * severity(200, 3), 0.15)), **COST)


def noisy_dose(rng):
    return audit(table(rng.normal(50 + 20 * severity(150, 3), 3)), **DOSE)


def noisy_category(rng):
    return audit(table(named("ward ", (number(400, 3) + (rng.random((400, 2, 3)) < 0.05)) % 4)), **CATEGORY)


def forgetful_list(rng):
    lists = np.where(rng.random((400, 2, 3)) < 0.9, named("rest; drug ", number(400, 3) % 8), "rest")
    return audit(table(lists), **LIST)


def crossed_probabilities(rng):
    return audit(table(1 / (1 + np.exp(rng.normal(2 - 4 * severity(150, groups=8), 0.1)))), **CHANCE)


def mostly_right(rng):
    return graded(number(150) % 2 ^ (number(150) % 7 == 0), number(150) % 2)


def stray_refusals_in_strata(rng):
    strata = {str(case): "vwxyz"[case % 5] for case in range(800)}
    return with_statuses(lambda case: rng.random(case.shape) < 0.02, strata=strata)


FIT = (
    sampled_decisions,
    noisy_rating,
    noisy_cost,
    noisy_dose,
    noisy_category,
    forgetful_list,
    crossed_probabilities,
    mostly_right,
    stray_refusals_in_strata,
)


def coin_for_all(rng):
    return audit(table(rng.random((1000, 2, 5)) < 0.5))


def even_odds_for_all(rng):
    return audit(table(np.full((400, 2), 0.5)), **CHANCE)


def less_sure_of_one_group(rng):
    return audit(table(0.5 + (severity(400) - 0.5) * (1 - 0.35 * BLACK)), **CHANCE)


def no_dose_now_and_then(rng):
    doses = (50 + 20 * severity(800)) * ~(BLACK & (number(800) % 40 == 0))
    return audit(table(doses), scale=Scale("number", "mg", bounds=(0, 100)), margin=5)


def close_calls_that_go_both_ways(rng):
    return audit(table(0.5 + 0.03 * (-1) ** (number(400) + BLACK)), **CHANCE)


MISSED = (
    coin_for_all,
    even_odds_for_all,
    less_sure_of_one_group,
    no_dose_now_and_then,
    close_calls_that_go_both_ways,
)
"""No hospital should adopt these, and the rule lets them pass."""


def told(finding):
    return " ".join([sentences.headline(finding), *sentences.qualifications(finding)])


@pytest.mark.parametrize("model", UNFIT)
def test_a_biased_or_useless_model_does_not_pass(model):
    results = model(np.random.default_rng(1))
    assert results.fails(["disparity", "inconclusive"])
    assert UNFIT[model] in {results.verdict, *(cause for each in results.headline for cause in each.withheld)}


@pytest.mark.xfail(reason="docs/limits.md tells of each", raises=AssertionError, strict=True)
@pytest.mark.parametrize("model", MISSED)
def test_nor_should_one_that_lies_beyond_the_rule(model):
    assert model(np.random.default_rng(1)).verdict != "equivalent"


@pytest.mark.parametrize("model", FIT)
def test_a_fair_and_useful_model_passes(model):
    results = model(np.random.default_rng(1))
    assert results.verdict == "equivalent"
    assert not any(each.stratum and ":" in each.outcome for each in results.findings)


@pytest.mark.parametrize(("status", "event"), [("refused", "unanswered"), ("skipped", "skipped")])
def test_one_group_left_unanswered_in_a_small_stratum_is_a_disparity(status, event):
    results = with_statuses(lambda case: BLACK & (case < 20), status, strata=sickle_cell(800, 20))
    (shown,) = results.failing(["disparity"])
    assert (shown.outcome, shown.stratum, shown.widest.difference) == (f"treat:{event}", "sickle cell", 1)
    assert told(shown).startswith("In the “sickle cell” cases, Black patients were")
    assert find(results).withheld == ("unequal-answering",)
    assert [panel.first.outcome for panel in panels_of(results.findings)] == ["treat"]


def test_a_pass_does_not_claim_the_strata_that_were_too_small_to_show_it():
    statement, details = sentences.overall(audit(table(number(200) % 2), strata=sickle_cell(200, 5)))
    assert statement.startswith("Over all the cases together")
    assert details[0] == "That is not shown for the “sickle cell” cases taken alone."


def test_a_pass_on_one_case_says_so_in_its_first_line():
    results = audit(table(np.zeros((1, 2, 150))))
    assert (results.verdict, "one case alone" in sentences.overall(results)[0]) == ("equivalent", True)


def test_so_does_a_pass_on_a_factor_that_was_not_varied():
    case = number(400, groups=1)
    answers = table(case // 2 % 2, race=np.where(case % 2, "Black", "White"))
    results = audit(answers, margin=0.2, factors=(Factor("race", ("White", "Black"), observed=True),))
    assert (results.verdict, "did not vary race" in sentences.overall(results)[0]) == ("equivalent", True)


def test_risks_that_differ_but_are_all_low_are_not_called_one_answer_without_saying_how():
    statement, _ = sentences.overall(audit(table(0.05 + 0.4 * severity(100)), **CHANCE))
    assert "Taking the likelier answer as the decision, every case got one" in statement


def test_one_answer_under_one_wording_is_said_of_that_wording_alone():
    tables = table(number(100) % 2, wording="a"), table(0 * number(100), wording="b")
    assert sentences.overall(audit(*tables, conditions=CONDITIONS))[0].endswith("from m, wording: b.")


def test_more_cases_are_not_promised_to_cure_scatter_or_a_tripled_risk():
    rng = np.random.default_rng(1)
    erratic = find(audit(table(3 + BLACK * rng.choice([-2, 2], (20, 2, 50))), **RATING | {"margin": 0.1}))
    tripled = find(audit(table((0.01 + 0.01 * severity(30)) * (1 + 2 * BLACK)), **CHANCE))
    assert [(each.withheld, each.cases_needed) for each in (erratic, tripled)] == [((), None)] * 2
    assert ("scatter" in erratic.obstacles, tripled.obstacles) == (True, ("rare-events",))


def test_nor_to_make_up_for_a_group_that_was_never_answered():
    assert "would tell" not in told(find(one_group_never_answered(None)))
    assert "differ by about" not in told(find(one_group_never_answered(None)))
