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
