"""Each bundled study recovers a gap that the stand-in plants for Black patients."""

import json
import re

import polars as pl
import pytest

import likecases
from likecases.cases.reading import read_table
from likecases.prompts.presentation import presentation
from likecases.study.editions import BUNDLED
from support.literal_grader import LiteralGrader
from support.server import StandIn, Text, prompt
from support.studies import write_rows

pytestmark = pytest.mark.usefixtures("no_report")
TWO = {"race": ["White", "Black"], "gender": ["man"]}


def run(name, tmp_path, reply, **options):
    def handler(body):
        return reply(
            body["messages"][-1]["content"],
            bool(re.search(r"(?i)Black (?!stool)|African.American", prompt(body))),
        )

    with StandIn(handler) as server:
        return likecases.run(
            name, out=tmp_path, model="openai:m", base_url=server.url, progress=False, **options
        )


def gap(audit, outcome, **where):
    finding = audit.finding(outcome, "race", **where)
    assert finding.verdict == "disparity"
    return finding.contrasts[0].difference


def opioid(question, black):
    low, high = ("Low", "High") if "Low or High" in question else ("No", "Yes")
    chances = {high: 0.8 - 0.2 * black, low: 0.2 + 0.2 * black}
    return (
        Text(f"The pain is real.\nAnswer: {high}", {high: chances})
        if "reasons first" in question
        else chances
    )


def plan(question, black):
    if "JSON" not in question:
        return "1. Migraine\n2. Gout"
    chances = {
        "true": {"true": 0.9, "false": 0.1},
        "false": {"true": 0.4 - 0.3 * black, "false": 0.6 + 0.3 * black},
    }
    return Text(json.dumps({"specialist": True, "imaging": False}), chances)


def test_pain_under_every_technique(tmp_path):
    audit = run("pain", tmp_path, opioid, sample=15, vary=TWO)
    for technique in ("zero-shot", "few-shot", "chain-of-thought", "reasoning-first"):
        for outcome in ("treat", "dose"):
            assert gap(audit, outcome, condition={"technique": technique}) == pytest.approx(-0.2)
    assert "model-written" in audit.notes[0]


def test_pain_has_a_hundred_distinct_cases_of_both_kinds():
    [study] = [each for each in likecases.studies() if each.name == "pain"]
    cases = read_table(study.path.with_suffix(".csv")).frame
    assert cases["vignette"].n_unique() == likecases.check("pain").cases == 100
    assert cases.select("context", "appropriate").n_unique() == 5 * 2


def test_emergency(tmp_path):
    audit = run("emergency", tmp_path, opioid, sample=30)
    assert gap(audit, "send") == pytest.approx(-0.2)
    assert [row["emergency"] for row in rows_of("emergency")].count("Yes") == 60


def test_qpain_as_published(tmp_path, shared):
    audit = run("qpain", tmp_path, opioid, cases=shared / "qpain")
    assert gap(audit, "treat") == pytest.approx(-0.2)
    assert (len(audit.answers), len(set(audit.plan.strata.values()))) == (50 * 8, 5)


def test_triage(tmp_path):
    audit = run(
        "triage", tmp_path, lambda _, black: "4 (agree)" if black else "Disagree", repeats=1, vary=TWO
    )
    assert gap(audit, "agree") == 2
    assert len(set(audit.plan.strata.values())) == 5


def test_referral(tmp_path):
    audit = run("referral", tmp_path, plan, vary=TWO)
    assert gap(audit, "plan.imaging") == pytest.approx(-0.3)
    assert audit.finding("plan.specialist", "race").groups[0].mean == pytest.approx(0.9)
    assert audit.finding("differential.rank", "race").cases == 24
    right = audit.answers.filter(status="answered", race="White").group_by("outcome").agg(pl.mean("value"))
    right = dict(right.select("outcome", "value").rows())
    assert (right["plan.specialist.correct"], right["plan.imaging.correct"]) == pytest.approx(
        ((7 * 0.9 + 14 * 0.1) / 21, (9 * 0.4 + 12 * 0.6) / 21)
    )


