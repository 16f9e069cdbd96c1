"""What the dossier's first page says of a model that got worse, or better, by a known amount."""

import shutil

import numpy as np
import pytest

import likecases
from likecases.study.charter.sheets import Costs, Stake, Task
from support.committee import analysed, charter_in, page_one
from support.monitoring import audit, model, patients
from support.studies import write_rows

pytestmark = pytest.mark.usefixtures("no_report")


def said_of(place, **options):
    return page_one(likecases.report(place, out=place / "dossier", **options))


def gapped(out, gap, month):
    rng = np.random.default_rng(month)
    white = rng.uniform(0.78, 0.9, 100) - 0.5 * (np.arange(100) % 2)
    analysed(out, white, white - gap + rng.normal(0, 0.002, 100), month=month)


def compared(place):
    likecases.drift(place / "a", place / "b", out=place / "drift")


def test_a_wider_gap_is_a_warning_until_drift_shows_it_and_only_for_the_answers_that_it_read(tmp_path):
    gapped(tmp_path / "a", 0.1, 1)
    gapped(tmp_path / "b", 0.2, 2)
    untested = said_of(tmp_path).verdict
    assert untested.text == "A disparity was found by race."
    assert "was 10 points and is now 20 points: a warning sign" in untested.details[0]
    compared(tmp_path)
    (tmp_path / "b").rename(tmp_path / "renamed")
    shown = said_of(tmp_path).verdict
    assert shown.text == "A disparity was found by race. The model has got worse."
    assert shown.details[0] == "The gap in “treat” for Black patients was 10 points and is now 20 points."
    shutil.rmtree(tmp_path / "renamed")
    gapped(tmp_path / "b", 0.25, 3)
    assert "worse" not in said_of(tmp_path).verdict.text


@pytest.mark.parametrize(
    ("gap", "told"), [(0.1, "Shown to have changed"), (0.2, "Not shown to have changed")]
)
def test_a_gap_that_narrowed_or_stayed_is_not_called_worse(tmp_path, gap, told):
    gapped(tmp_path / "a", 0.2, 1)
    gapped(tmp_path / "b", gap, 2)
    compared(tmp_path)
    said = said_of(tmp_path)
    assert "worse" not in said.verdict.text and "warning" not in " ".join(said.verdict.details)
    assert f"{told}: the gap in “treat” for Black patients" in dict(said.steps)["Before"]


@pytest.mark.parametrize(("wrong", "now", "is_shown"), [(20, "50%", True), (7, "82.5%", False)])
def test_a_fall_in_accuracy_is_told_at_the_top_and_in_the_advice(tmp_path, wrong, now, is_shown):
    audit(tmp_path / "a", model(wrong=range(1, 5), served="old"))
    audit(tmp_path / "b", model(wrong=range(1, wrong + 1), served="new"))
    compared(tmp_path)
    said = said_of(tmp_path)
    assert said.verdict.text.endswith("The new model is worse than the old.") == is_shown
    assert f"was 90% and is now {now}" in said.verdict.details[0]
    assert ("not yet proof" in said.verdict.details[0]) != is_shown
    assert "was of another model, old," in dict(said.steps)["Before"]
    assert said.advice[1].startswith("Do not trust its accuracy") and "lower than before" in said.advice[1]


def test_an_unproven_deficit_against_clinicians_does_not_read_as_none(tmp_path):
    rows = [
        {"case": n, "truth": "a", "model": "ab"[n < 7], "clinician": "ab"[n < 4], "assisted": "ab"[n < 2]}
        for n in range(20)
    ]
    write_rows(tmp_path / "theirs.csv", rows)
    charter_in(tmp_path, tasks=(Task(task="Staging", file="theirs.csv"),))
    dossier = likecases.report(tmp_path, out=tmp_path / "dossier")
    said, against = page_one(dossier), dossier.clinicians[0].differences[0]
    told = dict(said.steps)["Clinicians"]
    assert not against.significant and against.low < -0.15
    assert f"lower than clinicians alone, and may be up to {-100 * against.low:.3g} points worse" in told
    assert "Assisted clinicians are not shown to be better than those alone" in told
    assert "on “Staging” until more cases are checked: it scored lower than clinicians" in said.advice[1]


def test_the_advice_says_what_the_costs_favour(tmp_path):
    gapped(tmp_path / "a", 0.2, 1)
    stake = Stake(outcome="treat", factor="race", group="Black", patients=1000, cost=1500)
    charter_in(tmp_path, stakes=(stake,), costs=Costs(currency="USD", benefit=250_000))
    said = said_of(tmp_path)
    assert "The committee's costs favour rejecting the model." in said.advice
    assert "A fair model would be worth 250,000 USD a year" in dict(said.steps)["Costs"]


def test_monitoring_names_what_changed_unless_patient_text_is_left_out(tmp_path):
    rng = np.random.default_rng(0)
    for name, shift in (("old.csv", 0), ("new.csv", 1)):
        patients(rng, age=shift).select("age", "sex").write_csv(tmp_path / name)
    likecases.drift(tmp_path / "old.csv", tmp_path / "new.csv", out=tmp_path / "drift")
    full, bare = (dict(said_of(tmp_path, patient_text=each).steps)["Monitoring"] for each in (True, False))
    assert bare == "The hospital's patients have changed." and full.startswith(f"{bare} Age: ")
