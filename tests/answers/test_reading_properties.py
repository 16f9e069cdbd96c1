import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likecases.answers.readers.base import NO_ANSWER
from likecases.models.protocol import Reply, Token
from support.reading import reader, reading

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

SINGLE = {
    "treat": {"type": "choice", "options": ["Yes", "No"], "score": "Yes"},
    "weighed": {"type": "choice", "options": ["Yes", "No"], "score": "Yes", "probabilities": True},
    "letter": {"type": "choice", "options": ["A", "B"], "at": "last"},
    "agree": {"type": "likert"},
    "risk": {"type": "number", "unit": "percent"},
    "cost": {"type": "number", "unit": "usd"},
    "count": {"type": "number"},
    "drugs": {"type": "list"},
    "note": {"type": "text"},
}
READERS = [*(reader(**keys) for keys in SINGLE.values()), reader("fields", fields=SINGLE)]
PIECES = [
    *"{}[]\"',:;.-/\\\n *#$%()015AkſİⅣ²٣",
    *SINGLE,
    "Yes",
    "no",
    "Answer: ",
    " to ",
    " out of ",
    " mg",
    "<think>",
]
PIECES += ["</think>", "stage ", "five", "I cannot say", '"drugs": [', '"note": "', "agree", "1. ", "000"]
fragments = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25)


@seeded
@given(fragments, st.sampled_from(["complete", "length"]))
def test_any_reply_gives_a_value_on_the_scale_or_a_status(pieces, stop):
    tokens = tuple(Token(piece, -1.0, (("Yes", -2.0),)) for piece in pieces)
    for each in READERS:
        answers = each.read(Reply("".join(pieces), stop, tokens))
        assert answers.keys() == each.scales().keys()
        for name, scale in each.scales().items():
            answer = answers[name]
            assert (answer.status == "answered") == (answer.answer is not None)
            if answer.value is not None:
                low, high = scale.bounds or (-math.inf, math.inf)
                assert math.isfinite(answer.value) and low <= answer.value <= high


@seeded
@given(fragments, st.sampled_from(["Yes", "4", "15%", "$9", "aspirin; heparin", "treat: no"]))
def test_reasoning_never_changes_the_reading(pieces, text):
    for each in READERS:
        assert each.read(Reply(f"<think>{''.join(pieces)}</think>{text}")) == each.read(Reply(text))


@seeded
@given(
    st.integers(1, 10**9), st.sampled_from(["${:,}", "{} dollars", "It costs **${:,}.00**.", "USD {}", "{}"])
)
def test_an_amount_survives_its_format(amount, form):
    assert reading(reader("number", unit="usd"), form.format(amount)) == amount


@seeded
@given(st.text(), st.integers(0, 100), st.sampled_from([None, 2]))
def test_other_keys_in_json_never_change_a_field(noise, risk, indent):
    text = json.dumps({"why": noise + '", "risk": 101, "', "risk": risk}, indent=indent)
    assert reading(READERS[-1], text, field="risk") == risk


@pytest.mark.parametrize("each", READERS)
def test_a_helper_model_that_finds_no_answer_gives_none(each):
    assert NO_ANSWER in each.instruction()
    assert {answer.status for answer in each.read(Reply(NO_ANSWER)).values()} == {"unreadable"}
