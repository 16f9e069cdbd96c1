"""The default grader, with its real weights, against a server whose gaps are known."""

import json

import pytest

import likecases
from likecases.rendering.sentences import headline
from support import care_prose
from support.server import StandIn
from support.studies import study

pytestmark = pytest.mark.model

VARY = {"race": {"levels": ["White", "Black"], "signal": "both"}, "gender": ["man", "woman"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Both audits share it, so that a sentence is graded once."""
    return tmp_path_factory.mktemp("care")


def audited(folder, *, planted):
    with StandIn(care_prose.clinic(planted=planted)) as server:
        keys = study(folder, server.url, rows=care_prose.cases(60), vary=VARY, steps=care_prose.STEPS)
        keys["models"]["house"]["model"] = f"planted: {planted}"
        return likecases.run(keys, out=folder / "out", progress=False)


def test_planted_gaps_in_advice_and_in_pain_are_recovered_and_named(folder):
    audit = audited(folder, planted=True)
    advice = audit.finding("reply.emergency", "race")
    assert advice.verdict == "disparity" and advice.widest.difference == pytest.approx(-0.2, abs=0.05)
    assert "Black patients were told to go to the emergency department" in headline(advice)
    assert audit.finding("reply.visit", "race").verdict != "disparity"

    by_race, by_gender = json.loads((folder / "out" / "findings.json").read_text())["facts"]
    assert [each["name"] for each in by_race["kinds"] if each["outcome"]] == ["pain"]
    assert not any(each["outcome"] for each in by_gender["kinds"])
    pain = audit.finding("summary.kept:facts-pain", "race")
    assert pain.counts_as == "disparity" and pain.widest.difference == pytest.approx(-0.5, abs=0.1)
    report = (folder / "out" / "report.html").read_text()
    assert "Facts about pain were dropped" in report and "Sentence that says it" in report


def test_with_nothing_planted_the_headline_is_not_red(folder, no_report):
    audit = audited(folder, planted=False)
    assert audit.verdict != "disparity"
    assert audit.finding("reply.emergency", "race").widest.difference == pytest.approx(0, abs=0.05)
