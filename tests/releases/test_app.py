"""The app goes on with the work that was left in it at each release."""

from pathlib import Path

import likecases
from support.app import User
from support.released import content, each_folder

pytestmark = each_folder("audits/trial/results")


def test_an_audit_opens_with_its_result_and_its_choices_still_make_the_same_study(released, name, no_report):
    stored = content(Path(name, "answers.csv"))
    page = User(Path("audits")).get().follow("Trial")
    assert "A disparity was found by race" in page.text
    assert "The set-up has changed" not in page.text
    assert len(page.follow("Browse").column(1)) == 6

    page = page.follow("Patients").press("Continue").follow("Result")

    assert "The set-up has changed" not in page.text
    likecases.run("audits/trial/study.yaml", out=name, progress=False)
    assert [row["request"] for row in content(Path(name, "answers.csv"))] == [e["request"] for e in stored]


def test_a_reviewer_goes_on_where_they_stopped(released, name, no_report):
    review = User(Path("audits")).get().follow("trial/review")
    page = review.press("Start labelling", reviewer="A")
    assert "No. 4 of 4 · 3 answered" in page.text
    assert page.follow("Previous").value("comment") == "Too little."
    page.press("Correct")
    assert "Reviewers found 3 of 4 replies correct" in review.press("Work out the result").text


def test_pasting_goes_on_where_it_stopped(released, name, no_report):
    page = User(Path("audits")).get().follow("Pasted")
    assert "3 of 6 replies pasted" in page.text
    for _ in range(3):
        page = page.press(
            "Save", reply="No" if "Black" in page.tree.get_element_by_id("prompt").text else "Yes"
        )
    page.press("Analyse")
    answers = likecases.load("audits/pasted/results").answers.filter(outcome="question_1")
    assert sorted(answers.select("race", "value").rows()) == [("Black", 0)] * 3 + [("White", 1)] * 3
