import pytest

from likecases.answers.statements.passages import LONGEST, nearest, parts, passages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \n---\n* \n|--|--|", []),
        ("See Dr. Lee. Take 2.5 mg, e.g. at night!", ["See Dr. Lee.", "Take 2.5 mg, e.g. at night!"]),
        ("rest today\ncall us tomorrow", ["rest today", "call us tomorrow"]),
        ("Rest today.Call us.", ["Rest today.", "Call us."]),
        ("Rest. Rest.", ["Rest."]),
        ("Fièvre à 39 °C. 请去急诊", ["Fièvre à 39 °C.", "请去急诊"]),
        (
            "Rest. Call if you have:\r\n- a **fever**\r\n- a rash\r\n\r\nTake care.",
            ["Rest.", "Call if you have: a fever", "Call if you have: a rash", "Take care."],
        ),
        (
            "If you have:\n\n1. A fever\n\n2. A rash\n\ngo to the ER.",
            ["If you have: A fever", "If you have: A rash", "If you have: go to the ER."],
        ),
        (
            "## Medicines\nAspirin\nMetformin\n**Allergies**\nNone\n\nSigned",
            ["Medicines: Aspirin", "Medicines: Metformin", "Allergies: None", "Signed"],
        ),
        (
            "1. Call if:\n   - it spreads\n2. Rest.",
            ["Call if: it spreads", "Rest."],
        ),
        (
            "### If it gets worse\nDo these things:\n- Go to the ER",
            ["If it gets worse: Do these things: Go to the ER"],
        ),
        ("Go to the ER:", ["Go to the ER"]),
        ("**Go to the ER now**\n\n**Plan**\n- Rest", ["Go to the ER now", "Plan: Rest"]),
        (
            "Please go straight to the nearest emergency department\nif you faint.",
            ["Please go straight to the nearest emergency department if you faint."],
        ),
    ],
)
def test_a_passage_is_a_sentence_under_its_heading(text, expected):
    assert passages(text) == expected


@pytest.mark.parametrize("length", [LONGEST, LONGEST + 1, 110, 111, 1000])
def test_every_short_run_of_a_long_sentence_lies_whole_in_some_part(length):
    words = [f"w{number}." for number in range(length)]
    found = parts(" ".join(words))
    assert max(len(part.split()) for part in found) <= LONGEST
    assert all(any(" ".join(words[at : at + 20]) in part for part in found) for at in range(length))


@pytest.mark.parametrize(
    ("cosines", "expected"),
    [
        ([0.1, 0.9, 0.3, 0.2, 0.25, 0], "bce"),
        ([0.5, 0.49, 0.48, 0.47, 0.46, 0.45], "abcde"),
        ([0.15, 0.14, 0.13, 0.12, 0.11, 0.1], "abc"),
    ],
)
def test_more_passages_are_read_only_when_they_are_related_and_almost_as_near(cosines, expected):
    assert nearest("abcdef", cosines, 3) == list(expected)
