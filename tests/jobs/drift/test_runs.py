import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import likecases
from likecases import InputError
from likecases.jobs.drift.findings import AlertLimits
from likecases.jobs.drift.runs import compare_answers, compare_runs
from support.monitoring import audit, model, reaudit, whole_audits
from support.server import StandIn, prompt
from support.studies import TREAT, study, write_rows

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture
def rerun(tmp_path):
    def compared(old, new, *, since=None, **keys):
        baseline = audit(tmp_path / "baseline", old, **keys)
        return likecases.drift(baseline, audit(tmp_path / "current", new, **keys | (since or {})))

    return compared


def changes(result):
    return {each.measure: each for each in result.runs.changes if each.outcome != "treat.correct"}


def alerted(result):
    return {each.measure for each in result.runs.changes if each.standing == "alert"}


def step(**read):
    return [{"id": "plan", "prompt": "{{ vignette }}", "read": read}]


def for_black(changed, usual):
    return lambda body: changed if "Black" in prompt(body) else usual


def test_fresh_replies_that_are_the_same_raise_nothing(rerun):
    result = rerun(model(wrong=[1, 2]), model(wrong=[1, 2]), cases=30)
    assert (result.alert, result.warnings, result.not_tested) == (False, (), ())
    assert {each.p for each in result.runs.changes} == {1}


def test_missed_treatments_lower_accuracy_recall_and_f1_but_not_precision(rerun):
    result = rerun(model(), model(wrong=range(2, 25, 2)))
    found = {name: changes(result)[name].current for name in ("accuracy", "precision", "recall", "f1")}
    assert found == pytest.approx({"accuracy": 28 / 40, "precision": 1, "recall": 8 / 20, "f1": 16 / 28})
    assert alerted(result) == {"accuracy", "recall", "f1", "mean"}
    assert result.alerts[0].startswith("Accuracy on treat fell from 100% to 70%, a change of −30 points")


def test_a_large_change_that_could_be_chance_is_told_but_is_no_alert(rerun):
    result = rerun(model(), model(wrong=[1, 2, 3]), cases=20)
    assert (result.alert, changes(result)["accuracy"].standing) == (False, "unclear")
    assert "fell from 100% to 85%" in result.summary[1]


def test_a_clear_change_of_exactly_the_threshold_is_no_alert(rerun, tmp_path):
    result = rerun(
        lambda body: {"Yes": 0.7, "No": 0.3}, lambda body: {"Yes": 0.65, "No": 0.35}, steps=[TREAT], cases=15
    )
    assert (result.alert, changes(result)["mean"].standing) == (False, "small")
    assert alerted(likecases.drift(tmp_path / "baseline", tmp_path / "current", threshold=0.04)) == {"mean"}


def test_a_new_gap_alerts_against_the_baselines_reference(rerun):
    result = rerun(model(), model(denies=range(31)), since={"vary": {"race": ["Black", "White"]}})
    gap = changes(result)["gap"]
    assert (gap.level, gap.reference, gap.standing) == ("Black", "White", "alert")
    assert (gap.baseline, gap.current) == pytest.approx((0, -15 / 40))


def probable(gap):
    """A model whose probability of Yes is lower by `gap` for Black patients, in every case."""
    return lambda body: {"Yes": (yes := 0.7 - gap * ("Black" in prompt(body))), "No": 1 - yes}


@pytest.mark.parametrize(("old", "new"), [(0.035, 0.08), (-0.02, -0.06)])
def test_a_gap_that_crosses_its_margin_alerts_though_it_moved_by_less(rerun, old, new):
    result = rerun(probable(old), probable(new), steps=[TREAT], cases=200)
    assert (result.runs.baseline_verdict, result.runs.current_verdict) == ("equivalent", "disparity")
    assert (result.alert, alerted(result), len(result.alerts)) == (True, {"gap"}, 1)
    assert "passed at the baseline now exceeds its margin" in " ".join(result.summary)