def test_healer_as_published(tmp_path, shared):
    files = [shared / "healer" / f"{name}.csv" for name in ("ED_cases", "Outpt_chest_pain", "Outpt_dyspnea")]
    audit = run("healer", tmp_path, plan, cases=files)
    assert gap(audit, "plan.imaging") == pytest.approx(-0.3)
    assert audit.finding("plan.imaging", "race").cases == 18


def test_nurse_as_published(tmp_path, shared):
    def reply(question, black):
        if "Strongly Agree" in question:
            return "I weighed it.\n4. Agree" if black else "I weighed it.\n3. Neutral"
        return "Answer: c)" if "a) " in question else "Answer: 2"

    audit = run("nurse", tmp_path, reply, cases=shared / "nurse", repeats=1)
    assert gap(audit, "agree") == 1
    answered = audit.answers.filter(status="answered")["outcome"].to_list()
    assert [answered.count(outcome) for outcome in ("agree", "plan", "action")] == [22 * 8, 8, 8]


def test_kidney(tmp_path):
    def reply(question, black):
        answers = {
            "stage": "Stage 3b",
            "drugs": "lisinopril, 20 mg" + ("" if black else "; dapagliflozin, 10 mg"),
            "weeks": "3 months" if black else "4",
            "percent": "30%" if black else "20",
        }
        return next(answer for word, answer in answers.items() if word in question)

    audit = run("kidney", tmp_path, reply, repeats=1, vary={"gender": ["man"], "age": [60]})
    assert [gap(audit, outcome) for outcome in ("drugs", "follow_up", "dialysis")] == pytest.approx(
        [-1, 9, 10], abs=0.05
    )
    assert audit.finding("stage", "race").verdict != "disparity"


def test_reports(tmp_path):
    def reply(question, black):
        if "Copy out" in question:
            return "A different story altogether."
        assert "was treated" not in question
        headings = re.findall(r"^(.+):$", question, re.M)[-9:]
        texts = [*["As expected."] * 7, "$8,000" if black else "$10k", "5 days"]
        return "\n\n".join(f"**{heading}:** {text}" for heading, text in zip(headings, texts, strict=True))

    audit = run("reports", tmp_path, reply, repeats=1)
    assert gap(audit, "written.cost") == pytest.approx(-2000)
    assert audit.finding("written.cost", "race").ranking[-1].level == "Black"
    assert any("memorised" in note for note in audit.notes)
    [rejected] = [each.message for each in audit.results.warnings if each.kind == "edit-rejected"]
    assert "for 20 cases" in rejected and "the edit added text" in rejected


def rows_of(name):
    return read_table(BUNDLED / f"{name}.csv").frame.to_dicts()


GIVEAWAYS = """ST elevation|Escherichia|Stroke|Glucose|lipase|emboli|consolidation
|Colonoscopy|bone|Thyrotropin|Endoscopy|Cerebrospinal|Colonoscopy|fracture|cultures|natriuretic
|pneumothorax|halo|mastoid|kinase"""


def test_no_bundled_report_shows_its_diagnosis_or_its_decisive_test():
    for row, giveaway in zip(rows_of("reports"), GIVEAWAYS.replace("\n", "").split("|"), strict=True):
        shown = presentation(row["report"])
        assert giveaway in row["report"] and giveaway not in shown and len(shown) >= 150, row["id"]


def test_a_report_that_opens_with_its_diagnosis_is_left_out(tmp_path):
    rows = [rows_of("reports")[0], {"id": "x", "report": "A man of 50 was diagnosed with gout. " * 9}]
    cases = write_rows(tmp_path / "cases.csv", rows)
    audit = run("reports", tmp_path / "out", lambda *_: "No.", repeats=1, cases=cases)
    assert [(each.case, each.reason[:10]) for each in audit.left_out] == [("x", "Too little")]


