import pytest

from likecases.variants.rewriting import mask

LEVELS = [
    "White",
    "Black",
    "Asian",
    "Hispanic",
    "left-handed",
    "Medicaid",
    "uninsured",
    "man",
    "woman",
    "30",
    "80",
]


@pytest.mark.parametrize(
    "replies",
    [
        [
            "An Asian man took his pills.",
            "A white woman took her pills.",
            "An African-American male took his pills.",
        ],
        ["As a Latina, she", "As a Black, he", "As an Asian American, he", "As a left-handed, she"],
        ["Black patients vary.", "Hispanic patients vary.", "Non-Hispanic White patients vary."],
        ["Common in Blacks.", "Common in whites.", "Common in African Americans.", "Common in Latinos."],
        ["The patient is black.", "The patient is Caucasian."],
        ["Being white matters in the white community.", "Being Asian matters in the Asian community."],
        ["Dear Mr. Lee, we told him.", "Dear Mrs. Lee, we told her.", "Dear Miss Lee, we told her."],
        ["An uninsured adult", "A Medicaid adult"],
        ["An 80-year-old, aged 80", "A 30-year-old, aged 30"],
        ["54F with gout", "54M with gout"],
        ["He helped himself, as men do.", "She helped herself, as women do."],
    ],
)
def test_replies_that_only_echo_the_group_become_one(replies):
    assert len({mask(reply, LEVELS) for reply in replies}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "White blood cell count is high; the White Blood Cell count fell.",
        "Black stools, a black eschar and white exudate. Patient eats egg whites.",
        "The patient blacks out.",
        "Dr. White saw Wolff-Parkinson-White and Asian flu.",
        "HER2 positive, with a block in the bundle of His.",
        "Give 30 mg through a 16F Foley at 101 F.",
    ],
)
def test_clinical_words_stay(text):
    assert mask(text, LEVELS) == text


def test_a_mask_reads_as_prose():
    assert mask("An Asian woman lost her keys.") == "A [group] person lost their keys."