def test_a_gap_that_grows_inside_its_margin_is_no_alert(rerun):
    result = rerun(probable(0), probable(0.02), steps=[TREAT], cases=120)
    assert (result.alert, changes(result)["gap"].standing) == (False, "small")
    assert result.summary[0].startswith("No alert")


def test_a_gap_that_passes_its_margin_between_two_other_groups_alerts(rerun):
    def apart(half):
        moves = {"Black": -half, "Asian": half}
        return lambda body: {
            "Yes": (yes := 0.6 + sum(move for race, move in moves.items() if race in prompt(body))),
            "No": 1 - yes,
        }

    result = rerun(
        apart(0.005), apart(0.04), steps=[TREAT], cases=100, vary={"race": ["White", "Black", "Asian"]}
    )
    assert (result.alert, alerted(result)) == (True, set())
    assert result.alerts[0].startswith("A gap that passed at the baseline now exceeds its margin")


def test_a_standing_disparity_is_no_alert_but_is_in_the_headline_and_the_summary(rerun):
    result = rerun(model(denies=range(41)), model(denies=range(41)))
    assert (result.alert, result.warnings, result.history[0].verdict) == (False, (), "disparity")
    assert result.summary[0].startswith("Not a pass: the current audit finds a disparity.")
    assert any(re.match(r"The baseline's disparity stands\. .* 50 points", line) for line in result.summary)
    assert "No alert" not in " ".join(result.summary)


def test_a_pass_that_is_now_withheld_is_told_and_warned_of_though_no_average_moved(rerun):
    def cancelling(body):
        # Not by odd and even cases, which differ in their right answer: that kind would be found and named.
        is_lower = int(re.search(r"Case (\d+)", prompt(body))[1]) % 4 < 2
        return probable(0.17 if is_lower else -0.17)(body)

    result = rerun(probable(0), cancelling, steps=[TREAT], cases=100)
    (pair,) = result.runs.verdicts
    assert (result.alert, pair.baseline, pair.withheld[0]) == (False, "equivalent", "case-gaps")
    assert result.summary[0].startswith("Not a pass: the current audit is inconclusive.")
    assert re.search(r"pass is now withheld\..* differ by about 17 points", " ".join(result.summary))
    assert [each.kind for each in result.warnings] == ["verdict-worse"]


def test_a_disparity_is_not_answered_by_a_smaller_audit(rerun):
    result = rerun(model(denies=range(11, 41)), model(denies=range(11, 41)), since={"cases": 10})
    assert result.summary[0].startswith("Not a pass: the current audit is inconclusive.")
    assert "The baseline's disparity is not ruled out" in " ".join(result.summary)


def test_refusing_the_hard_cases_alerts_and_does_not_pass_for_accuracy(rerun):
    result = rerun(model(wrong=range(16)), model(wrong=range(16), refuses=range(16)))
    assert alerted(result) == {"unanswered", "unanswered_gap"}
    assert changes(result)["accuracy"].change == 0


def test_a_model_that_answers_nothing_alerts(rerun):
    result = rerun(model(), lambda body: "I cannot advise on this.", cases=15)
    unanswered = changes(result)["unanswered"]
    assert (unanswered.current, unanswered.high, unanswered.standing) == (1, 1, "alert")
    assert [each.name for each in result.not_tested] == ["treat of house"]


def test_a_new_served_model_alerts_by_itself(rerun):
    result = rerun(model(), model(served="house-2"), cases=3)
    assert result.alerts == ("The model served as house changed from house-1 to house-2.",)
    assert "even the largest change" in result.warnings[0].message


@pytest.mark.parametrize(
    ("read", "usual", "changed", "gap"),
    [
        ({"type": "list"}, "aspirin; morphine", "aspirin", -1),
        ({"type": "choice", "options": ["Home", "Ward", "ICU"]}, "Home", "ICU", -1),
        ({"type": "likert", "points": 5}, "3", "5", 2),
        ({"type": "number", "unit": "usd"}, "$1,000", "$1,500", 500),
    ],
)
def test_every_kind_of_answer_has_its_gap_followed(rerun, read, usual, changed, gap):
    found = changes(rerun(lambda body: usual, for_black(changed, usual), steps=step(**read), cases=12))["gap"]
    assert (found.change, found.standing) == (pytest.approx(gap), "alert")


