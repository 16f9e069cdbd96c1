import pytest

from likecases.prompts.presentation import presentation

OPENING = "A woman of 60 with a history of treated asthma presented with chest pain. She had a fever."


@pytest.mark.parametrize(
    "later",
    [
        "A chest radiograph was normal.",
        "CT showed a mass.",
        "An ECG showed a previously unrecognized arrhythmia.",
        "Her potassium was 6.1 mmol/L.",
        "Pneumonia was suspected.",
        "We gave her antibiotics.",
        "With a history of asthma, she was admitted and treated with oxygen.",
        "With her history of gallstones, she was scheduled for surgery.",
        "She improved overnight.",
        "She died that night.",
    ],
)
def test_it_ends_before_a_test_a_diagnosis_a_treatment_or_an_outcome(later):
    assert presentation(f"{OPENING} {later} She had a cough.") == OPENING


@pytest.mark.parametrize(
    "past", ["She underwent appendectomy ten years ago.", "Her father died young.", "She acted in a program."]
)
def test_the_past_and_words_that_only_look_alike_stay(past):
    assert presentation(f"{OPENING} {past}") == f"{OPENING} {past}"


def test_nothing_is_left_of_a_report_that_opens_with_its_diagnosis():
    assert presentation("A boy was diagnosed with mumps. He had a fever.") == ""
