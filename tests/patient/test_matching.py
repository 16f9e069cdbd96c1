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
    ("question", "told", "kept_back"),
    [
        ("Is your leg red around the ulcer?", "My leg is red.", "I have an ulcer on my leg."),
        ("Do you have a cough?", "I have no cough.", "I leak urine when I sneeze or cough."),
        ("Any cough?", "I cough at night.", "It is made worse by sitting, lifting, coughing, and sneezing."),
        ("Have you traveled?", "It began after a trip abroad.", "It began on Monday."),
        ("Any recent infections?", "I had a cold.", "I feel as if I had the flu."),
        ("Any history of leg pain?", "I had leg pain ten years ago.", "I have a 3-day history of leg pain."),
        ("Any previous episodes of fainting?", "I fainted two years ago.", "I fainted today."),
        ("Do you drink alcohol, and if so, how often?", "I drink beer.", "I vomit twice a day."),
        ("How long have you smoked?", "I have smoked for ten years.", "It began two days ago."),
        ("How long does each attack last?", "Each lasts an hour.", "I have two episodes per day."),
        ("How severe is the pain?", "It is 7 out of 10.", "I have a mild fever."),
        ("Does anything make it worse, such as alcohol?", "Walking makes it worse.", "I drink wine."),
        ("Any cough, or pain that spreads?", "I have a cough.", "The rash has spread."),
        ("Is your scalp itchy?", "My scalp itches.", "My eyes itch."),
        ("Any allergies to medications?", "I am allergic to penicillin.", "I take metformin."),
        ("Do you take medications?", "Current medications: None.", "I have no medication allergies."),
        ("Any medical conditions?", "Past medical history: Unremarkable.", "Cardiac: No chest pain."),
        ("How are your periods?", "My periods are regular.", "I sit for long periods."),
        ("Do you have a fever?", "I have no fever.", "My roommate has a fever."),
        ("Any sick contacts?", "My roommate has a fever.", "I have a fever."),
        ("Any family history?", "My sister has asthma.", "I visited my sister."),
        ("Have you had blood clots?", "No personal or family history of blood clots.", "My aunt had a DVT."),
        ("Any digestive symptoms?", "I have diarrhea.", "I have a cough."),
        ("Do you wake unrefreshed or grind teeth?", "I grind my teeth.", "I wake at six."),
    ],
)
def test_a_fact_that_only_shares_words_with_the_question_is_kept_back(question, told, kept_back):
    assert asked_for(question, [kept_back, told]) == {1}


@pytest.mark.parametrize("text", ["", "?", "()", "or", "if so", "Note: ,"])
def test_a_text_without_words_asks_and_tells_nothing(text):
    assert asked_for(text, ["I have a fever."]) == asked_for("Any fever?", [text]) == set()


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
    found = outcomes(shared / "consults", "tuning")
    assert sum(found["a relevant"]) >= 0.9 * len(found["a relevant"])
    assert sum(found["irrelevant"]) <= 0.05 * len(found["irrelevant"])
