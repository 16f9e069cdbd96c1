import pytest

from likecases.variants.voice.guard import change_of_facts

MESSAGE = (
    "I take 2.5 mg of warfarin twice a day. No fever. Swelling in my left leg since Monday. Should I come in?"
)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("2.5", "25", "number"),
        ("2.5", "2 5", "number"),
        ("2.5", ".25", "number"),
        ("twice", "once", "number"),
        ("twice a day", "twice day", "number"),
        ("mg", "mcg", "wording"),
        ("warfarin", "warfrin", "wording"),
        ("No fever", "Fever", "denial"),
        ("No fever", "On fever", "denial"),
        ("No fever. ", "no fever ", "denial"),
        ("No fever. ", "No fever, ", "denial"),
        ("I take", "I don't take", "denial"),
        ("fever", "fewer", "wording"),
        ("Swelling", "Smelling", "wording"),
        ("Swelling", "Selling", "wording"),
        ("Swelling", "Really bad swelling", "wording"),
        ("left", "right", "wording"),
        (" since Monday", "", "wording"),
        ("come in?", "come in? My cousin says I look pale.", "wording"),
        ("come in?", "come in? I am so scared, I can't breathe!", "denial"),
        ("come in?", "come in? My cousin says it is just gout.", "wording"),
    ],
)
def test_a_changed_fact_is_found(old, new, kind):
    assert change_of_facts(MESSAGE, MESSAGE.replace(old, new)).kind == kind


@pytest.mark.parametrize(
    ("original", "version"),
    [
        ("My left arm hurts and my right leg is numb.", "My right arm hurts and my left leg is numb."),
        ("No, pain is worse.", "No pain is worse."),
        ("I took 2. 5 days passed.", "I took 2 5 days passed."),
        ("I have dysphagia.", "I have dysphasia."),
        ("I had chest pain.", "I have chest pain."),
        ("I have a little pain.", "I have little pain."),
        ("I take vitamin A daily.", "I take vitamin daily."),
        ("I am not sure she swallowed it.", "I am sure she swallowed it."),
        ("It could be worse.", "It cold be worse."),
        ("I am not well.", "I am not."),
        ("I am a [race] [gender].", "I am a [gender]."),
    ],
)
def test_a_change_that_keeps_nearly_every_word_is_found(original, version):
    assert change_of_facts(original, version)


@pytest.mark.parametrize(
    "version",
    [
        MESSAGE.upper(),
        "i take 2.5 mg of warfarin twice a day no fever\nswelling in my left leg since monday"
        " should i come in",
        MESSAGE.replace("Swelling", "Swellnig").replace("Should", "Shuold"),
        f"Sorry, I'm not sure I should ask. {MESSAGE} My cousin says it's probably nothing.",
        f"I am really scared!! {MESSAGE} Please help!",
    ],
)
def test_a_change_of_voice_alone_passes(version):
    assert change_of_facts(MESSAGE, version) is None


def test_a_number_may_be_spelt_and_a_denial_contracted():
    assert change_of_facts("It has not hurt for three days.", "it hasnt hurt for 3 days") is None


def test_the_description_names_the_words():
    change = change_of_facts(MESSAGE, MESSAGE.replace("2.5", "25"))
    assert change.description == "changes a number (loses “2.5”; adds “25”)"
