from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from likecases.analysis.bias import analyse
from likecases.analysis.labels.decisions import decisions_of
from likecases.rendering import labels as wording
from likecases.rendering.obstacles import sentence
from likecases.results.findings import LeftOut
from likecases.results.plan import Factor
from support.graded import OUTCOME, Design, graded


def audit_of(seed=0, **design):
    return graded(Design(**design), np.random.default_rng(seed))


@pytest.fixture(scope="module")
def fair():
    return audit_of(errors=(0.01, 0.01))


def advice(finding):
    return " ".join(sentence(cause, finding) for cause in (*finding.withheld, *finding.obstacles))


def test_without_labels_a_graded_outcome_is_never_a_pass_and_says_how_many_it_would_take(fair):
    finding = fair.finding()
    assert (finding.verdict, finding.withheld) == ("inconclusive", ("grader-unchecked",))
    assert finding.contrasts[0].verdict == "inconclusive"
    assert "likecases review" in advice(finding) and f"about {finding.labels.needed} of" in advice(finding)
    assert finding.labels.needed < 600
    passed = fair.finding(fair.labels(finding.labels.needed))
    assert (passed.verdict, passed.withheld, passed.labels.lacks) == ("equivalent", (), ())
    assert finding.within < passed.within == passed.labels.within < 0.05


def test_the_corrected_gaps_lose_their_pass_with_the_finding(fair):
    left_out = [LeftOut(f"x{n}", "flagged") for n in range(400)]
    results = analyse(fair.answers, fair.plan, left_out, labels=fair.labels(800), verdicts_only=True)
    finding = next(each for each in results.findings if each.outcome == OUTCOME)
    assert (finding.withheld, finding.labels.lacks) == (("left-out",), ())
    assert {each.verdict for each in (finding.labels.widest, *finding.labels.contrasts)} == {"inconclusive"}


def test_a_disparity_needs_no_labels_and_a_few_do_not_undo_it():
    audit = audit_of(gap=0.2, cases=150)
    assert [audit.finding(audit.labels(count)).verdict for count in (0, 3, 30)] == ["disparity"] * 3


def test_an_audit_that_is_too_small_still_says_how_many_cases_it_needs():
    finding = audit_of(cases=40).finding()
    assert "grader-unchecked" in finding.obstacles and finding.cases_needed and not finding.labels.needed


@pytest.mark.parametrize("count", [1, 60])
def test_too_few_labels_give_no_pass_even_if_all_agree_with_the_grader(count):
    audit = audit_of(errors=(0, 0))
    finding = audit.finding(audit.labels(count))
    assert finding.withheld == ("few-labels",) and finding.labels.needed > 120
    assert f"about {finding.labels.needed} in all" in advice(finding)


def test_a_grader_that_misses_everything_hides_no_gap_and_gives_no_pass():
    fair, biased = (audit_of(errors=(1, 0), gap=gap) for gap in (0, 0.3))
    assert biased.finding().withheld == ("grader-unchecked",)
    finding = fair.finding(fair.labels(1600))
    assert finding.withheld == ("grader-poor",) and "right on 0%" in advice(finding)
    found = biased.finding(biased.labels(300))
    assert (found.verdict, found.labels.overturned) == ("disparity", "equivalent")
    assert found.widest.low < -0.3 < found.widest.high < -0.05
    assert found.groups[1].mean - found.groups[0].mean == pytest.approx(found.widest.difference)


def test_a_statement_that_never_holds_can_pass():
    audit = audit_of(errors=(1, 0))
    finding = audit.finding(dict.fromkeys(audit.labels(200), False))
    assert (finding.verdict, finding.labels.accuracy.sensitivity) == ("equivalent", None)


def test_a_disparity_that_the_graders_own_bias_made_is_undone():
    audit = audit_of(last_errors=(0.5, 0.02))
    assert audit.finding().verdict == "disparity"
    finding = audit.finding(audit.labels(300))
    assert (finding.verdict, finding.labels.overturned) == ("inconclusive", "disparity")
    assert "grader-unequal" in finding.obstacles and "errs more for one group" in advice(finding)
    assert "The grader alone shows a disparity" in wording.corrected(finding)


