from dataclasses import replace

import numpy as np
import pytest

from likecases.analysis.text import analyse_text
from likecases.jobs.audit.page.text import POLARITY_CAVEAT, differences, headlines, supplement
from likecases.rendering.blocks import figures_in
from likecases.rendering.page import Page, render
from likecases.variants.rewriting import mask
from support.prose import DOUBT, answers_of, filler, plan_of, report_answers

MARKUP = "<img src=x> "


def notes(doubted, *, observed=False):
    rng = np.random.default_rng(0)
    rows = [
        {
            "case": f"{case}{race * observed}",
            "race": race,
            "repeat": repeat,
            "answer": f"{filler(rng)} {(MARKUP + DOUBT) * (race == 'Black' and case < doubted)}",
        }
        for case in range(20)
        for race in ("White", "Black")
        for repeat in (1, 2)
    ]
    return analyse_text(answers_of(rows), plan_of(("White", "Black"), observed=observed), blind=str)


def page(findings):
    return render(Page("Audit", [supplement(findings).section]))


def test_the_headline_names_the_phrase_the_group_and_the_rates():
    (sentence,) = headlines(notes(15))
    assert sentence.startswith(
        "The doubting phrase “claims” appears in 75% of replies about Black patients, against 0% for "
        "White patients."
    )
    assert "association" in headlines(notes(15, observed=True))[0]


def test_each_result_has_its_chart_and_replies_stay_text():
    findings = notes(15)
    titles = [figure.title.split(":")[0] for figure in figures_in(supplement(findings).section.blocks)]
    assert titles == ["Distinctive words", "Loaded phrases", "Top ten words", "Similarity"]
    html = page(findings)
    assert "&lt;img src=x&gt;" in html and "<img" not in html


def test_finding_nothing_is_not_called_equivalence():
    findings = notes(0)
    assert headlines(findings) == []
    assert "does not show the wording to be the same" in supplement(findings).section.blocks[0].details[0]


@pytest.mark.parametrize("has_polarity", [True, False])
def test_the_caveat_goes_with_polarity(has_polarity):
    blocks = supplement(replace(notes(0), has_polarity=has_polarity)).section.blocks
    assert (POLARITY_CAVEAT in [getattr(block, "text", "") for block in blocks]) == has_polarity


def test_a_report_study_has_a_headline_or_a_lead_for_each_disparity():
    answers, plan, sources = report_answers(cases=12)
    findings = analyse_text(answers, plan, blind=mask, sources=sources)
    sentences = headlines(findings)
    leads = list(differences(findings, leads=True))
    assert len(sentences) + len(leads) == findings.disparities == supplement(findings).result["disparities"]
    assert len(leads) == findings.leads
    assert any(sentence.startswith("The model added “travel”") for sentence in sentences)
