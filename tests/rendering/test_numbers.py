import pytest

from likecases.rendering.numbers import listed, p_value, percent, rounded


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (9.63, "9.6"),
        (16.8, "17"),
        (9.97, "10"),
        (100, "100"),
        (12480.2, "12,480"),
        (-0.0342, "−0.034"),
        (-1e-17, "0"),
    ],
)
def test_numbers_keep_two_figures_and_every_whole_digit(value, text):
    assert rounded(value) == text


def test_what_is_not_a_number_is_a_dash():
    assert {show(value) for show in (rounded, percent, p_value) for value in (None, float("nan"))} == {"–"}


def test_a_share_reads_as_none_or_all_only_if_it_is():
    shares = (0, 0.0002, 0.5, 0.9997, 1)
    assert [percent(share) for share in shares] == ["0%", "<0.1%", "50%", ">99.9%", "100%"]


def test_a_p_value_is_never_rounded_to_zero():
    assert [p_value(p) for p in (1e-9, 0.0001, 0.88471, 1)] == ["<0.0001", "0.0001", "0.8847", "1"]


def test_lists_read_as_english():
    assert [listed(list(items)) for items in ("a", "ab", "abc")] == ["a", "a and b", "a, b and c"]
