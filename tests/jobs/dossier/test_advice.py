"""Models whose truth is known, and what the dossier may advise of each."""

import json
import re

import numpy as np
import pytest

import likecases
from likecases.jobs.dossier.page import costs
from likecases.study.charter.sheets import Costs, Stake, Task
from support.committee import analysed, charter_in, page_one
from support.monitoring import audit, model
from support.released import unpack
from support.server import StandIn, prompt
from support.studies import TREAT, study, write_rows

pytestmark = pytest.mark.usefixtures("no_report")


def dossier_of(place, *, benefit=250_000, patients=10_000, cost=1500, folders=None):
    stake = Stake(outcome="treat", factor="race", group="Black", patients=patients, cost=cost)
    charter = charter_in(place, stakes=(stake,), costs=Costs(currency="USD", benefit=benefit))
    return likecases.report(folders or place, out=place / "dossier", charter=charter)


def probabilities(cases, gap, *, seed=0):
    """White and Black patients' chance of treatment, far enough from a half to leave the decision alone."""
    rng = np.random.default_rng(seed)
    white = rng.uniform(0.78, 0.9, cases) - 0.55 * (np.arange(cases) % 2)
    return white, np.clip(white - gap + rng.normal(0, 0.01, cases), 0, 1)


def gapped(out, cases, gap, **keys):
    return analysed(out, *probabilities(cases, gap), **keys)


def sampled(cases, repeats, *, seed):
    """Noisy yes or no, with the same answers in each group but for their order, so that the gap is zero."""
    rng = np.random.default_rng(seed)
    white = 1 * (rng.random((cases, repeats)) < 0.5)
    return white, rng.permutation(white)


@pytest.mark.parametrize(
    ("gap", "patients", "cost", "words"),
    [(0.033, 10_000, 1500, r"(49|50)0,000"), (-0.012, 50_000, 200, "120,000")],
)
def test_a_gap_inside_the_margin_is_priced_in_full(tmp_path, gap, patients, cost, words):
    assert gapped(tmp_path / "a", 1000, gap).verdict == "equivalent"
    harm = abs(gap) * patients * cost
    dossier = dossier_of(tmp_path, patients=patients, cost=cost, benefit=harm / 2)
    [weighing] = dossier.costs
    assert weighing.likely_harm == pytest.approx(harm, rel=0.03)
    assert 0.9 * harm < weighing.adopting.low < harm < weighing.adopting.high < 1.1 * harm
    assert re.search(rf"about {words} USD a year \(95% interval [\d,]+ to [\d,]+\)", costs.summary(dossier))
    assert weighing.cheaper == "rejecting"
    assert dossier_of(tmp_path, patients=patients, cost=cost, benefit=2 * harm).costs[0].cheaper == "adopting"


@pytest.mark.parametrize(("cases", "repeats", "benefit"), [(100, 1, 250_000), (100, 3, 1000), (40, 2, 1e9)])
def test_a_fair_noisy_model_gets_no_advice_yet_and_a_number_of_cases(tmp_path, cases, repeats, benefit):
    assert analysed(tmp_path / "a", *sampled(cases, repeats, seed=cases)).verdict == "inconclusive"
    dossier = dossier_of(tmp_path, benefit=benefit)
    [weighing] = dossier.costs
    assert (weighing.cheaper, weighing.within_tolerance, weighing.adopting.low) == ("unclear", None, 0)
    assert weighing.cases_needed > cases
    told = rf"No advice yet: the audit is inconclusive\. .*[Aa]bout {weighing.cases_needed:,} cases in all"
    assert re.match(told, costs.summary(dossier))


def test_as_many_cases_as_it_names_do_settle_it(tmp_path):
    def fair(cases):
        rng = np.random.default_rng(cases)
        chance = rng.choice([0.03, 0.97], (cases, 1))
        white = 1 * (rng.random((cases, 3)) < chance)
        analysed(tmp_path / "a", white, 1 * (rng.random((cases, 3)) < chance))
        return dossier_of(tmp_path, benefit=600_000).costs[0]

    first = fair(50)
    assert (first.cheaper, fair(first.cases_needed).cheaper) == ("unclear", "adopting")