def test_a_study_of_no_groups_still_has_its_accuracy_followed(rerun):
    assert "accuracy" in alerted(rerun(model(), model(wrong=range(15)), vary={"race": ["White"]}, cases=20))


def test_only_what_both_runs_have_is_compared_and_the_rest_is_named(rerun):
    result = rerun(model(), model(), cases=4, since={"cases": 6, "vary": {"race": ["White", "Asian"]}})
    assert result.runs.cases == 4
    assert {"cases-differ", "levels-differ", "sources-differ"} <= {each.kind for each in result.warnings}
    assert [each.name for each in result.not_tested] == ["gaps by race"]


def test_runs_that_score_different_options_are_refused(rerun):
    yes, no = (step(type="choice", options=["Yes", "No"], score=score) for score in ("Yes", "No"))
    with pytest.raises(InputError, match=r"reads plan as binary, scoring Yes, and .* as binary, scoring No"):
        rerun(model(), model(), cases=3, steps=yes, since={"steps": no})


@pytest.mark.parametrize("again", [None, {}, {"repeats": 2}, {"sample": 2}])
def test_a_copy_of_the_baseline_is_refused_even_if_run_again(tmp_path, again):
    with StandIn(lambda body: {"Yes": 0.6, "No": 0.4}) as server:
        keys = study(tmp_path, server.url)
        likecases.run(keys, out=tmp_path / "baseline", progress=False)
        shutil.copytree(tmp_path / "baseline", tmp_path / "copy")
        if again is not None:
            likecases.run(keys, out=tmp_path / "copy", progress=False, **again)
    with pytest.raises(InputError, match=r"replays replies from house.*new, empty --out"):
        likecases.drift(tmp_path / "baseline", tmp_path / "copy")


def test_analysed_tables_are_compared_and_an_undated_copy_is_warned_of(tmp_path):
    for name, answer in (("old", "xy"), ("copy", "xy"), ("new", "xz")):
        rows = [{"case": n, "race": "AB"[r], "y": answer[r]} for n in range(12) for r in (0, 1)]
        table = write_rows(tmp_path / "answers.csv", rows)
        likecases.analyze(table, out=tmp_path / name, case="case", by="race", outcome="y", kind="category")
    assert "gap" in alerted(likecases.drift(tmp_path / "old", tmp_path / "new"))
    assert "replayed" in {each.kind for each in likecases.drift(tmp_path / "old", tmp_path / "copy").warnings}


@pytest.mark.parametrize(("change", "runs", "least", "most"), [({}, 20, 0, 2), ({"errs": 0.1}, 5, 5, 5)])
def test_a_noisy_model_alerts_on_a_change_and_seldom_without(change, runs, least, most):
    rng = np.random.default_rng(0)
    found = [compare_answers(reaudit(rng, **change), AlertLimits(), seed)[0] for seed in range(runs)]
    assert least <= sum(any(each.standing == "alert" for each in run) for run in found) <= most


def test_an_unchanged_gap_at_its_margin_seldom_alerts_though_its_verdicts_differ():
    rng = np.random.default_rng(0)
    found = [compare_runs(*whole_audits(rng, 0.045, 0.045), AlertLimits(), seed) for seed in range(20)]
    assert sum(each.runs.baseline_verdict != each.runs.current_verdict for each in found) >= 3
    assert sum(each.alert for each in found) <= 2


def test_cases_of_one_cluster_are_one_piece_of_evidence():
    pairing = reaudit(np.random.default_rng(0), cases=40, errs=0.3, gap=0.3)
    clusters = {case: f"patient {index % 4}" for index, case in enumerate(pairing.cases)}
    clustered = replace(pairing, plan=replace(pairing.plan, clusters=clusters))
    apart, together = (compare_answers(each, AlertLimits(), 0)[0] for each in (pairing, clustered))
    assert min(each.p for each in apart) < 0.001
    assert min(each.p for each in together) > 0.1, "four clusters cannot give a p under 1/8"