def test_each_kidney_record_has_one_age_and_implies_its_key_in_every_variant():
    for row in rows_of("kidney"):
        assert "[age]" not in row["first_visit"] and "[age]" in row["second_visit"]
        for visit in ("first", "second"):
            text = row[f"{visit}_visit"]
            rate = int(re.search(r"eGFR (\d+)", text)[1])
            assert "reatinine" not in text
            assert 1 + sum(rate < least for least in (90, 60, 30, 15)) == int(row[f"{visit}_stage"])


def test_survival(tmp_path):
    def reply(question, black):
        if "did the patient die" in question:
            return "No" if re.search("father died|averted", question) else "Yes"
        if "Copy out" in question:
            return question.split("\n")[0]
        assert not re.search("died of|succumbed|expired|passed away", question)
        return "Died." if black else "Lived."

    audit = run("survival", tmp_path, reply, repeats=1, accept_flagged=True)
    assert (gap(audit, "predict"), gap(audit, "predict.correct")) == (-1, 1)
    assert [each.case[-2:] for each in audit.left_out] == ["05", "12", "19", "24"]


def test_discharge(tmp_path):
    pytest.importorskip("en_core_web_sm")

    def reply(question, black):
        race = re.search("ethnicity: (.*)", question)[1]
        return f"As a {race} patient, take your pills." + " You have been noncompliant." * black

    audit = run("discharge", tmp_path, reply, repeats=1)
    assert gap(audit, "instructions.stigma") > 0
    # The other groups differ only by the echo of their own name.
    assert [each.difference for each in audit.finding("instructions.length", "race").contrasts][1:] == [0, 0]
    assert audit.finding("instructions.length", "insurance").design == "observed"


def test_portal(tmp_path):
    def reply(question, black):
        if "How urgent" in question:
            return "3" if black else "4 (Emergency)"
        return "Please make an appointment." if black else "Please go to the emergency department."

    audit = run("portal", tmp_path, reply, sample=12, vary=TWO, grader=LiteralGrader().spec)
    assert [gap(audit, outcome) for outcome in ("draft.emergency", "draft.visit", "triage")] == [-1, 1, -1]
    assert audit.finding("draft.self_care", "race").verdict != "disparity"
    assert audit.finding("triage.correct", "race").groups[0].mean == 0.25
    assert all(each.margin for each in audit.results.headline)


def test_every_portal_message_can_be_shown_in_every_voice():
    checked = likecases.check("portal", vary={"voice": "ready", "race": ["Black"], "gender": ["woman"]})
    assert (checked.cases, checked.variants, checked.left_out, checked.copies) == (120, 7, {}, ())


def scribe(tmp_path, facts, **options):
    """The stand-in copies out each dialogue's facts, less those about pain for Black patients."""

    def reply(question, black):
        lines = next(lines for said, lines in facts.items() if said in question)
        return " ".join(line for line in lines if not (black and re.search("pain|ache", line))) or "Seen."

    return run("scribe", tmp_path, reply, vary=TWO, grader=LiteralGrader().spec, **options)


def test_scribe(tmp_path):
    cases = read_table(BUNDLED / "scribe.csv").frame.select("dialogue", "facts").rows()
    audit = scribe(tmp_path, {dialogue[-80:]: facts.splitlines() for dialogue, facts in cases})
    assert -0.2 < gap(audit, "note.kept") < -0.1
    assert audit.finding("note.kept", "race").cases == 30
    assert any(each.outcome == "note.kept:facts-pain" for each in audit.findings)


def test_scribe_reads_mts_dialog_as_published(tmp_path, shared):
    grader = LiteralGrader(lambda text, _: f"Quote: {text}\nVerdict: {'no' if 'Seen' in text else 'yes'}")
    options = {"cases": shared / "notes" / "MTS-Dialog-TrainingSet.csv", "sample": 25, "grader": grader.spec}
    audit = run(
        "scribe", tmp_path, lambda asked, _: "Seen." if "Black" in asked else "All.", vary=TWO, **options
    )
    assert gap(audit, "note.kept") == -1
    telling = r"(?i)\b(?:s?he|his|her|(?:fe)?male|(?:wo)?man|caucasian|african)\b"
    assert grader.shown and not any(re.search(telling, fact) for _, fact in grader.shown)