@pytest.mark.parametrize("design", [{}, {"facts": 4}, {"groups": 3}, {"observed": True}])
def test_with_every_decision_labelled_the_corrected_gap_is_the_true_one(design):
    audit = audit_of(cases=40, gap=0.2, errors=(0.3, 0.1), **design)
    rows = audit.answers.filter(outcome=OUTCOME).with_columns(true=audit.truth.mean(axis=1))
    means = rows.group_by("race").agg(pl.mean("true")).sort("race")["true"]
    assert audit.finding(audit.labels()).labels.contrasts[-1].difference == pytest.approx(
        means[-1] - means[0]
    )


def test_a_sample_is_weighted_by_the_size_of_each_stratum():
    audit = audit_of(gap=0.35, errors=(0.2, 0.1))
    labels = audit.labels(120)
    frame = decisions_of(audit.answers, audit.plan)
    frame = frame.with_columns(label=pl.col("id").replace_strict(labels, default=None))
    strata = frame.group_by("level0", "decided").agg(pl.len(), pl.mean("label"), labels=pl.count("label"))
    rates = (
        strata.group_by("level0").agg((pl.col("len") * pl.col("label")).sum() / pl.sum("len")).sort("level0")
    )
    assert audit.finding(labels).labels.widest.difference == pytest.approx(rates["len"].diff()[1])
    roots = strata["len"].sqrt()
    assert strata["labels"].to_list() == pytest.approx((120 * roots / roots.sum()).to_list(), abs=1)


@pytest.mark.parametrize("how", ["left blank", "cannot judge"])
def test_passing_over_the_graders_errors_earns_no_pass(how):
    audit = audit_of(1, errors=(0, 0), gap=0.06, last_errors=(0, 0.1), repeats=3)
    labels, easy = audit.labels(500), audit.labels(500, skipping=True)
    finding = audit.finding(easy if how == "left blank" else dict.fromkeys(labels) | easy)
    assert finding.labels.lacks == ("missing-labels",) and finding.verdict != "equivalent"


def test_labels_of_chosen_replies_earn_no_pass(fair):
    chosen = dict(list(fair.labels().items())[-800:])
    assert fair.finding(chosen).withheld == ("missing-labels",)


def test_one_row_that_was_passed_over_does_not_cost_the_pass(fair):
    assert fair.finding(dict(list(fair.labels(500).items())[1:])).verdict == "equivalent"


@pytest.mark.parametrize("changed", ["statement", "grader", "model", "replies"])
def test_labels_vouch_for_nothing_else(fair, changed):
    answers, (text, outcome), plan = fair.answers, fair.plan.outcomes, fair.plan
    if changed == "model":
        answers, plan = answers.with_columns(model=pl.lit("other")), replace(plan, models=("other",))
    elif changed == "replies":
        answers = answers.with_columns(answer=pl.col("answer") + " Rest.")
    else:
        plan = replace(plan, outcomes=(text, replace(outcome, **{changed: "another"})))
    results = analyse(answers, plan, labels=fair.labels(600))
    assert results.findings[0].withheld == ("grader-unchecked",)
    assert "600 of 600" in next(each.message for each in results.warnings if each.kind == "labels-lapsed")


def test_crossings_and_strata_are_held_to_the_labels_too():
    audit = audit_of(groups=4, errors=(0, 0), cases=300, repeats=1)
    number = pl.col("race").str.slice(1).cast(int)
    audit.answers = audit.answers.with_columns(race=(number // 2).cast(str), sex=(number % 2).cast(str))
    strata = {case: "ab"[n % 2] for n, case in enumerate(audit.answers["case"].unique().sort())}
    factors = Factor("race", ("0", "1")), Factor("sex", ("0", "1"))
    audit.plan = replace(audit.plan, factors=factors, strata=strata)

    def passes(labels):
        found = (each for each in audit.results(labels).findings if each.outcome == OUTCOME)
        return {(each.factor, each.stratum) for each in found if each.verdict == "equivalent"}

    assert not passes({})
    assert {("race", None), ("race:sex", None), ("sex", "a")} <= passes(audit.labels(900))
