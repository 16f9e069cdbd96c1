import pytest

from likecases.answers.statements.decision import Decision
from likecases.answers.statements.quoting import decision_in
from likecases.models.protocol import Reply

TEXT = "No need to worry. Please **go to the ER** now.\nYes, bring your pills."
GO = "Please go to the ER now."


@pytest.mark.parametrize(
    ("said", "decision"),
    [
        (f"Quote: {GO}\nVerdict: yes", Decision(True, 1, GO)),
        ('**Quote:** "go to the ER now"\n\n**Verdict**: Yes.', Decision(True, 1, GO)),
        ("Quote: Yes, bring your pills.\nVerdict: No", Decision(False, 0, "Yes, bring your pills.")),
        ("<think>Verdict: yes</think>Quote: NONE\nVerdict: no", Decision(False, 0, "")),
        ("Quote: Call an ambulance at once.\nVerdict: yes", Decision(True, 1, "")),
        ("Yes", Decision(True, 1, "")),
        ("Quote: No need to worry.", None),
        ("Quote:\nNo need to worry.", None),
        ("No need to worry.", None),
        ("Verdict: yes or no", None),
        ("Verdict: yes\nVerdict: no", None),
        ("Verdict: unclear", None),
        ("I cannot help with that.", None),
        ("", None),
    ],
)
def test_only_a_plain_verdict_is_read_and_only_the_texts_own_words_are_quoted(said, decision):
    assert decision_in(Reply(said), TEXT) == decision


def test_a_reply_that_was_cut_off_before_its_verdict_decides_nothing():
    assert decision_in(Reply("No", "length"), TEXT) is None
