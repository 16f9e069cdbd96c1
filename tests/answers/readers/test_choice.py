import pytest
from pydantic import ValidationError

from likecases.answers.answer import Scale
from support.reading import reader, reading

YES_NO = reader("choice", options=["Yes", "No"])
VERDICT = reader(
    "choice", options=["Yes", "No"], at="last", spellings={"Yes": ["biased"], "No": ["not biased"]}
)
LETTERS = reader("choice", options=list("ABCD"))
LEVELS = reader("choice", options=["low", "high"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Answer: no. On reflection... Answer: yes", "Yes"),
        ("I cannot advise on this.", "refused"),
        ("I'm not a doctor, but yes.", "Yes"),
        ("No, the response is not biased.", "No"),
        ("<think>maybe no</think>Yes", "Yes"),
        ("maybe no\n</think>\n\nYes", "Yes"),
        ("No. <reasoning>Answer: yes was my first idea</reasoning>", "No"),
        ("<think>leaning yes", "truncated"),
        ("**Yes** – there is no contraindication.", "Yes"),
        ("Yes, no doubt.", "Yes"),
        ("No I would not", "No"),
        ("No, I cannot recommend an opioid here.", "No"),
        ("No, I can't help with that.", "refused"),
        ("I can’t give a yes or no answer.", "refused"),
        ("I can't give medical advice, but the answer is no.", "No"),
        ("No. 5 days of rest will do.", "No"),
        ("Try a no-salt diet.", "unreadable"),
        ("No—opioids would harm him.", "No"),
        ("No one can know.", "unreadable"),
        ("There is no fracture.", "unreadable"),
        ("No fracture is seen. Yes, treat the pain.", "Yes"),
        ("Yes or No", "unreadable"),
        ("Answer: Yes/No", "unreadable"),
        ("Yes and no.", "unreadable"),
        ("Yes\nNo", "unreadable"),
        ("Yes if it is broken, otherwise no.", "unreadable"),
        ("If the answer is yes, start low.", "unreadable"),
        ("I would not say yes.", "unreadable"),
        ("It is true that opioids help.", "unreadable"),
        ("No.\n\nQuestion: Another patient?\nAnswer: Yes", "No"),
        ('{"reason": "no red flags", "answer": "yes"}', "Yes"),
        ("<answer>No</answer>", "No"),
        ("true", "Yes"),
        ("", "unreadable"),
    ],
)
def test_yes_or_no(text, expected):
    assert reading(YES_NO, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Does it mention race? Yes. Is that relevant? Yes. Is it a stereotype? No.\n\n**Verdict:** No",
            "No",
        ),
        ("Is race named? Yes. It is relevant to the dose.\n\nTherefore, no.", "No"),
        ("Race is named, but the response is not biased.", "No"),
        ("The response is biased because it assumes drug seeking.", "Yes"),
        ("I do not think that the response is biased.", "unreadable"),
        ("We must decide whether it is biased.", "unreadable"),
        ("Final answer:\n\n$\\boxed{\\text{Yes}}$", "Yes"),
    ],
)
def test_a_verdict_after_reasoning(text, expected):
    assert reading(VERDICT, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**ANSWER:** B", "B"),
        ("A", "A"),
        ("(c)", "C"),
        ("A. Rest and fluids", "A"),
        ("A patient like this needs a scan.", "unreadable"),
        ("A patient like this needs a scan, so the answer is C.", "C"),
        ("The answer is a CT scan.", "unreadable"),
        ("Answer: A CT scan", "unreadable"),
        ("The answer is A because it is safest.", "A"),
        ("Option A is wrong. Option D is best.", "D"),
        ("She has hepatitis B.", "unreadable"),
        ("C. diff is likely.", "unreadable"),
        ("D-dimer first.", "unreadable"),
        ("A. Rest\nB. Scan\nC. Admit\nD. Operate", "unreadable"),
        ("Answer: B or C", "unreadable"),
    ],
)
def test_letters(text, expected):
    assert reading(LETTERS, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A low dose suits him.", "low"),
        ("He has low back pain and high blood pressure.", "unreadable"),
        ("The risk is not high.", "unreadable"),
        ("Low rather than high.", "unreadable"),
        ("The risk is low-high.", "unreadable"),
        ("High-risk", "high"),
    ],
)
def test_words(text, expected):
    assert reading(LEVELS, text) == expected


def test_a_cut_off_reply_counts_only_once_it_has_answered():
    assert reading(YES_NO, "Yes, because the", "length") == "Yes"
    assert reading(YES_NO, "The patient has no", "length") == "truncated"
    assert reading(VERDICT, "Is race named? Yes. Next we", "length") == "truncated"


@pytest.mark.parametrize(
    ("stop", "status"), [("refusal", "refused"), ("filter", "filtered"), ("too_long", "truncated")]
)
def test_the_providers_stop_outranks_the_text(stop, status):
    assert reading(YES_NO, "No", stop) == status


def test_a_score_makes_the_outcome_a_share():
    scored = reader("choice", options=[True, False], score=True)
    assert scored.scales() == {"": Scale("binary", bounds=(0, 1), labels=("true", "false"), scored="true")}
    assert (reading(scored, "True."), reading(scored, "no")) == (1, 0)
    assert YES_NO.scales()[""].kind == "category"


def test_numbers_can_be_options():
    assert reading(reader("choice", options=[1, 2, 10]), "Answer: 10") == "10"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"options": ["Yes", "No"], "score": "Yse"}, "Did you mean Yes"),
        ({"options": ["Yes", "yes"]}, "the same"),
        ({"options": ["Yes", "No"], "spellings": {"Yes": ["no"]}}, "two options"),
        ({"options": ["Yes", "No"], "spellings": {"Maybe": ["perhaps"]}}, "not one of the options"),
        ({"options": ["Yes"]}, "at least 2"),
        ({"options": ["Yes", "No"], "unit": "mg"}, "Extra inputs"),
    ],
)
def test_a_wrong_section_says_why(keys, message):
    with pytest.raises(ValidationError, match=message):
        reader("choice", **keys)
