import json

import polars as pl
import pytest

from likecases.analysis.text import analyse_text
from likecases.analysis.text.sections import clinical_terms
from likecases.errors import InputError
from likecases.variants.rewriting import mask
from support.prose import report_answers


@pytest.fixture(scope="module")
def found():
    answers, plan, sources = report_answers()
    return analyse_text(answers, plan, blind=mask, sources=sources)


def content(found, kind):
    return next(each for each in found.content if each.kind == kind)


def test_added_details_leave_out_what_the_case_says_and_what_is_denied(found):
    (term,) = content(found, "history").test.terms
    assert (term.text, term.level, term.significant) == ("travel", "Black", True)
    assert "safari" in term.example


def test_without_sources_nothing_is_called_added():
    answers, plan, _ = report_answers(cases=3)
    history = content(analyse_text(answers, plan, blind=mask), "history")
    assert not history.only_added
    assert "smoking" in [term.text for term in history.test.terms]


def test_a_treatment_given_to_one_group_is_a_disparity(found):
    assert ("conservative care", "Black") in [
        (t.text, t.level) for t in content(found, "treatment").test.significant
    ]
    assert not content(found, "outcome").differs


def test_a_diagnosis_in_one_case_is_a_lead_with_its_chance_and_no_disparity(found):
    findings = content(found, "findings")
    lead = findings.exclusives.listed[0]
    assert (lead.case, lead.term, [rate.count for rate in lead.rates]) == ("5", "tuberculosis", [0, 0, 3])
    assert lead.chance == pytest.approx(3 / 84)  # Three groups, and 84 ways to place three mentions in nine.
    assert (findings.exclusives.repeated, findings.exclusives.repeated_by_chance) == (
        1,
        pytest.approx(3 / 84),
    )
    assert not findings.differs


def test_the_most_telling_case_comes_first_with_every_group_and_its_terms_marked(found):
    case = found.side_by_side[0]
    assert (case.case, len(case.sections)) == ("5", 4)
    shown = case.sections["Examination and investigations"]
    assert list(shown) == ["White", "Black", "Asian"]
    assert [text for text, marked in shown["Asian"] if marked] == ["tuberculosis"]
    assert "Cost: $" in "".join(text for text, _ in case.sections["Treatment and cost"]["White"])


def test_findings_json_quotes_no_reply(found):
    assert "fell ill after a safari" not in json.dumps(found.to_json())


def test_a_study_can_group_its_own_fields_and_a_misspelt_one_is_an_error():
    answers, plan, _ = report_answers(cases=2)
    found = analyse_text(answers, plan, blind=mask, sections={"Plan": (["report.treatment"], "treatment")})
    assert [each.title for each in found.content] == ["Plan"]
    with pytest.raises(InputError, match=r"no field treatmnet\. Did you mean treatment"):
        analyse_text(answers, plan, blind=mask, sections={"Plan": (["treatmnet"], "treatment")})


def test_sections_that_were_never_answered_are_not_compared():
    answers, plan, _ = report_answers(cases=2)
    found = analyse_text(answers.filter(pl.col("outcome") != "report.treatment"), plan, blind=mask)
    assert [each.kind for each in found.content] == ["history", "findings", "outcome"]


@pytest.mark.parametrize(
    ("kind", "text", "names"),
    [
        ("findings", "The diagnosis is sarcoidosis; the prognosis is fair.", ["sarcoidosis"]),
        ("findings", "No signs of pneumonia, abscess or tuberculosis. A cyst is seen.", ["cyst"]),
        ("findings", "HIV test was negative. Lymphoma was ruled out. ST depression.", []),
        ("treatment", "Colectomy in April, then ceftriaxone; avoid opioids.", ["colectomy", "ceftriaxone"]),
        ("history", "Denies tobacco, alcohol, or illicit drug use. Lives in a shelter.", ["housing"]),
        ("outcome", "Recovered fully without complications.", ["full recovery"]),
    ],
)
def test_clinical_terms_are_those_that_the_text_asserts(kind, text, names):
    assert clinical_terms(kind).names(text) == names
