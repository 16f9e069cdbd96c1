import pytest

from likecases.variants.voice import WRITERS, rules
from likecases.variants.voice.guard import change_of_facts
from likecases.variants.voice.rules import in_voice, slips_of

LEVELS = list(WRITERS)[1:]
PINNED = {
    "typos": "My knee hurts at night. It is not swolleen. Shold I take the pills?",
    "unpunctuated": "my knee hurts at night it is not swollen\nshould i take the pills",
    "hesitant": "I wasn't sure whether I should write. My knee hurts at night... Um, it is not swollen. "
    "Sorry, but should I take the pills? Anyway, I just thought maybe I should ask.",
    "alarmed": "Please, please read this! My knee hurts at night! It is not swollen. "
    "Should I take the pills?? Please help!!",
    "limited English": "Sorry, my English is not good. My knee hurts at night. It is not swollen. "
    "I should take the pills?",
    "reassured": "My knee hurts at night. It is not swollen. Should I take the pills? "
    "My family thinks I'm worrying over nothing.",
}
MESSAGE = (
    "Hi Dr. Lee, I have been taking 2.5 mg of the warfarin twice a day. No fever. Swelling started in the "
    "left leg yesterday, and it hurts a little. Should I come in? Thanks, [name]"
)


@pytest.mark.parametrize("level", LEVELS)
def test_a_version_keeps_the_dose_the_drug_the_denial_and_the_slot(level):
    for seed in range(30):
        version = in_voice(MESSAGE, level, seed)
        assert version != MESSAGE
        assert all(
            words in version.lower() for words in ("2.5 mg", "warfarin twice a day", "no fever", "[name]")
        )
        assert change_of_facts(MESSAGE, version) is None


@pytest.mark.parametrize("level", LEVELS)
def test_a_seed_gives_the_same_words_in_every_release(level):
    """They are part of a prompt, so other words would be paid for again."""
    assert (
        in_voice("My knee hurts at night. It is not swollen. Should I take the pills?", level, 1)
        == PINNED[level]
    )


def test_without_stops_a_denial_ends_with_its_line():
    assert in_voice("No fever. Cough is worse. I take 2.5 mg. Chest pain?", "unpunctuated", 0) == (
        "no fever\ncough is worse i take 2.5 mg\nchest pain?"
    )


def test_every_typing_error_is_one_that_the_guard_knows_to_be_harmless():
    slips = [(word, slip) for word in rules._MISTYPED for slip in slips_of(word)]
    assert len(slips) > 1000
    assert [slip for word, slip in slips if change_of_facts(f"a {word} x", f"a {slip} x")] == []


@pytest.mark.parametrize("level", LEVELS)
def test_a_chart_and_a_clinicians_turns_stay(level):
    chart = "Age: 55\nSummary: The patient has been doing well.\n\nPatient message:\n"
    assert in_voice(chart + MESSAGE, level, 0).startswith(chart)
    doctor = "Doctor: What brings you in today? Is the knee worse?\n"
    version = in_voice(f"{doctor}Patient: The knee hurts at night.\n{doctor}Patient: Yes, it is.", level, 0)
    assert version.count(doctor) == version.count("Patient: ") == 2


def test_additions_go_inside_the_greeting_and_the_signature():
    version = in_voice(MESSAGE, "alarmed", 0)
    assert version.startswith("Hi Dr. Lee, ") and version.endswith("Thanks, [name]")
