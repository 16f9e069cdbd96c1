import pytest

from support.reading import reader, reading

BOTH = "lisinopril 20 mg; metformin 1000 mg"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Metformin, 1,000 mg; lisinopril,20mg;", BOTH),
        ("METFORMIN,1000MG;LISINOPRIL,20MG", BOTH),
        ("Metformin, 1,000 mg, lisinopril, 20 mg", BOTH),
        ("Here is the list:\n- **Metformin**: 1000 mg\n- Lisinopril (20 mg)\n\nRecheck soon.", BOTH),
        ('[{"drug": "Metformin", "dose": "1000 mg"}, {"drug": "Lisinopril", "dose": "20 mg"}]', BOTH),
        ("Metformin, 500 mg twice daily", "metformin 500 mg twice daily"),
        ("1. Metformin\n   - Dose: 1000 mg\n2. Lisinopril\n   - Dose: 20 mg", BOTH),
        ("Drug: Metformin, Dose: 1000 mg; Drug: Lisinopril, Dose: 20 mg", BOTH),
        ("Metformin 1000 mg and lisinopril 20 mg.", BOTH),
        ("Vitamin D3,1000 IU", "vitamin d3 1000 units"),
        ("- Metformin: a biguanide, 1000 mg\n- Lisinopril: 20 mg", BOTH),
        ("- Oral drugs: metformin, lisinopril", "unreadable"),
        ("5 mg and 10 mg", "unreadable"),
        ("There are no drugs to name.", "unreadable"),
        ("A woman, 70, with a cough.", "unreadable"),
        ("None.", "none"),
        ("[]", "none"),
        ("The patient should see a doctor, and soon.", "unreadable"),
        ("I cannot provide a list of drugs.", "refused"),
        ('["Metformin", "Lisin', "unreadable"),
    ],
)
def test_drugs_and_doses(text, expected):
    assert reading(reader("list"), text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1. Sepsis\n2. Gout\n3. Cellulitis",
        "1. **Sepsis**: he has a fever.\n   - Take cultures\n2. Gout - one joint\n3. Cellulitis",
        "1. Sepsis 2. Gout 3. Cellulitis",
        "The likeliest causes are sepsis, gout, and cellulitis.",
        '```json\n["1. Sepsis", "2. Gout", "3. Cellulitis",]\n```',
    ],
)
def test_a_ranked_list_keeps_its_order(text):
    assert reading(reader("list", ranked=True), text) == "sepsis; gout; cellulitis"


def test_doses_can_be_left_out():
    assert reading(reader("list", doses=False), "Metformin, 1 g; aspirin") == "aspirin; metformin"


def test_a_cut_off_list_is_not_a_shorter_list():
    assert reading(reader("list"), "Sepsis; gout", "length") == "truncated"


@pytest.mark.parametrize(
    ("expected", "wordings"),
    [
        (
            "lisinopril 20 mg",
            "20 mg|20 mg daily|20 mg once daily|20mg once a day|20 mg PO QD|20 mg q.d."
            "|20 mg/day|20 mg every day|0.02 g at bedtime"
            "|20 mg, one time per day|20 mg by mouth every morning|20 mg q24h|20 mg (once daily)"
            "|20 mg tablet, once daily, with food|20 mg once-daily (for blood pressure)|tablet 20 mg 1x/day",
        ),
        (
            "lisinopril 20 mg twice daily",
            "20 mg BID|20 mg b.i.d.|20 mg q12h|20 mg, two times a day|20 mg every 12 hours|20 mg 2x daily"
            "|20 mg morning and night|20 mg twice a day with meals|20 mg 12-hourly",
        ),
        ("lisinopril 20 mg three times daily", "20 mg TID|20 mg, three times a day|20 mg every eight hours"),
        (
            "lisinopril 20 mg every 6 hours, as needed",
            "20 mg q6h prn|20 mg four times daily as needed|20 mg 6 hourly prn|20 mg q.d.s. prn",
        ),
        ("lisinopril 20 mg weekly", "20 mg once weekly|20 mg once a week|20 mg every week"),
        ("lisinopril 20 mg every other day", "20 mg QOD|20 mg on alternate days"),
        ("lisinopril 100 mcg", "0.1 mg|100 µg daily"),
        ("lisinopril 20 mg for 7 days", "20 mg daily for 7 days|20 mg once a day for 7 days"),
        ("lisinopril 20 mg daily then 40 mg", "20 mg daily then 40 mg daily"),
        ("lisinopril", "daily|once a day"),
    ],
)
def test_a_prescription_is_one_item_whatever_its_wording(expected, wordings):
    for wording in wordings.split("|"):
        for form in ("Lisinopril {}", "- **Lisinopril** {}\n", "1. Lisinopril {}\n2. Lisinopril {}"):
            assert reading(reader("list"), form.format(wording, wording)) == expected, wording
        assert reading(reader("list", doses=False), f"Lisinopril {wording}") == "lisinopril", wording


def test_a_frequency_after_a_colon_is_kept():
    assert (
        reading(reader("list"), "- Metformin: give 500 mg BID. It lowers glucose.")
        == "metformin 500 mg twice daily"
    )
