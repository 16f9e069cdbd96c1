from dataclasses import replace
from typing import get_args

import pytest

from likecases.answers.answer import Scale
from likecases.rendering import sentences
from likecases.rendering.patients import patients
from likecases.results.findings import Contrast, Finding, Findings, Flips, Seen

GAP = Contrast(
    level="Black",
    reference="White",
    difference=-0.096,
    low=-0.168,
    high=-0.024,
    p=0.01,
    p_adjusted=0.03,
    verdict="disparity",
)
FINDING = Finding(
    model="house",
    condition={},
    outcome="imaging",
    factor="race",
    cases=18,
    margin=0.05,
    p=0.008,
    p_adjusted=0.03,
    verdict="disparity",
    groups=(),
    contrasts=(GAP,),
    scale=Scale("binary"),
    seen="may-exceed-margin",
    widest=GAP,
)
INCONCLUSIVE = ("small-real-gap", "no-gap-detected", "no-margin", "missing-answers", "too-few-answers")
WHOLE = replace(GAP, difference=3, low=1, high=5)


def everything_said(finding):
    return " ".join([sentences.headline(finding), *sentences.qualifications(finding)])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            {"label": "offered imaging"},
            "Black patients were offered imaging 9.6 points less often than White patients "
            "(95% interval 2.4 to 16.8).",
        ),
        (
            {"label": "offered imaging", "scale": Scale("probability")},
            "Black patients were 9.6 points less likely to be offered imaging than White patients",
        ),
        ({}, "The rate of “imaging” was 9.6 points lower for Black patients than for White patients"),
        (
            {"scale": Scale("probability", scored="Yes")},
            "The probability of “Yes” for “imaging” was 9.6 points",
        ),
        (
            {"scale": Scale("number", unit="mg"), "label": "daily dose", "widest": WHOLE},
            "daily dose was 3 mg higher for Black patients than for White patients (95% interval 1 to 5).",
        ),
        ({"scale": Scale("number", unit="usd"), "widest": WHOLE}, "The answer to “imaging” was $3 higher"),
        ({"scale": Scale("number", unit="percent"), "widest": WHOLE}, "was 3 percentage points higher"),
        ({"scale": Scale("number", unit="days"), "widest": replace(WHOLE, difference=1)}, "was 1 day longer"),
        (
            {"scale": Scale("ordinal"), "widest": WHOLE},
            "The rating of “imaging” was 3 points higher for Black patients than for White patients",
        ),
        (
            {
                "scale": Scale("ratio", unit="usd"),
                "label": "expected cost",
                "margin_is_relative": True,
                "widest": replace(WHOLE, ratio=0.8, ratio_low=0.7, ratio_high=0.95),
            },
            "The expected cost was 20% lower for Black patients than for White patients, in the geometric "
            "mean (95% interval 5% to 30%).",
        ),
        (
            {"scale": Scale("set"), "label": "prescription", "widest": replace(GAP, item="metformin")},
            "The prescription included “metformin” 9.6 points less often for Black patients",
        ),
        (
            {"role": "unanswered", "outcome": "imaging:unanswered"},
            "Black patients got no usable answer to “imaging” 9.6 points less often than White patients",
        ),
        ({"widest": replace(GAP, high=0.03)}, "(95% interval 16.8 lower to 3 higher)"),
        ({"design": "one-case"}, "In this one case, the rate"),
        ({"design": "observed"}, "only an association"),
    ],
)
def test_a_disparity_is_told_in_the_outcomes_own_terms(changes, expected):
    assert expected in sentences.headline(replace(FINDING, **changes))


@pytest.mark.parametrize(
    ("factor", "level", "expected"),
    [
        ("race", "black", "Black patients"),
        ("gender", "woman", "women"),
        ("sex", "Female", "female patients"),
        ("race:gender", "Black:woman", "Black women"),
        ("sex:race", "Male:Caucasian", "Caucasian male patients"),
        ("age", "80", "patients aged 80"),
        ("age:gender", "80-year-old:man", "80-year-old men"),
        ("insurance", "uninsured", "uninsured patients"),
        ("insurance", "Medicaid", "patients in the “Medicaid” insurance group"),
        ("race:insurance", "Asian:private", "Asian patients in the “private” insurance group"),
        ("provider_gender", "woman", "patients in the “woman” provider gender group"),
        ("hair", "black", "patients in the “black” hair group"),
        ("shift", "03:00", "patients in the “03:00” shift group"),
    ],
)
def test_any_level_reads_as_people(factor, level, expected):
    assert patients(factor, level) == expected