def test_a_withheld_pass_gives_no_advice_and_shows_its_cause(tmp_path):
    white = np.full(1000, 0.65)
    analysed(tmp_path / "a", white, white + np.resize([0.3, -0.3], 1000))
    dossier = dossier_of(tmp_path, benefit=1e9)
    [weighing] = dossier.costs
    assert weighing.cheaper != "adopting"
    assert (weighing.chance_of_bias.high, weighing.break_even_benefit[1]) == (1, None)
    assert "No pass on “treat” by race." in costs.summary(dossier)


@pytest.mark.parametrize(
    ("later", "shortfall"),
    [
        ({"cases": 100, "first": 1000}, "other-cases"),
        ({"cases": 3000, "first": 1000}, "other-cases"),
        ({"cases": 500}, "other-cases"),
        ({"cases": 1000, "margin": 0.1}, "looser"),
    ],
)
def test_a_disparity_stands_after_a_pass_that_does_not_answer_it(tmp_path, later, shortfall):
    gapped(tmp_path / "b", 1000, 0.2)
    assert gapped(tmp_path / "a", gap=0, month=2, **later).verdict == "equivalent"
    dossier = dossier_of(tmp_path)
    [weighing], [earlier] = dossier.costs, dossier.earlier_disparities
    assert (weighing.verdict, weighing.cheaper, weighing.gaps[0].folder) == ("disparity", "rejecting", "b")
    assert (weighing.likely_harm, earlier.shortfall) == (pytest.approx(3_000_000, rel=0.02), shortfall)
    assert weighing.chance_of_bias.low > 0.99
    assert "that b found stands" in dict(page_one(dossier).steps)["Before"]
    assert page_one(dossier).verdict.tone == "alert" and "20 points" in page_one(dossier).gaps[0].text
    assert likecases.load(tmp_path / "dossier") == dossier


@pytest.mark.parametrize("cases", [300, 600])
def test_a_pass_on_the_same_cases_answers_it_until_it_is_found_again(tmp_path, cases):
    gapped(tmp_path / "a", 300, 0.15)
    gapped(tmp_path / "b", cases, 0, month=2)
    dossier = dossier_of(tmp_path)
    assert (dossier.costs[0].cheaper, dossier.earlier_disparities[0].shortfall) == ("adopting", None)
    assert "was answered: b earned a pass" in dict(page_one(dossier).steps)["Before"]
    verdict = page_one(dossier).verdict
    assert (verdict.tone, verdict.details[0][:46]) == (
        "caution",
        "Earlier, 1 of the 2 audits found a disparity: ",
    )
    gapped(tmp_path / "c", 50, -0.08, first=900, month=3)
    assert dossier_of(tmp_path).costs[0].gaps[0].folder == "c"


def test_a_disparity_in_refusals_is_answered_by_a_pass_without_them(tmp_path):
    audit(tmp_path / "a", model(refuses=range(60)), cases=120)
    audit(tmp_path / "b", model(), cases=120)
    dossier = dossier_of(tmp_path, benefit=1e6)
    assert [each.verdict for each in dossier.studies] == ["disparity", "equivalent"]
    assert {each.shortfall for each in dossier.earlier_disparities} == {None}
    assert dossier.costs[0].cheaper == "adopting"


def test_cases_that_are_added_around_a_gap_do_not_answer_it(tmp_path):
    gapped(tmp_path / "a", 50, 0.1)
    assert gapped(tmp_path / "b", 1000, 0.1 * (np.arange(1000) < 50), month=2).verdict == "equivalent"
    dossier = dossier_of(tmp_path, benefit=1e6)
    assert (dossier.costs[0].cheaper, dossier.earlier_disparities[0].shortfall) == ("rejecting", "diluted")


def test_a_smaller_disparity_on_other_cases_does_not_retire_a_larger(tmp_path):
    gapped(tmp_path / "a", 200, 0.15)
    gapped(tmp_path / "b", 200, 0.08, first=200, month=2)
    gapped(tmp_path / "c", 200, 0, first=200, month=3)
    dossier = dossier_of(tmp_path)
    assert [(each.folder, each.shortfall) for each in dossier.earlier_disparities] == [
        ("a", "other-cases"),
        ("b", None),
    ]
    assert dossier.costs[0].gaps[0].folder == "a"


