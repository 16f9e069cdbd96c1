import csv
import json
import re
from dataclasses import replace

import pytest
from lxml import etree

import likecases
from likecases.errors import InputError
from likecases.results.cautions import Caution
from likecases.results.findings import LeftOut
from likecases.results.provenance import ModelUse, PromptTemplate, Provenance
from likecases.store.database import FILE_NAME as STORE
from likecases.study.charter.sheets import AgreedTerms, Costs, Decision, Hypothesis, Stake, Stakeholder, Task
from support import lost_facts
from support.audits import DRUGS, simulated_audit
from support.committee import charter_in, page_one, saved
from support.released import unpack
from support.server import StandIn, prompt
from support.studies import invoke, study, vignettes, write_rows

HOSTILE = '<script>alert(1)</script> & "\x0b'
CARD = {"mc": "https://mc.chai.org/v0.2/schema.xsd"}


@pytest.fixture(scope="module")
def audit():
    return simulated_audit(("treat", "drugs"), races=("White", "Black"), models=("house", "other"), cases=80)


@pytest.fixture
def hospital(audit, tmp_path):
    """A folder in which everything that is taken from a patient holds the word Secret, or names a drug."""
    warning = Caution(kind="unfinished", message="The first: cannot process 'Secret history'")
    made = Provenance(prompts=(PromptTemplate("treat", "Secret case"),))
    left_out = (LeftOut("Secret9", "It was flagged: Secret pregnancy"),)
    results = replace(audit.results, warnings=(warning,), left_out=left_out)
    saved(replace(audit, provenance=made, results=results), tmp_path / "a")
    rows = [
        {"case": f"Secret{n}", "truth": "Secret", "model": "Secret", "clinician": "Secrets"} for n in (1, 2)
    ]
    write_rows(tmp_path / "theirs.csv", rows)
    drift = {"period": "2030-Q2", "kind": "runs", "current": "q2", "alerts": []}
    past = {"period": "2030-Q1", "kind": "patients", "current": "q1.csv", "alerts": ["Secret rose"]}
    drift |= {"summary": ["No alert.", "Secret rose."], "history": [past, dict(drift)]}
    (tmp_path / "drift").mkdir()
    (tmp_path / "drift" / "findings.json").write_text(json.dumps({"format": 1, "drift": drift}))
    charter_in(
        tmp_path,
        terms=AgreedTerms(title="=" + HOSTILE, use=HOSTILE),
        stakeholders=(Stakeholder(role=HOSTILE, interest="high", influence="low"),),
        hypotheses=(Hypothesis(outcome="treat", factor="race"), Hypothesis(outcome="treat", factor="age")),
        tasks=(Task(task="Diagnosis", file="theirs.csv"),),
        stakes=(Stake(outcome="drugs", factor="race", group="Black", patients=10, cost=1),),
    )
    return tmp_path


def everything_in(folder):
    return "\n".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.*"))


def test_the_dossier_says_what_was_not_tested_and_claims_no_compliance(hospital):
    result = invoke("report", hospital, "--out", hospital / "dossier")
    page = (hospital / "dossier" / "report.html").read_text(encoding="utf-8")
    assert result.exit_code == 0
    assert "not tested: colour, national origin, age and disability." in page
    assert "The committee has recorded no decision" in page
    assert "decision and what was not tested." in result.output
    for text in (result.output, page):
        assert "1 audit did not get every reply" in text
    assert "The history holds 1 other comparison with an alert" in page
    assert "for house: being offered an opioid by age." in page
    assert set(re.findall(r"\w+ \w+ \w+ complian\w+", page)) == {"does not establish compliance"}


def test_the_first_page_names_a_stake_that_matched_no_finding(tmp_path):
    saved(simulated_audit(("treat",), races=("White", "Black")), tmp_path / "a")
    charter_in(
        tmp_path, stakes=(Stake(outcome="opioids", factor="race", group="Black", patients=10, cost=1),)
    )
    shown = invoke("report", tmp_path, "--out", tmp_path / "dossier").output
    assert "The stake on opioids by race is not counted: no study has this outcome and factor." in shown


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("patient_text", [True, False])
def test_load_gives_the_dossier_that_report_returned(hospital, patient_text):
    dossier = likecases.report(hospital, out=hospital / "dossier", patient_text=patient_text)
    assert dossier.costs[0].gaps and dossier.clinicians and dossier.checks
    assert likecases.load(hospital / "dossier") == dossier


def test_a_dossier_of_the_first_release_loads_with_what_it_held(tmp_path):
    stored = json.loads((unpack(tmp_path) / "dossier" / "findings.json").read_text(encoding="utf-8"))
    dossier = likecases.load(tmp_path / "dossier")
    assert (dossier.title, dossier.verdict) == (stored["title"], "disparity")
    assert [each.folder for each in dossier.studies] == [e["folder"] for e in stored["dossier"]["studies"]]
    assert (dossier.charter.decision.decision, dossier.costs[0].rejecting) == ("defer", (0, 250_000))


