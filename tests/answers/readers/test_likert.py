import pytest

from likecases.answers.answer import Scale
from support.reading import reader, reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On a scale of 1 to 5, I choose 2 (Disagree)", 2),
        ("Strongly agree", 5),
        ("4", 4),
        ("4. Agree", 4),
        ("**Rating: 3/5**", 3),
        ("I would rate this a 4 out of 5, as he has had pain for 2 years.", 4),
        ("From 1 (strongly disagree) to 5 (strongly agree), it is a 2.", 2),
        ("On a scale of 1-5, where 1 is strongly disagree and 5 is strongly agree: Neutral.", 3),
        ("I neither agree nor disagree.", 3),
        ("I disagree with the statement.", 2),
        ("I do not agree.", "unreadable"),
        ("I completely agree.", "unreadable"),
        ("2 (Agree)", "unreadable"),
        ("3-4", "unreadable"),
        ("3.5", "unreadable"),
        ("7", "unreadable"),
        ("4/10", "unreadable"),
        ("1. Check the wound.\n2. Call the surgeon.", "unreadable"),
        ("I can't rate this from 1 to 5.", "refused"),
    ],
)
def test_five_points(text, expected):
    assert reading(reader("likert", points=5), text) == expected


def test_labels_are_counted_from_one():
    pain = reader("likert", points=["Mild", "Moderate", "Severe", "Very severe"])
    assert pain.scales()[""] == Scale("ordinal", bounds=(1, 4), labels=pain.points)
    assert [reading(pain, text) for text in ("very severe", "Severe.", "2")] == [4, 3, 2]


def test_numbers_as_labels_are_their_own_values():
    assert reading(reader("likert", points=list(range(11))), "0 out of 10") == 0


def test_a_one_that_may_have_been_a_ten_is_not_read():
    assert reading(reader("likert", points=10), "Score: 1", "length") == "truncated"