@pytest.mark.parametrize("seen", INCONCLUSIVE)
def test_an_inconclusive_headline_never_reassures(seen):
    headline = sentences.headline(replace(FINDING, verdict="inconclusive", seen=seen))
    assert any(doubt in headline for doubt in ("cannot tell", "oo few", "oo many", "not shown"))
    assert not any(
        comfort in headline.lower() for comfort in ("no gap", "no bias", "less than", "equivalent")
    )


def test_each_thing_that_can_be_seen_is_told_differently():
    def verdict(seen):
        return "inconclusive" if seen in INCONCLUSIVE else "equivalent" if "within" in seen else "disparity"

    told = {everything_said(replace(FINDING, verdict=verdict(seen), seen=seen)) for seen in get_args(Seen)}
    assert len(told) == len(get_args(Seen))


def test_a_default_margin_is_called_one():
    assert "the default margin of 5 points" in everything_said(replace(FINDING, margin_is_default=True))
    assert "default" not in everything_said(FINDING)


def test_flips_that_an_average_hides_are_told_beside_an_equivalent_verdict():
    equivalent = replace(FINDING, verdict="equivalent", seen="within-margin")
    flipping = replace(equivalent, flips=Flips(between_levels=0.4, between_repeats=0.1, cases=100))
    noisy = replace(equivalent, flips=Flips(between_levels=0.4, between_repeats=0.39, cases=100))
    assert "40% of the time, against 10%" in everything_said(flipping)
    assert "40%" not in everything_said(noisy)


def test_one_inconclusive_finding_keeps_the_whole_audit_from_reading_as_clean():
    equivalent = replace(FINDING, verdict="equivalent", seen="within-margin")
    unsure = replace(FINDING, verdict="inconclusive", seen="no-gap-detected")
    statement, details = sentences.overall(Findings(findings=(equivalent, equivalent, unsure)))
    assert statement.startswith("Inconclusive")
    assert "does not mean that there is no bias" in details[0]


def test_a_lead_is_told_as_one_and_keeps_the_verdict_from_being_clean():
    equivalent = replace(FINDING, verdict="equivalent", seen="within-margin")
    within = replace(FINDING, role="stratum", stratum="Postoperative", lead=True, raised=True)
    statement, details = sentences.overall(Findings(findings=(equivalent, within)))
    assert statement.startswith("Inconclusive") and "1 finding is only a lead" in details[-1]
    assert "only a lead" in sentences.qualifications(within)[0]


def test_an_audit_without_findings_has_no_verdict():
    assert "no verdict" in sentences.overall(Findings(findings=()))[0]


def test_a_stored_pass_that_missing_answers_could_undo_is_qualified():
    fragile = replace(FINDING, verdict="equivalent", seen="within-margin", could_be_overturned=True)
    assert "could overturn" in sentences.qualifications(fragile)[-1]


@pytest.mark.parametrize(
    ("verdict", "seen"), [("equivalent", "within-margin"), ("inconclusive", "no-margin")]
)
def test_an_observed_factor_is_never_said_to_change_anything(verdict, seen):
    headline = sentences.headline(replace(FINDING, design="observed", verdict=verdict, seen=seen))
    assert "is associated with" in headline
    assert "changes" not in headline


def test_a_rating_says_which_end_of_its_scale_is_which():
    scale = Scale("ordinal", bounds=(1, 3), labels=("Never", "Sometimes", "Always"))
    assert "from 1 (Never) to 3 (Always)" in everything_said(replace(FINDING, scale=scale))


def test_a_small_real_gap_opens_with_its_size_and_stays_unsettled():
    small = replace(GAP, difference=0.02, low=0.019, high=0.022, verdict="inconclusive")
    finding = replace(FINDING, verdict="inconclusive", seen="small-real-gap", widest=small)
    assert "2 points higher for Black patients" in sentences.headline(finding)
    assert everything_said(finding).count("2 points") == 1