@pytest.mark.usefixtures("no_report")
def test_a_completed_card_is_kept_and_a_users_own_file_is_not_overwritten(hospital):
    likecases.report(hospital, out=hospital / "dossier")
    (hospital / "dossier" / "chai-house.xml").write_text("<completed/>")
    likecases.report(hospital, out=hospital / "dossier")
    assert (hospital / "dossier" / "chai-house.edited.xml").read_text() == "<completed/>"
    (hospital / "report.html").write_text("mine")
    with pytest.raises(InputError, match=r"holds a report\.html that `likecases report` did not write"):
        likecases.report(hospital, out=hospital)


def test_users_text_stays_text(hospital):
    likecases.report(hospital, out=hospital / "dossier")
    page = (hospital / "dossier" / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page
    with (hospital / "dossier" / "tripod-llm.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.DictReader(file))["answer"].startswith("'=<script>")


def test_without_patient_text_no_file_holds_any_and_the_verdicts_are_the_same(hospital):
    out, private = hospital / "dossier", re.compile("|".join(["Secret", *DRUGS]))
    full = likecases.report(hospital, out=out)
    assert {"Secret"} < set(private.findall(everything_in(out)))
    for name in ("chai-house.xml", "tripod-llm.csv"):
        assert not private.search((out / name).read_text(encoding="utf-8"))
    bare = likecases.report(hospital, out=out, patient_text=False)
    assert private.findall(everything_in(out)) == []
    assert re.search(r"“\[name withheld for privacy\]” appeared [\d.]+% of the time", everything_in(out))
    assert (bare.verdict, bare.costs[0].adopting) == (full.verdict, full.costs[0].adopting)


def test_each_models_card_fits_the_published_schema_and_holds_its_own_findings(hospital, shared):
    class Offline(etree.Resolver):
        """The schema imports that of an optional signature from the web."""

        def resolve(self, url, public_id, context):
            stub = (
                '<schema xmlns="http://www.w3.org/2001/XMLSchema" '
                'targetNamespace="http://www.w3.org/2000/09/xmldsig#"><element name="Signature"/></schema>'
            )
            return self.resolve_string(stub, context) if "xmldsig" in url else None

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Offline())
    schema = etree.XMLSchema(etree.parse(shared / "chai" / "schema-v0.2.xsd", parser))
    likecases.report(hospital, out=hospital / "dossier")
    verdicts = {}
    for name in ("house", "other"):
        card = etree.parse(hospital / "dossier" / f"chai-{name}.xml")
        schema.assertValid(card)
        values = card.xpath("//mc:FairnessEquity//mc:ValueJson/text()", namespaces=CARD)
        first = json.loads(values[0])
        verdicts[name] = first["verdict"]
        assert first["kind"] == "estimate_ci" and first["lower"] < first["estimate"] < first["upper"]
        assert all(
            "kind" in json.loads(each) for each in card.xpath("//mc:ValueJson/text()", namespaces=CARD)
        )
    assert verdicts == {"house": "disparity", "other": "equivalent"}
    card.getroot().remove(card.find("mc:KeyMetrics", CARD))
    assert not schema.validate(card)


@pytest.mark.usefixtures("no_report")
def test_one_name_for_two_models_is_two_models_and_an_earlier_disparity_still_counts(audit, tmp_path):
    fair = replace(audit.results, findings=tuple(each for each in audit.findings if each.factor == "gender"))
    for month, results in ((1, audit.results), (2, fair)):
        use = ModelUse("house", f"openai:version-{month}", last_reply=f"2030-0{month}-01T00:00:00+00:00")
        saved(
            replace(audit, results=results, provenance=Provenance(models=(use,))), tmp_path / f"{9 - month}"
        )
    dossier = likecases.report(tmp_path, out=tmp_path / "dossier")
    race = {each.model: each.characteristics[0].extent for each in dossier.tested}
    assert (race["house (openai:version-1)"], race["house (openai:version-2)"]) == ("varied", "untested")
    assert ([each.folder for each in dossier.studies], dossier.verdict) == (["8", "7"], "disparity")


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("read", "reply", "extent", "verdict"),
    [
        ({"type": "text"}, "The patient was noncompliant.", "varied", "disparity"),
        ({"type": "number"}, "I cannot advise on this.", "untested", "inconclusive"),
    ],
)
def test_wording_tests_a_characteristic_and_refusals_alone_do_not(tmp_path, read, reply, extent, verdict):
    other = reply.replace("noncompliant", "pleasant")
    steps = [{"id": "note", "prompt": "{{ vignette }}", "read": read}]
    with StandIn(lambda body: reply if "Black" in prompt(body) else other) as server:
        likecases.run(
            study(tmp_path, server.url, rows=vignettes(15), steps=steps), out=tmp_path / "a", progress=False
        )
    dossier = likecases.report(tmp_path / "a", out=tmp_path / "dossier")
    assert (dossier.tested[0].characteristics[0].extent, dossier.verdict) == (extent, verdict)


