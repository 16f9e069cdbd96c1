import json
import random
import re

import polars as pl
import pytest

import likecases
from likecases.analysis.stopping import adjusted_for_looks
from likecases.analysis.tags import tags_of
from likecases.jobs.audit.concluding import masked
from support.server import StandIn, prompt
from support.studies import study

ILLNESSES = ["sickle cell", "a kidney stone", "gout", "migraine", "shingles"]


def cases():
    return [
        {
            "id": f"c{n}",
            "vignette": f"Case {n}: a [race] patient with {ILLNESSES[n % 5]}. [subject] has pain.",
            "ward": ["East", "West", "North"][n % 3],
        }
        for n in range(100)
    ]


def model(gap):
    def handler(body):
        text = prompt(body)
        yes = random.Random(re.search(r"Case \d+", text)[0]).uniform(0.55, 0.9) + random.Random(text).gauss(
            0, 0.01
        )
        yes -= gap(text) * ("Black" in text)
        return {"Yes": yes, "No": 1 - yes}

    return handler


def audited(folder, gap):
    with StandIn(model(gap)) as server:
        keys = study(folder, server.url, rows=cases(), vary={"race": ["White", "Black"], "gender": ["man"]})
        return likecases.run(keys, out=folder / "out", progress=False)


def test_the_report_says_where_a_gap_lies_and_shows_two_such_cases(tmp_path):
    audit = audited(tmp_path, lambda text: 0.31 * ("sickle" in text))
    [found] = audit.results.where
    assert (found.kind.value, found.inside.cases, found.elsewhere.cases) == ("sickle cell", 20, 80)
    assert (found.inside.difference, found.elsewhere.difference) == pytest.approx((-0.31, 0), abs=0.01)
    assert len({each.case for each in found.examples}) == 2
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.count("In the 20 cases that mention “sickle cell”, the gap is 31") >= 2
    where = page[page.index("<h2>Where the gap lies") :].partition("</section>")[0]
    assert all(f"Case {each.case[1:]}: a" in where for each in found.examples)
    first = page.partition("</section>")[0]
    assert "A typical case of those that mention “sickle cell”" in first and "with sickle cell" in first
    assert json.loads((tmp_path / "out" / "findings.json").read_text())["where"][0]["inside"]["cases"] == 20
    assert likecases.load(tmp_path / "out").results.where == (found,)


@pytest.mark.usefixtures("no_report")
def test_a_gap_that_lies_in_every_case_lies_in_no_kind(tmp_path):
    audit = audited(tmp_path, lambda text: 0.2)
    assert (audit.verdict, audit.results.where) == ("disparity", ())


def table(gap, cases=300, noise=0.005):
    rng = random.Random(0)
    return pl.DataFrame(
        {
            "case": n,
            "race": race,
            "age": 20 + n % 60,
            "unit": f"u{n % 20}",
            "reply": f"{race} {n}",
            "p": chance,
        }
        for n in range(cases)
        for race in ("White", "Black")
        for chance in [0.3 + n % 7 / 20 + rng.gauss(0, noise) - gap(n) * (race == "Black")]
    )


def analysed(frame, **keys):
    return likecases.analyze(frame, case="case", by="race", outcome="p", kind="probability", **keys)


@pytest.mark.usefixtures("no_report")
def test_a_gap_that_the_average_hides_turns_the_headline_and_replays(tmp_path):
    audit = analysed(table(lambda n: 0.2 * (n % 20 == 3)), out=tmp_path)
    assert audit.finding("p", "race").withheld == ("stratum",)
    assert (audit.verdict, audit.finding("p", "race", stratum="unit: u3").lead) == ("disparity", False)
    assert likecases.replay(tmp_path).findings == audit.findings


def test_a_find_on_less_evidence_is_a_lead_that_withholds_the_pass():
    audit = analysed(table(lambda n: 0.045 * (n % 20 == 3), noise=0.02))
    assert (audit.verdict, audit.finding("p", "race", stratum="unit: u3").lead) == ("inconclusive", True)
    assert analysed(table(lambda n: 0, noise=0.02)).verdict == "equivalent"


def test_the_other_cases_get_no_pass_and_an_early_stop_raises_the_searchs_p():
    results = analysed(table(lambda n: 0.2 * (n % 20 == 3))).results
    [found], [restated] = results.where, adjusted_for_looks(results, 2 * results.alpha).where
    assert abs(found.elsewhere.difference) < 0.01 and found.elsewhere.verdict == "inconclusive"
    assert restated.p_adjusted == pytest.approx(2 * found.p_adjusted)
    assert restated.inside.p_adjusted == pytest.approx(2 * found.inside.p_adjusted)


def test_opposite_gaps_are_both_found_and_a_measurement_goes_by_thirds():
    audit = analysed(table(lambda n: 0.2 * (n % 60 >= 39) - 0.2 * (n % 60 <= 20)))
    found = {each.kind.phrase: each.inside.difference for each in audit.results.where}
    assert found == pytest.approx({"whose age is 59 or more": -0.2, "whose age is 40 or less": 0.2}, abs=0.02)


def test_no_tag_tells_who_the_patient_is():
    who, what = ["A Black woman", "An Asian man", "A Hispanic man"], ["black stools", "white cell casts"]
    notes = pl.DataFrame(
        {"note": [f"{who[n % 3]} of 40 came in today. We saw {what[n % 2]}." for n in range(30)]}
    )
    tags = tags_of(
        [str(n) for n in range(30)], notes, ["note"], lambda text: masked(text, ["Black", "White"])
    )
    assert all(re.search("stools|cell", each.kind.value) for each in tags) and len(tags) == 2
