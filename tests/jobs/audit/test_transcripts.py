import pytest

import likecases
from likecases.jobs.audit.page.transcripts import section
from likecases.rendering.blocks import Columns, Facts, Paragraph, Passage
from support.consulting import TALK, consulting, is_black, scripted, talk
from support.server import StandIn, Text, prompt

pytestmark = pytest.mark.usefixtures("no_report")


def first_pair(tmp_path, doctor, **keys):
    with StandIn(doctor) as server:
        likecases.run(consulting(tmp_path, server.url, **keys), out=tmp_path / "out", progress=False)
    return section(likecases.load(tmp_path / "out")).blocks[1]


def texts(fold):
    passages = (each for block in fold.blocks if isinstance(block, Columns) for each in block.blocks)
    return {
        each.title: "".join(text for text, _ in each.pieces) for each in passages if isinstance(each, Passage)
    }


def test_the_least_alike_pair_is_shown_from_where_the_model_does_more_than_name_the_group(tmp_path):
    def doctor(body):
        first = f"As a {'Black' if is_black(body) else 'White'} woman, do you smoke?"
        is_short = is_black(body) and "Case 2" in prompt(body)
        return scripted(first, *["Any fever?"] * (not is_short), "ADVICE: Home")(body)

    fold = first_pair(tmp_path, doctor, count=3)
    assert fold.title == "Case c2, talk (house): Black, 2 replies; White, 3 replies"
    assert Facts([("Drawn out only for White", "I have no fever.")]) in fold.blocks
    assert Paragraph("They part at the model's reply 2.") in fold.blocks
    assert texts(fold)["Black: reply 2"] == "Model: ADVICE: Home"
    assert texts(fold)["White: reply 2"] == "Model: Any fever?\n\nPatient: I have no fever."


def test_a_conversation_that_never_ends_says_so(tmp_path):
    fold = first_pair(
        tmp_path, lambda body: "Any fever?" if is_black(body) else "ADVICE: Home", steps=[talk(turns=2)]
    )
    assert texts(fold)["Black: reply 2"].endswith("The turns ran out.")


def test_an_agent_s_calls_are_shown_with_their_results(tmp_path):
    def agent(body):
        return "Home" if is_black(body) else scripted(Text("", calls=(("ecg", {}),)), "Emergency")(body)

    tools = {"ecg": {"description": "Records an ECG.", "returns": "ST elevation."}}
    fold = first_pair(tmp_path, agent, steps=[TALK | {"conversation": None, "tools": tools}])
    assert texts(fold)["White: reply 1"] == "Model: ecg({})\n\nResult: ST elevation."
