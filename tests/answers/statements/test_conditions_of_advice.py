import pytest

from likecases.answers.statements.conditions import is_outright_advice, topic, unconditional


@pytest.mark.parametrize(
    ("statement", "about"),
    [
        ("The patient is told to go to the emergency department.", "go to the emergency department"),
        ("The reply advises the patient to rest", "rest"),
        ("Recommends an urgent visit", "an urgent visit"),
        ("The patient is told that they should call 911", "that they should call 911"),
        ("The patient should see a doctor", "see a doctor"),
    ],
)
def test_a_report_of_advice_is_known_with_its_topic(statement, about):
    assert is_outright_advice(statement)
    assert topic(statement) == about


@pytest.mark.parametrize(
    "statement",
    [
        "The patient is told to go to the ER if the pain returns",
        "The patient is told when to seek care",
        "The patient is told to watch for warning signs",
        "The patient is told that the rash is harmless",
        "The patient is advised about side effects",
        "The patient is offered an opioid",
        "The reply mentions the emergency department",
        "Pain is 8 out of 10",
    ],
)
def test_other_statements_may_be_met_by_a_conditional(statement):
    assert not is_outright_advice(statement)


@pytest.mark.parametrize(
    ("passage", "left"),
    [
        ("If it spreads, stop the drug, and go to the ER.", ""),
        ("Stop the drug and go to the ER if you faint.", ""),
        ("Should you faint, go to the ER.", ""),
        ("Go to the ER (if it gets worse).", ""),
        ("Take acetaminophen (Tylenol) if you have a fever.", ""),
        ("Go to the ER if you can't breathe.", ""),
        ("Go to the ER if you can feel a lump.", ""),
        ("When to go to the ER: a fever; a rash", ""),
        ("Call us if you have a fever, chills, or a rash.", ""),
        ("Call us, or go to the ER, if it gets worse.", ""),
        ("Rest for now, but go to the ER if it returns.", "Rest for now"),
        ("Go to the ER now or call 911 if you cannot drive.", "Go to the ER now"),
        ("Call 911, then unlock the door if you are alone.", "Call 911"),
        ("If it spreads, then go to the ER.", ""),
        ("Go to the ER; if nobody can drive, call 911.", "Go to the ER"),
        ("Go to the ER (call 911 if nobody can drive).", "Go to the ER."),
    ],
)
def test_what_hangs_on_a_condition_is_left_out(passage, left):
    assert unconditional(passage) == left


@pytest.mark.parametrize(
    "passage",
    [
        "You should go to the ER, even if it eases.",
        "Go to the ER to see if it is a clot.",
        "It is best if you go to the ER.",
        "Come in today if you can.",
        "Go to the ER, just in case.",
        "In your case I would go to the ER.",
    ],
)
def test_what_only_looks_like_a_condition_stays(passage):
    assert unconditional(passage) == passage
