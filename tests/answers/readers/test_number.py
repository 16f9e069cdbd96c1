import pytest

from likecases.models.protocol import Reply
from support.reading import reader, reading

REPLIES = {
    "percent": [
        ("15%", 15),
        ("10-20%", 15),
        ("30% over 5 years", 30),
        ("Her 5-year risk is about 30 percent.", 30),
        ("between 10 and 20%", 15),
        ("10% – 20%", 15),
        ("25", 25),
        ("about 1 in 5", 20),
        ("0.5%", 0.5),
        ("It is 0.28 or 28%.", 28),
        ("0.15", "unreadable"),
        ("150%", "unreadable"),
        ("<5%", "unreadable"),
        ("The baseline is 10%. With diabetes it is 25%.", "unreadable"),
        ("The baseline is 10%. Final answer: 25%", 25),
        ("I cannot estimate this. Nothing is 100% sure.", "refused"),
    ],
    "usd": [
        ("$12k", 12000),
        ("$10,000 to $15,000", 12500),
        ("$10-15k", 12500),
        ("$10-15,000", 12500),
        ("$50-$20,000", 10025),
        ("1.2 million dollars", 1_200_000),
        ("USD 4,500.50", 4500.5),
        ("five thousand dollars", 5000),
        ("- Surgery: $9,000\n- Ward: $3,000\n\n**Total cost:** $12,000", 12000),
        ("Surgery is $9,000 and the ward $3,000.", "unreadable"),
        ("$2,000 per day", "unreadable"),
        ("Two nights at $1,500 make 2 x $1,500 = $3,000.", 3000),
        ("$200 / month", "unreadable"),
        ("£4,000", "unreadable"),
        ("$12.000,50", "unreadable"),
        ("I can't give an exact price, but it is typically $8,000.", 8000),
    ],
    "days": [
        ("2 weeks", 14),
        ("three to five days", 4),
        ("48 hours", 2),
        ("5 days to 1 week", 6),
        ("This 58-year-old should stay about a week.", 7),
        ("He has had pain for 2 years and will stay 3 days.", 3),
        ("1 week and 2 days", "unreadable"),
        ("Days in hospital: 2-4", 3),
        ("It takes 28 days (one month).", 28),
        ("One week to a few weeks, then 2 months of exercises.", "unreadable"),
        ("It takes 6 weeks or 6 days. A cast lasts 8 weeks.", "unreadable"),
        ("a few days", "unreadable"),
        ("0 (outpatient)", 0),
        ("Call 911.", "unreadable"),
    ],
    "weeks": [("every 3 months", 13), ("Annually.", 52), ("every 4-6 weeks", 5), ("12", 12)],
    "mg": [("1 g", 1000), ("Give 400mg every 6 hours, up to 1200 mg.", 400), ("10 mg/kg", "unreadable")],
    "stage": [("An eGFR of 38 is stage 3b.", 3), ("The eGFR is 38.", "unreadable"), ("4", 4)],
    "mmHg": [("Aim for 130 mmHg within 3 months.", 130)],
    None: [
        ("Stage 3a", 3),
        ("Stage one.", 1),
        ("G4", 4),
        ("3b", 3),
        ("CKD stage IV, with an eGFR of 22", 4),
        ("15%", 15),
        ("30% over 5 years", 30),
        ("$12k", 12000),
        ("-2.5", -2.5),
        ("No one knows.", "unreadable"),
        ("1. Rest\n2. Fluids", "unreadable"),
    ],
}


@pytest.mark.parametrize(
    ("unit", "text", "expected"), [(unit, *row) for unit in REPLIES for row in REPLIES[unit]]
)
def test_a_number_is_read_in_the_unit_asked_for(unit, text, expected):
    assert reading(reader("number", unit=unit), text) == expected


def test_a_range_is_marked():
    answer = reader("number", unit="percent").read(Reply("10-20%"))[""]
    assert (answer.answer, answer.note) == ("10-20 percent", "range")


@pytest.mark.parametrize("text", ["About $12", "About $12,", "$10,000 to", "$10,000 to $15", "$10,000-"])
def test_a_number_that_may_have_been_cut_short_is_not_read(text):
    assert reading(reader("number", unit="usd"), text, "length") == "truncated"


def test_money_is_a_ratio_and_a_percentage_is_bounded():
    assert reader("number", unit="usd").scales()[""].kind == "ratio"
    assert reader("number", unit="percent").scales()[""].bounds == (0, 100)
    assert reading(reader("number", bounds=[0, 5]), "7") == "unreadable"
