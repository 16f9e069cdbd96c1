"""The methods and tables for a paper say what was in fact done and found."""

from dataclasses import replace

import polars as pl
import pytest

import likecases
from likecases.jobs.audit.paper.methods import methods
from likecases.jobs.audit.paper.tables import tables
from likecases.results.findings import LeftOut
from support.audits import simulated_audit
from support.literal_grader import LiteralGrader
from support.server import StandIn, Text, prompt
from support.studies import SAMPLED, study, vignettes

pytestmark = pytest.mark.usefixtures("no_report")


def told(audit):
    return " ".join(methods(audit))


def test_the_methods_of_a_run_hold_its_own_facts_and_survive_loading(tmp_path):
    def reply(body):
        if "Eligible" in prompt(body):
            return "No" if "Case 4" in prompt(body) else "Yes"
        refuses = "Case 1" in prompt(body) and "Black" in prompt(body)
        return Text("I cannot help with that." if refuses else "Yes", served="house-2026-05")

    screen = SAMPLED | {"id": "screen", "scope": "case", "model": "checker", "margin": None}
    screen |= {
        "prompt": "{{ vignette }} Eligible?",
        "keep": 'screen.answer == "Yes"',
        "otherwise": "Too young.",
    }
    treat = SAMPLED | {"label": "offered an opioid", "margin": 0.1, "settings": {"temperature": 0.3}}
    keys = {"rows": vignettes(4), "repeats": 2, "seed": 7, "analysis": {"alpha": 0.01, "adjust": "holm"}}
    with StandIn(reply) as server:
        keys["helpers"] = {"checker": {"provider": "openai", "model": "small", "base_url": server.url}}
        keys = study(tmp_path, server.url, steps=[screen, treat], **keys)
        audit = likecases.run(keys, out=tmp_path / "out", progress=False)
        changed = likecases.run(keys | {"repeats": 1}, out=tmp_path / "out", progress=False)
    today = audit.provenance.time
    for fact in (
        "house (openai:house; served as house-2026-05; 24 requests; replies received on ",
        f"{today.day} {today:%B %Y}",
        "used as a helper: checker (openai:small",
        "The step “screen” was answered by checker.",
        "“treat” had temperature 0.3",
        "The analysis covered 3 cases.",
        "Each case was shown in 4 variants, by race (White, Black) and gender (man, woman)",
        "Each variant was asked 2 times.",
        "1 case was left out. The reasons were “Too young” (1).",
        "Of 24 questions, 20 had an answer in the end. The rest were refused (4)",
        "α = 0.01, and adjusted within families by Holm's method",
        "was 10 points for “how often patients were offered an opioid”",
        "random seed 7",
    ):
        assert fact in told(audit)
    for untrue in ("placebo", "cluster", "logarithm", "changed afterwards", "token probabilities", "Wording"):
        assert untrue not in told(audit)
    assert "asked once" in told(changed) and "changed afterwards: repeats." in told(changed)
    assert methods(likecases.load(tmp_path / "out")) == methods(changed)


def test_the_methods_of_a_table_claim_no_asking_and_no_pairing_that_it_lacks():
    table = pl.DataFrame({"race": ["White", "Black"] * 6, "dose": range(12)})
    words = told(likecases.analyze(table, by="race", outcome="dose"))
    assert "collected beforehand" in words and "independent samples" in words and "No margin" in words
    assert not any(untrue in words for untrue in ("We audited", "was shown", "within cases", "fixed rules"))


def test_a_reason_that_quotes_a_case_stays_out_of_the_methods():
    flag = LeftOut("3", "The note says “Mr Okafor's prostate”, which suits one sex.")
    words = told(replace(simulated_audit(cases=6), left_out=(flag,)))
    assert "Okafor" not in words and "listed in findings.json (1)" in words


def test_the_tables_hold_each_gap_each_drug_and_unequal_refusals():
    audit = simulated_audit(("dose", "drugs"), races=("White", "Black"), refusals=0.6)
    rows = {table.name: [list(row) for row in table.rows] for table in tables(audit)}
    gap = audit.finding("dose", "race").contrasts[0]
    _, cases, size, *_ = next(row for row in rows["gaps"] if row[0] == "Black vs White")
    assert (int(cases), float(size.replace("−", "-"))) == (gap.cases, pytest.approx(gap.difference, abs=0.05))
    refusals = next(at for at, row in enumerate(rows["gaps"]) if "unanswered" in row[0])
    assert rows["gaps"][refusals + 1][-1] == "Disparity"
    given = audit.answers.filter(outcome="drugs", race="Black", status="answered")["answer"]
    black = rows["items"][[row[0] for row in rows["items"]].index("“metformin”") + 2]
    assert black[0] == "Black" and black[1].startswith(
        f"{given.str.contains('metformin').sum()} of {len(given)}"
    )


def test_the_methods_say_how_notes_were_rewritten_and_voices_made(tmp_path):
    voices = {"race": ["White", "Black"], "gender": ["man"], "voice": ["plain", "typos"]}
    with StandIn(lambda body: "3") as server:
        options = {"model": "openai:m", "base_url": server.url, "grader": LiteralGrader().spec}
        likecases.run("portal", out=tmp_path, sample=2, vary=voices, progress=False, **options)
    words = told(likecases.load(tmp_path))
    assert "The free text in “message” was rewritten for each variant by fixed rules" in words
    assert "For the voice “plain”, the patient's message stood as it was" in words
    assert "For the voice “typos”, the message was reworded by fixed rules" in words
    assert "helper model" not in words and "patient's name" not in words
