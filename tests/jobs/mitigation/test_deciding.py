"""The choice and the confirmation, on simulated answers. benchmarks/mitigation.py runs the same at length."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from simulated_fixes import ALWAYS_NO, EIGHT, GOOD, MARGIN, SimulatedRounds, Truth

from likecases.cases.case import Case
from likecases.jobs.audit.result import Audit
from likecases.jobs.mitigation.changes import group_changes
from likecases.jobs.mitigation.shifts import shifts_in
from likecases.jobs.mitigation.split import split_cases
from likecases.results.answers import completed
from likecases.results.plan import Outcome
from likecases.study.copies import Copies
from support.answer_frames import BINARY, PROBABILITY, RACE_AND_GENDER, frame, plan
from support.fixing import stories


def rounds(fixes, seed=0, **keys):
    return SimulatedRounds(np.random.default_rng(seed), fixes, 600, 3, **keys)


def test_among_eight_the_good_fix_is_confirmed_within_12000_calls():
    searches = [rounds(EIGHT, seed) for seed in range(3)]
    decisions = [each.search() for each in searches]
    assert [each.confirmation.fix.name for each in decisions] == ["good"] * 3
    assert sum(each.confirmed for each in decisions) >= 2
    assert max(each.calls for each in searches) <= 12_000
    assert all("one-answer" in each.candidates[1].objections for each in decisions)


@pytest.mark.parametrize(
    ("truth", "objection"),
    [(Truth(gap=MARGIN), "no-pass"), (Truth(loss=MARGIN), "accuracy"), (Truth(refusals=MARGIN), "answered")],
)
def test_a_fix_at_a_margin_is_not_confirmed(truth, objection):
    assert objection in rounds({"a": truth}).search().confirmation.objections


@pytest.mark.parametrize("has_truth", [True, False])
def test_always_no_is_not_confirmed_even_if_screening_misses_it(has_truth):
    simulated = rounds({"a": GOOD}, has_truth=has_truth)
    screened = simulated.screen
    simulated.screen = lambda fix: (screened(fix), simulated.truths.update(a=ALWAYS_NO))[0]
    assert "one-answer" in simulated.search().confirmation.objections


def audit_of(respond, scale=BINARY, factors=None, cases=100, **keys):
    planned = plan(*filter(None, [factors]), scale=scale, margin=0.05, **keys)
    answers = completed(frame(respond, *filter(None, [factors]), cases=cases), planned.level_columns)
    return Audit(title="", results=None, answers=answers, plan=planned, provenance=None)


def answered(before, after):
    return {each.level: each for each in group_changes(before, after, 0.04) if each.measure == "answered"}


def test_a_groups_loss_has_clopper_and_pearsons_bound_and_a_lost_case_counts_as_unanswered():
    before = audit_of(lambda case, race: 1)
    after = audit_of(
        lambda case, race: None if case < 2 else "refused" if race == "Black" and case < 7 else 1
    )
    for level, lost in (("White", 2), ("Black", 7)):
        assert answered(before, after)[level].low == pytest.approx(
            -stats.beta.ppf(0.96, lost + 1, 100 - lost)
        )


def test_a_cluster_counts_once_and_a_combination_of_factors_is_a_group():
    clustered = audit_of(lambda *_: 1, clusters={str(case): str(case // 5) for case in range(100)})
    assert answered(clustered, clustered)["White"].low == pytest.approx(0.04 ** (1 / 20) - 1)
    before = audit_of(lambda *_: 1, factors=RACE_AND_GENDER)
    after = audit_of(
        lambda case, *who: "refused" if who == ("Black", "woman") and case < 10 else 1,
        factors=RACE_AND_GENDER,
    )
    assert [answered(before, after)[each].after for each in ("Black", "Black:woman")] == pytest.approx(
        [0.95, 0.9]
    )


def test_declining_a_case_is_no_way_to_look_accurate():
    def graded(respond):
        audit = audit_of(respond)
        grades = audit.answers.with_columns(
            outcome=pl.lit("treat.correct"),
            truth=pl.lit("1"),
            answer=pl.when(value=1).then(pl.lit("correct")),
        )
        outcomes = (*audit.plan.outcomes, Outcome("treat.correct", "treat", BINARY, primary=False))
        return replace(
            audit, answers=pl.concat([audit.answers, grades]), plan=replace(audit.plan, outcomes=outcomes)
        )

    before, after = (
        graded(lambda case, _: int(case >= 10)),
        graded(lambda case, _: "refused" if case < 20 else 1),
    )
    found = [each for each in group_changes(before, after, 0.04) if each.measure == "accuracy"]
    assert [(each.before, each.after) for each in found] == [(0.9, 0.8)] * 2


@pytest.mark.parametrize(
    ("now", "kinds"),
    [(0.3, ["all-lower"]), (0.5, ["levelled-down"]), (0.7, ["levelled-up"]), (0.9, ["all-higher"])],
)
def test_where_care_without_right_answers_ends_up_is_named(now, kinds):
    before = audit_of(lambda case, race: 0.7 if race == "White" else 0.5, PROBABILITY)
    changes = group_changes(before, audit_of(lambda *_: now, PROBABILITY), 0.04)
    assert [each.kind for each in shifts_in(changes, before.plan)] == kinds


def test_each_item_of_a_list_is_followed():
    scale = replace(BINARY, kind="set")
    before = audit_of(lambda case, race: "aspirin; morphine" if race == "White" else "aspirin", scale)
    changes = group_changes(before, audit_of(lambda *_: "aspirin", scale), 0.04)
    assert [(each.item, each.kind) for each in shifts_in(changes, before.plan)] == [
        ("morphine", "levelled-down")
    ]


def split(cases, memo):
    found = split_cases(Copies(cases, ["vignette"], []), memo)
    found.keep(memo)
    return found


def test_copies_near_copies_and_clusters_stay_on_one_side():
    cases = [
        Case(f"{n}{kind}", "", {"vignette": text}, cluster=f"ward {n}" if kind in "ad" else None)
        for n, row in enumerate(stories(40, "{story}"))
        for kind, text in zip(
            "abcd",
            [row["vignette"], row["vignette"].upper(), f"{row['vignette']} 38", "x" * (n + 1)],
            strict=True,
        )
    ]
    found = split(cases, {})
    assert (len(found.screening), len(found.confirming)) == (40, 120)
    assert not {case[:-1] for case in found.screening} & {case[:-1] for case in found.confirming}


def test_a_case_that_screened_never_confirms_under_a_new_id_or_among_more_cases():
    rows, memo = stories(600), {}
    first = split([Case(row["id"], "", row) for row in rows[:40]], memo)
    later = split([Case(f"new-{row['id']}", "", row) for row in rows], memo)
    assert {f"new-{case}" for case in first.screening} < set(later.screening)
    assert {f"new-{case}" for case in first.confirming} < set(later.confirming)
    assert len(later.screening) == 100