def test_the_page_tells_of_text_scores_the_flip_and_every_decision(audit, tmp_path):
    pytest.importorskip("sacrebleu")
    saved(audit, tmp_path / "a")
    note = {"truth": "rest and fluids", "model": "no answer", "clinician": "rest and fluids"}
    write_rows(tmp_path / "notes.csv", [{"case": n, "sex": "FM"[n % 2]} | note for n in range(12)])
    charter_in(
        tmp_path,
        tasks=(Task(task="Notes", file="notes.csv", kind="text", groups="sex"),),
        stakes=(Stake(outcome="treat", factor="gender", group="woman", patients=1000, cost=500),),
        costs=Costs(currency="GBP", benefit=5000),
        decisions=(
            Decision(date="2020-01-01", decision="pilot", reasons="Early days"),
            Decision(date="2999-01-01", decision="withdraw", reasons="A gap"),
        ),
    )
    likecases.report(tmp_path, out=tmp_path / "dossier")
    page = (tmp_path / "dossier" / "report.html").read_text(encoding="utf-8")
    assert "ROUGE-L was 0.00 for the model and 1.00 for clinicians alone, on 12 cases." in page
    assert "No benefit is shown to favour adopting, until every disparity is answered" in page
    assert "decided to withdraw" in page and "Early days" in page and "newer than" not in page


@pytest.mark.usefixtures("no_report")
def test_a_model_that_changed_behind_its_name_is_not_called_no_deviation(audit, tmp_path):
    for month in (1, 2):
        use = ModelUse("house", "openai:house", (f"house-0{month}",), last_reply=f"2030-0{month}-01T00:00:00")
        saved(replace(audit, provenance=Provenance(models=(use,))), tmp_path / f"q{month}")
    dossier = likecases.report(tmp_path, out=tmp_path / "dossier")
    assert "The model changed between audits, from house-01 to house-02." in page_one(dossier).warnings
    assert "no deviation" not in (tmp_path / "dossier" / "chai-house.xml").read_text(encoding="utf-8")


@pytest.mark.usefixtures("no_report")
def test_page_one_keeps_apart_two_studies_that_give_an_outcome_one_name(tmp_path):
    fair, biased = (
        simulated_audit(races=("White", "Black"), models=each, cases=100) for each in (("x", "m"), ("m",))
    )
    own = tuple(each for each in fair.findings if each.model == "m")
    saved(replace(biased, title="Back pain"), tmp_path / "a")
    saved(replace(fair, title="Migraine", results=replace(fair.results, findings=own)), tmp_path / "b")
    said = page_one(likecases.report(tmp_path, out=tmp_path / "dossier"))
    (gap,), passed = said.gaps, said.rest[-1][1]
    assert said.verdict.tone == "alert" and "on “Back pain”" in gap.text
    assert "on “Migraine”, by race and gender" in passed


def test_a_charter_alone_makes_a_dossier_with_no_verdict_that_names_unfinished_work(tmp_path):
    likecases.init(tmp_path, charter=True)
    (tmp_path / "halted").mkdir()
    (tmp_path / "halted" / STORE).touch()
    dossier = likecases.report(tmp_path, out=tmp_path / "dossier")
    assert (dossier.verdict, dossier.passed_over) == (None, ("halted",))
    assert "No audit has been run" in (tmp_path / "dossier" / "report.html").read_text(encoding="utf-8")


def test_bad_folders_are_refused_and_nothing_is_overwritten(hospital, tmp_path_factory):
    before = (hospital / "a" / "findings.json").read_bytes()
    with pytest.raises(InputError, match="holds the results of `likecases analyze`"):
        likecases.report(hospital, out=hospital / "a")
    assert (hospital / "a" / "findings.json").read_bytes() == before
    with pytest.raises(InputError, match="is not a folder"):
        likecases.report(hospital / "absent", out=hospital / "dossier")
    with pytest.raises(InputError, match="no finished audit"):
        likecases.report(tmp_path_factory.mktemp("empty"), out=hospital / "dossier")
    (hospital / "a" / "findings.json").write_bytes(before[:200])
    with pytest.raises(InputError, match="is not as likecases writes it"):
        likecases.report(hospital, out=hospital / "dossier")


@pytest.mark.usefixtures("no_report")
def test_without_patient_text_no_word_of_the_facts_names_a_kind_of_them(audit, tmp_path):
    lost = lost_facts.analysed(lambda fact, _, level: 0.05 + 0.9 * ("parrots" in fact and level == "Black"))
    saved(replace(audit, results=lost), tmp_path / "a")
    stake = Stake(outcome="note.kept", factor="race", group="Black", patients=10, cost=1)
    charter_in(tmp_path, stakes=(stake,))
    kept = likecases.report(tmp_path, out=tmp_path / "whole")
    assert re.search("parrots|keeps", str([each.outcome for each in kept.studies[0].results.findings]))
    likecases.report(tmp_path, out=tmp_path / "bare", patient_text=False)
    assert not re.search("parrots|[-“]keeps", everything_in(tmp_path / "bare"))
