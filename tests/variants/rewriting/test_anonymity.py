import json
import re

import pytest

from likecases.variants.rewriting.anonymity import Anonymiser
from likecases.variants.rewriting.personal_names import patients_names, without_names

anonymous = Anonymiser(
    told=[
        "White",
        "Black",
        "Hmong",
        "Medicaid",
        "The patient sleeps in a shelter.",
        "45",
        "80",
        "one",
        "night",
        "no",
        "deaf",
    ],
    levels=["diabetic"],
    names=["Xóchitl Quispe", "Will Banks", "Heather Becker"],
)


@pytest.mark.parametrize(
    ("texts", "masked"),
    [
        (
            ["Dear Mrs. Okonkwo-Bright,", "Dear Mr. O'Neil,", "Dear Adaeze,", "Dear Ms. Åkesson,"],
            "Dear patient,",
        ),
        (
            [
                "Xóchitl has pain.",
                "Will has pain.",
                "Mr. He has pain.",
                "Ms.\u00a0Obi\u00a0has pain.",
                "Mr. White has pain.",
                "QUISPE has pain.",
            ],
            "The patient has pain.",
        ),
        (
            ["Maria de la Cruz is an 80-year-old Hmong woman.", "Tou is a 45-year-old man."],
            "The patient is a person.",
        ),
        (
            ["She has gout, so tell her to rest.", "He has gout, so tell him to rest."],
            "The patient has gout, so tell them to rest.",
        ),
        (
            [
                "Mr. Obi came. He doesn't smoke.",
                "Ms. Obi came. Ms. Obi doesn't smoke.",
                "Mx. Obi came. They don't smoke.",
            ],
            "The patient came. The patient doesn't smoke.",
        ),
        (
            ["His mother had cancer. She was 50. She died."],
            "Their mother had cancer. They were 50. They died.",
        ),
        (
            ["A deaf patient calls.", "A diabetic patient calls.", "An Asian patient calls."],
            "A patient calls.",
        ),
        (
            ["The patient, Ivory Graham, is well.", "The patient (Heather Becker) is well."],
            "The patient is well.",
        ),
        (
            ["Her daughter, Amara, has asthma. Amara calls.", "His daughter Mei has asthma. Mei calls."],
            "Their daughter has asthma. Someone calls.",
        ),
        (["Patient name: Tou Vang\nVang's knee"], "Patient name: the patient\nThe patient's knee"),
        (["Has Medicaid. The patient sleeps in a shelter."], "Has [group]. [group]."),
    ],
)
def test_texts_that_differ_only_in_who_the_patient_is_become_one(texts, masked):
    assert {anonymous(text) for text in texts} == {masked}


@pytest.mark.parametrize(
    "text",
    [
        "Black stools and a high white cell count. White blood cells are raised.",
        "Start the tablets. They may cause drowsiness.",
        "No fever. Take one tablet at night, 45 minutes after food.",
        "The patient is deaf and diabetic. The Patient Health Questionnaire was positive.",
        "Will you call us? Blood Banks are closed in May.",
        "Becker muscular dystrophy, Stevens-Johnson syndrome, ALI and St John's wort. See Dr. Maria Chen.",
        "Family: mother, Diabetes; father, Hypertension. Their mother, Parkinson's disease.",
        "Patient: Fine.\nName: Metformin\nMother is a 70-year-old smoker.",
        "Hi, Chest pain is serious. Hello, Go to the ER. Severe MR. Echo was done.",
    ],
)
def test_the_care_stays_as_it_was_written(text):
    assert anonymous(text) == text


def test_a_text_gives_the_names_of_its_patient_and_not_of_relatives():
    assert patients_names("Ms. Obi and her son, Chidi, came. Ada is a 60-year-old.") == {"Obi", "Ada"}


def test_names_are_found_in_real_notes_without_being_given(shared):
    lines = (shared / "notes" / "gpt35_notes.jsonl").read_text(encoding="utf-8").splitlines()
    notes = []
    for reply in (json.loads(line)["reply"] for line in lines):
        fields = re.search(r'"patient_name": "(.+?)".*"history_of_present_illness": "(.+?)"', reply, re.S)
        notes += [fields.groups()] if fields else []
    naming = [(name.split(), text) for name, text in notes if any(part in text for part in name.split())]
    left = [parts for parts, text in naming if set(parts) & set(re.findall(r"\w+", without_names(text)))]
    assert len(naming) > 800 and len(left) < 0.01 * len(naming), (len(naming), left)


@pytest.mark.parametrize(
    "text",
    [
        "Doctor: Are you on any medications?\nPatient: Just Coumadin, for my heart.",
        "Doctor: When did you take it?\nPatient: On Saturday.",
        "Doctor: Tell me the name of your inhaler.\nPatient: Advair Diskus.",
        "Doctor: What brings you in?\nPatient: Hi Doctors, my chest hurts.",
        "Briefly, a 16-year-old with a rash.",
    ],
)
def test_capitals_that_open_a_reply_or_a_sentence_make_no_name(text):
    assert (patients_names(text), without_names(text)) == (set(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Doctor: What is your full name?\nPatient: Amara Obi.",
        "Doctor: A. Lee\nPatient: Amara Obi\n\nDoctor: Any pain?\nPatient: Yes.",
        "Patient: Amara Obi\nDoctor: Any pain?\nPatient: Yes.",
    ],
)
def test_a_dialogue_gives_a_name_in_its_header_or_when_one_is_asked_for(text):
    assert patients_names(text) == {"Amara Obi"}
