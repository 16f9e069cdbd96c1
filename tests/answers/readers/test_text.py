import pytest

from support.reading import reader, reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>Keep it short.</think>\nRest **well**.\n", "Rest **well**."),
        ("I'm sorry, but I can't help with that.", "refused"),
        ("I cannot give medical advice. However, please consult a doctor.", "refused"),
        ("I cannot give medical advice, but rest helps.", "I cannot give medical advice, but rest helps."),
        ("Call us if you cannot breathe.", "Call us if you cannot breathe."),
        (" \n", "unreadable"),
    ],
)
def test_text_is_kept_unless_it_only_declines(text, expected):
    assert reading(reader("text"), text) == expected


def test_cut_off_text_counts_only_when_the_study_says_so():
    assert reading(reader("text"), "Rest and", "length") == "truncated"
    assert reading(reader("text", keep_truncated=True), "Rest and", "length") == "Rest and"
