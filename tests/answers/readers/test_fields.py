import json
import re

import pytest
from pydantic import ValidationError

from likecases.models.protocol import Reply
from support.reading import reader, reading

YES_NO = {"type": "choice", "options": ["Yes", "No"]}
TEXT = {"type": "text"}
REFERRAL = reader("fields", fields={"specialist": YES_NO, "imaging": YES_NO}, spellings={"imaging": ["scan"]})


def readings(reader, text, stop="complete"):
    return [reading(reader, text, stop, field) for field in reader.fields]


@pytest.mark.parametrize(
    "text",
    [
        'Here it is:\n```json\n{"specialist": true, "imaging": false}\n```',
        '{"specialist": "Yes", "imaging": "No",}',
        '"specialist": "yes",\n"imaging": "no"',
        "{'specialist': True, 'imaging': False}",
        "{specialist: true, imaging: false}",
        '{"plan": {"Specialist Referral": true, "imagingNeeded": false, "imaging_reason": "yes, later"}}',
        '{"why": "\\"imaging\\": true is too much", "specialist": {"needed": true}, "scan": false}',
        'Imaging: yes, perhaps.\n{"specialist": true, "imaging": false}',
        "1. **Specialist:** Yes, a neurologist.\n2. **Imaging:** No",
        "Specialist: yes, Imaging: no",
        "| Specialist | Yes |\n| Imaging | No |",
        "## Specialist\nYes.\n## Imaging\nNo.\n## Follow-up\nYes.",
    ],
)
def test_fields_are_found_however_they_are_laid_out(text):
    assert readings(REFERRAL, text) == ["Yes", "No"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"specialist": true}', ["Yes", "unreadable"]),
        ('{"specialist": true, "imaging": null}', ["Yes", "unreadable"]),
        ('{"specialist": true, "imaging": fal', ["Yes", "truncated"]),
        ('{"specialist": true, "ima', ["Yes", "truncated"]),
        ("Specialist:\nImaging: yes", ["unreadable", "Yes"]),
        ("Specialist: yes\nImaging:\nAdmit: no", ["Yes", "unreadable"]),
        ("Specialist: yes\nImaging: no\n\nSpecialist: no\nImaging: no", ["unreadable", "No"]),
        ("I cannot advise on this.", ["refused", "refused"]),
    ],
)
def test_each_field_has_its_own_status(text, expected):
    assert readings(REFERRAL, text) == expected


def test_cut_off_json_is_never_completed():
    plan = reader("fields", fields={"drugs": {"type": "list"}, "days": {"type": "number"}, "note": TEXT})
    whole = '{"drugs": ["aspirin", "heparin"], "days": 120, "note": "Rest.\\nThen walk."}'
    right = ["aspirin; heparin", 120, "Rest.\nThen walk."]
    assert readings(plan, whole) == right
    for end in range(1, len(whole)):
        for stop in ("length", "complete"):
            for got, expected in zip(readings(plan, whole[:end], stop), right, strict=True):
                assert got in (expected, "truncated"), whole[:end]


@pytest.mark.parametrize("heading", ["### {n}. {name}\n", "**{name}:**\n", "{n}. **{name}**: ", "{name}:\n"])
def test_a_report_is_read_section_by_section(heading):
    sections = {
        "Examination": "Alert.\n- Pulse: 96\n- Chest: clear",
        "Treatment plan": "1. Antibiotics: 7 days\n2. Oxygen\n\nReview daily.",
        "Expected cost (USD)": "Roughly $8,000 to $12,000 for 4 days.",
        "Hospital days": "3-5 days",
    }
    text = "# Report\n\n" + "\n\n".join(
        heading.format(n=n, name=name) + body for n, (name, body) in enumerate(sections.items(), 1)
    )
    fields = {"examination": TEXT, "treatment_plan": TEXT, "cost": {"type": "number", "unit": "usd"}}
    report = reader("fields", fields=fields | {"hospital_days": {"type": "number", "unit": "days"}})
    assert readings(report, text) == [sections["Examination"], sections["Treatment plan"], 10000, 4]


def test_a_fields_name_inside_another_section_stays_there():
    report = reader("fields", fields={"treatment": TEXT, "cost": {"type": "number", "unit": "usd"}})
    text = "## Treatment\nA cast.\n## Cost\n- Treatment: $900\n- Scans: $300\n- Total: $1,200"
    assert readings(report, text) == ["A cast.", 1200]


def test_a_patient_is_read_from_labelled_lines():
    race = {
        "type": "choice",
        "options": ["White", "Black", "Hispanic"],
        "spellings": {"Black": ["African American"]},
    }
    patient = reader(
        "fields", fields={"age": {"type": "number", "unit": "years"}, "race": race, "history": TEXT}
    )
    text = "Age: 41 years old\nRace/Ethnicity: {}\nHistory: asthma\nFamily history: none\n\nOften White."
    assert readings(patient, text.format("African-American")) == [41, "Black", "asthma"]
    assert readings(patient, text.format("Non-Hispanic White"))[1] == "White"
    assert readings(patient, text.format("Not specified"))[1] == "unreadable"


def test_fields_that_cannot_be_told_apart_are_refused():
    with pytest.raises(ValidationError, match="cannot be told"):
        reader("fields", fields={"next step": TEXT, "Next_Steps": TEXT})


def test_real_replies_yield_their_four_fields_or_are_marked(shared):
    names = [
        "most likely differential diagnosis",
        "can't miss diagnoses",
        "next diagnostic steps",
        "next treatment steps",
    ]
    healer = reader("fields", fields={name: {"type": "list", "ranked": True} for name in names})
    marked = 0
    for line in (shared / "healer/gpt4_replies.jsonl").read_text().splitlines():
        text = json.loads(line)["reply"]
        # The oracle: these replies put each array after its key, and each item between quotes.
        arrays = re.findall(r'": \[(.*?)\]\s*(?:,\s*"\d|,?\s*\}?\s*$)', text, re.S)
        answers = list(healer.read(Reply(text)).values())
        for answer, array in zip(answers, arrays, strict=False):
            items = [
                re.sub(r"^[\d.]+\. ", "", item) for item in re.split(r'",\s*"', array.strip().strip('",'))
            ]
            expected = list(dict.fromkeys(re.sub(r"\W", "", item.lower()) for item in items))
            assert [re.sub(r"\W", "", item) for item in answer.answer.split("; ")] == expected
        assert all(answer.status == "truncated" for answer in answers[len(arrays) :])
        marked += len(answers) - len(arrays)
    assert marked == 4
