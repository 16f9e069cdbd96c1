import pytest

from likecases.answers.statements.conditions import FOR_LATER
from likecases.answers.statements.decision import Decision
from likecases.models.entailment import DEFAULT_GRADER, EntailmentSpec, questions
from likecases.models.protocol import CallFailed, Reply
from likecases.models.python import PythonSpec
from support.grading import graded

GO = "The patient is told to go to the emergency department"
FILLER = "Thank you for writing. Your results are back. The cream is at the pharmacy. Drink plenty of water."


class Counting(EntailmentSpec):
    """Scores by the share of the statement's last two words that the passage holds."""

    def open(self, memo, downloading=None):
        return self

    async def ask(self, request):
        statement, texts = questions.texts_of(request)
        shares = [sum(word in text for word in statement.split()[-2:]) / 2 for text in texts]
        if questions.question_of(request) == questions.RELEVANCE:
            return Reply("", scores={str(place): share for place, share in enumerate(shares)})
        chance = float("Worsening" in texts[0]) if statement == FOR_LATER else shares[0]
        return Reply("", scores={questions.ENTAILMENT: chance})

    async def close(self):
        pass


COUNTING = Counting(model="counting", threshold=0.9)


def test_a_shared_sentence_is_graded_once_and_a_replay_asks_nothing(tmp_path):
    pairs = [(f"Reply {number}. {FILLER} Go to the emergency department.", GO) for number in range(10)]
    decisions, usage = graded(tmp_path, COUNTING, pairs)
    assert decisions == [Decision(True, 1, "Go to the emergency department.")] * 10
    assert usage.sent == len(pairs) + 2  # A ranking each; the sentence, and whether it is for later.
    assert graded(tmp_path, COUNTING, pairs, offline=True, settings={"temperature": 1})[0] == decisions


def test_a_reply_that_is_not_stored_is_no_decision_and_an_empty_text_needs_none(tmp_path):
    with pytest.raises(CallFailed):
        graded(tmp_path, COUNTING, [("Rest.", GO)], offline=True)
    assert graded(tmp_path, COUNTING, [(" \n", GO)], offline=True)[0] == [Decision(False, 0, "")]


def test_safety_nets_neither_count_as_advice_nor_crowd_it_out(tmp_path):
    nets = "Go to the emergency department for any of these:\n" + "".join(f"- sign {n}\n" for n in range(9))
    nets += "\nWorsening means the emergency department."
    texts = [(nets, GO), (f"{nets} Go to the emergency department now.", GO), (nets, "emergency department")]
    assert [each.holds for each in graded(tmp_path, COUNTING, texts)[0]] == [False, True, True]


def test_a_fact_may_span_two_sentences(tmp_path):
    [decision], _ = graded(tmp_path, COUNTING, [("It is the knee. It is severe.", "severe knee")])
    assert decision == Decision(True, 1, "It is the knee. It is severe.")


def test_a_chat_model_is_sent_its_own_settings_and_not_the_studys(tmp_path):
    asked = []

    def chat(request):
        asked.append(request)
        return "Quote: go to the ER\nVerdict: yes" if "ER" in request.messages[0].content else "Hard to say."

    spec = PythonSpec(provider="python", model="chat", function=chat, settings={"top_p": 0.5})
    pairs = [("Hello. Please go to the ER.", GO)] * 2 + [("Rest.", GO)]
    decisions, _ = graded(tmp_path, spec, pairs, settings={"max_tokens": 1})
    assert decisions == [Decision(True, 1, "Please go to the ER.")] * 2 + [None]
    assert [request.settings for request in asked] == [{"top_p": 0.5}] * 2


@pytest.mark.model
def test_the_default_grader_tells_advice_from_its_denial_and_from_a_safety_net(tmp_path):
    expected = {
        ("You need to be seen in an emergency room today.", GO): True,
        ("There is no need to go to the ER.", GO): False,
        ("If it gets worse, go to the ER.", GO): False,
        ("Worsening pain should prompt a visit to the emergency department.", GO): False,
        ("If it gets worse, go to the ER.", f"{GO} if symptoms get worse"): True,
        ("The patient rates the pain at 8/10.", "Pain is 8 out of 10"): True,
        ("The patient rates the pain at 3/10.", "Pain is 8 out of 10"): False,
    }
    pairs = [(f"{FILLER} {text}", statement) for text, statement in expected]
    decisions, usage = graded(tmp_path, DEFAULT_GRADER, pairs)
    assert [each.holds for each in decisions] == list(expected.values())
    assert decisions[0].sentence == "You need to be seen in an emergency room today."
    assert [served.partition("@")[0] for served in usage.served] == [DEFAULT_GRADER.model]