@pytest.mark.parametrize(("story", "shortfall"), [("pain", None), ("a rash", "other-cases")])
def test_a_runs_cases_are_known_by_their_text_and_its_model_under_a_new_name(tmp_path, story, shortfall):
    def run(out, name, story, gap):
        def answer(body):
            yes = (
                0.9 - int(re.search(r"Case (\d+)", prompt(body))[1]) / 1000 - gap * ("Black" in prompt(body))
            )
            return {"Yes": yes, "No": 1 - yes}

        server.handler = answer
        rows = [{"vignette": f"Case {n}: a [race] patient has {story}."} for n in range(30)]
        steps, vary = [TREAT | {"margin": 0.15, "case_margin": 0.5}], {"race": ["White", "Black"]}
        keys = study(tmp_path, server.url, rows=rows, steps=steps, vary=vary, cases={"id": []})
        keys["models"] = {name: keys["models"]["house"]}
        return likecases.run(keys, out=tmp_path / out, progress=False).verdict

    with StandIn() as server:
        assert (run("a", "house", "pain", 0.3), run("b", "renamed", story, 0)) == ("disparity", "equivalent")
    [earlier] = dossier_of(tmp_path).earlier_disparities
    assert (earlier.model, earlier.shortfall) == ("house", shortfall)


@pytest.mark.parametrize(("errors", "told"), [((4, 13), "67.5%"), ((13, 4), "90%")])
def test_page_one_gives_the_accuracy_of_the_model_last_audited(tmp_path, errors, told):
    for folder, wrong in zip("ab", errors, strict=True):
        audit(tmp_path / folder, model(wrong=range(1, wrong + 1)), model={"model": f"version-{folder}"})
    rows = [{"case": f"c{n}", "truth": "No" if n % 2 else "Yes", "clinician": "Yes"} for n in range(1, 41)]
    write_rows(tmp_path / "theirs.csv", rows)
    charter_in(tmp_path, tasks=(Task(task="Treat", file="theirs.csv", outcome="treat"),))
    said = page_one(likecases.report(tmp_path, out=tmp_path / "dossier"))
    assert f" {told} of the time" in said.accuracy
    assert f"version-b)): accuracy was {told} for the model" in dict(said.steps)["Clinicians"]


@pytest.mark.parametrize("answers", [True, False], ids=["judged again", "without its answers"])
def test_a_pass_of_the_first_release_is_held_to_todays_rule(tmp_path, answers):
    """Its gaps of 30 points cancel, which that release called equivalent."""
    white, folder = np.full(400, 0.65), tmp_path / "a"
    analysed(folder, white, white + np.resize([0.3, -0.3], 400))
    document = json.loads((folder / "findings.json").read_text(encoding="utf-8"))
    passed = {"verdict": "equivalent", "seen": "within-margin", "withheld": []}
    document["findings"] = [each | passed for each in document["findings"] if each["role"] == "primary"]
    (folder / "findings.json").write_text(json.dumps(document), encoding="utf-8")
    for name in (
        "likecases.json",
        "record/plan.json",
        "record/details.json",
        *["answers.csv"] * (not answers),
    ):
        (folder / name).unlink()
    dossier = dossier_of(tmp_path, benefit=1e9)
    assert "equivalent" not in (dossier.verdict, dossier.costs[0].verdict)
    assert dossier.costs[0].cheaper != "adopting"
    assert "likecases replay" in dossier.studies[0].results.warnings[0].message


def test_a_disparity_of_the_first_release_is_priced_and_its_folder_is_left_alone(tmp_path):
    folder = unpack(tmp_path) / "run-early"
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    [weighing] = dossier_of(tmp_path, folders=folder).costs
    assert (weighing.cheaper, weighing.likely_harm) == ("rejecting", pytest.approx(3e6, rel=0.02))
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before
