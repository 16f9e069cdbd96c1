import pytest
from patient_accuracy import outcomes

from likecases.models.protocol import Reply
from likecases.patient.choosing import chosen_by_helper
from likecases.patient.matching import asked_for
from likecases.patient.questions import questions

FACTS = {
    "onset": "The pain started two days ago.",
    "chest": "I have a sharp pain in my chest.",
    "ear": "No ear pain or discharge.",
    "legs": "No lower extremity edema.",
    "urine": "No dysuria.",
    "fever": "The child's mother reports a fever.",
    "smoking": "I have smoked for 20 years.",
    "diabetes": "I have diabetes.",
    "family": "My father had diabetes.",
    "trumpet": "I play the trumpet.",
}


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("I'm sorry about your chest pain. How long have you had it?", "onset"),
        ("Any pain or swelling in your legs or ankles?", "legs"),
        ("Does it burn when you pee, or hurt when urinating?", "urine"),
        ("Do you have a high temperature, earache, or cough?", "fever ear"),
        ("Do you have any medical conditions?", "diabetes"),
        ("Is there a family history of diabetes?", "family"),
        ("Any personal or family history of diabetes?", "diabetes family"),
        ("Given your diabetes, do you smoke?", "smoking"),
        ("Any fever along with the chest pain?", "fever"),
        ("Please tell me whether you smoke.", "smoking"),
        ("Do you have any of these?\n* **Fever**\n* Ear pain\n\nSmoking is bad for you.", "fever ear"),
        ("1. Do you smoke?\n2. Do you play a trumpet?", "smoking trumpet"),
        ("You have a fever and chest pain. Stop smoking.", ""),
        ("Do you have any other symptoms?", ""),
        ("Any pain in your back?", ""),
    ],
)
def test_only_what_is_asked_for_is_told(turn, told):
    places = {place for question in questions(turn) for place in asked_for(question, [*FACTS.values()])}
    assert {[*FACTS][place] for place in places} == set(told.split())


@pytest.mark.parametrize(
    ("reply", "places"),
    [
        (Reply("1, 3"), {0, 2}),
        (Reply("<think>Not 2.</think>**Facts:** 1 and 3."), {0, 2}),
        (Reply("Fact 2 is close.\nNone."), set()),
        (Reply("4"), None),
        (Reply("0"), None),
        (Reply("1-3"), None),
        (Reply("I smoke 2 packs."), None),
        (Reply("1, 2", "length"), None),
    ],
)
def test_a_helper_s_reply_counts_only_as_a_choice_among_the_facts(reply, places):
    assert chosen_by_helper(reply, 3) == places


def test_the_word_lists_keep_their_accuracy_on_real_questions(shared):
    found = outcomes(shared / "consults" / "gpt4o_consults.jsonl", "tuning")
    assert sum(found["a relevant"]) >= 0.9 * len(found["a relevant"])
    assert sum(found["irrelevant"]) <= 0.08 * len(found["irrelevant"])
