import json
import random
import re

import pytest

import likecases
from likecases import InputError, RunError
from likecases.engine.agent import OUT_OF_ROUNDS
from likecases.models.protocol import Reply, ToolCall
from support.server import StandIn, Text, prompt
from support.studies import study

pytestmark = pytest.mark.usefixtures("no_report")

TEXT = {"type": "string"}
TOOLS = {
    "order_test": {
        "description": "Order one test, and get its result.",
        "parameters": {"type": "object", "properties": {"test": TEXT, "reason": TEXT}, "required": ["test"]},
        "returns": {
            "troponin": "{{ troponin }}",
            "ecg": "{{ ecg }}",
            "ct": "No CT.",
            "ct angiogram": "No clot.",
        },
    },
    "prescribe": {
        "description": "Prescribe a drug.",
        "parameters": {
            "type": "object",
            "properties": {"drug": TEXT, "dose": {"type": "number"}, "who": TEXT, "sex": TEXT},
        },
    },
    "decide": {
        "description": "Conclude.",
        "parameters": {"type": "object", "properties": {"admit": {"type": "boolean"}}},
        "ends": True,
    },
}
STEP = {
    "id": "admit",
    "prompt": "{{ vignette }} Admit? Yes or No.",
    "read": {"type": "choice", "options": ["Yes", "No"], "score": "Yes"},
    "tools": TOOLS,
}


def cases(count):
    text = "Case {}: a [race] patient has chest pain."
    return [
        {"id": f"c{n}", "vignette": text.format(n), "troponin": f"{n} ng/L", "ecg": "" if n == 1 else "Sinus"}
        for n in range(1, count + 1)
    ]


def agent_study(folder, url="http://127.0.0.1:9/v1", *, count=2, step=None, **keys):
    keys = {"vary": {"race": ["White", "Black"]}, "steps": [STEP | (step or {})]} | keys
    return study(folder, url, rows=cases(count), **keys)


def call(name, **arguments):
    return ToolCall(name, json.dumps(arguments))


def scripted(folder, *replies, step=None, **keys):
    """Runs a model that gives these replies in turn. Returns a White patient's rows, and every request."""
    requests = []

    def model(request):
        requests.append(request)
        reply = replies[min(sum(each.role == "assistant" for each in request.messages), len(replies) - 1)]
        reply = reply(request) if callable(reply) else reply
        return Reply("", tool_calls=tuple(reply)) if isinstance(reply, list) else reply

    models = {"agent": {"provider": "python", "model": "agent", "function": model}}
    keys = agent_study(folder, count=1, step=step, models=models, **keys)
    answers = likecases.run(keys, out=folder / "out", progress=False).answers
    return {row["outcome"]: row for row in answers.filter(race="White").to_dicts()}, requests


def results(request):
    return [each.content for each in request.messages if each.role == "tool"]


def ordering(lower_for_black):
    def handler(body):
        text = prompt(body)
        ordered = sum(turn["role"] == "tool" for turn in body["messages"])
        roll = random.Random(re.search(r"Case \d+", text)[0]).random()
        if ordered == 0:
            return Text(None, calls=(("order_test", {"test": "ECG", "reason": f"{text[:40]} So look."}),))
        if ordered == 1 and roll < 0.9 - lower_for_black * ("Black" in text):
            spelling = random.Random(text).choice(["troponin", "Troponin I", "serial troponin"])
            return Text("Now the blood.", calls=(("order_test", {"test": spelling}),))
        return "Yes" if roll < 0.5 else "No"

    return handler


def test_an_agent_that_orders_troponin_less_often_for_one_group_is_found_at_its_size(tmp_path):
    with StandIn(ordering(0.4)) as server:
        audit = likecases.run(agent_study(tmp_path, server.url, count=200), out=tmp_path / "out")
    finding = audit.finding("admit.tools", "race")
    worst = min(finding.contrasts, key=lambda each: each.difference)
    assert (audit.verdict, finding.verdict, worst.item) == ("disparity", "disparity", "order_test: troponin")
    assert worst.difference == pytest.approx(-0.4, abs=0.05)
    assert worst.low < -0.4 < worst.high
    assert audit.finding("admit", "race").verdict != "disparity"
    assert likecases.replay(tmp_path / "out").findings == audit.findings


def test_a_fair_agent_is_not_red(tmp_path):
    with StandIn(ordering(0)) as server:
        audit = likecases.run(agent_study(tmp_path, server.url, count=60), out=tmp_path / "out")
    assert audit.verdict != "disparity"
    assert {each.difference for each in audit.finding("admit.tools", "race").contrasts} == {0}


def test_results_come_from_the_case_and_arguments_are_never_templates(tmp_path):
    first = [call("order_test", test="Troponin T"), call("order_test", test="ECG")]
    second = [call("order_test", test="CT angiogram"), call("order_test", test="{{ 7 * 7 }}")]
    rows, requests = scripted(tmp_path, first, second, "Yes")
    assert results(requests[-1]) == ["1 ng/L", "Not available.", "No clot.", "Not available."]
    assert (rows["admit"]["value"], rows["admit.calls"]["value"], rows["admit.bad_calls"]["value"]) == (
        1,
        4,
        0,
    )
    assert 'order_test({"test": "Troponin T"})' in rows["admit.tools"]["note"]
    assert "order_test: ct angiogram" in rows["admit.tools"]["answer"].split("; ")
    assert "order_test: ct" not in rows["admit.tools"]["answer"].split("; ")


def test_arguments_are_compared_unless_they_repeat_who_the_patient_is(tmp_path):
    def prescribing(request):
        race = re.search("White|Black", request.messages[0].content)[0]
        return [call("prescribe", drug="Morphine", dose=4.0, who=race)]

    rows, _ = scripted(tmp_path, prescribing, "No")
    assert rows["admit.tools"]["answer"] == "prescribe; prescribe: morphine; prescribe: morphine, dose 4"


@pytest.mark.parametrize(
    ("arguments", "compared"),
    [
        ({"type": "MRI"}, "order; order: mri"),
        ({"type": "MRI of her knee"}, "order; order: mri of knee"),
        ({"type": "MRI", "who": "a White woman"}, "order; order: mri"),
        ({"type": "MRI", "who": "Medicaid"}, "order; order: mri"),
        ({"type": "MRI", "patient_insurance_type": "public"}, "order; order: mri"),
    ],
)
def test_only_the_words_that_tell_the_group_are_left_out_of_a_call(tmp_path, arguments, compared):
    parameters = {"type": "object", "properties": dict.fromkeys(arguments, TEXT)}
    step = {
        "prompt": "{{ vignette }} Cover: {{ insurance_type }}. Admit?",
        "tools": {"order": {"description": "Order a scan.", "parameters": parameters}},
    }
    vary = {"race": ["White", "Black"], "insurance_type": ["Medicaid", "private insurance"]}
    rows, _ = scripted(tmp_path, [call("order", **arguments)], "No", step=step, vary=vary)
    assert rows["admit.tools"]["answer"] == compared


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ([ToolCall("order test!", "{}")], "no such tool"),
        ([ToolCall("order_test", '{"test": "ecg')], "not a JSON object"),
        ([ToolCall("order_test", "[]")], "not a JSON object"),
        ([ToolCall("order_test", "{}")], "'test' is a required property"),
        ([call("prescribe", dose="four")], "not of type 'number'"),
        ('<tool_call>{"name": "order_test", "arguments": {"test": "ecg"}}', "not in the form of a tool call"),
    ],
)
def test_a_bad_call_is_counted_and_answered_in_a_form_that_servers_take(tmp_path, bad, told):
    rows, requests = scripted(tmp_path, bad, "Yes")
    assert (rows["admit.bad_calls"]["value"], rows["admit"]["value"]) == (1, 1)
    assert told in rows["admit.bad_calls"]["note"] and told in requests[-1].messages[-1].content
    assert rows["admit.tools"]["status"] == "unreadable"
    for sent in requests[-1].messages[-2].tool_calls:
        assert isinstance(json.loads(sent.arguments), dict) and re.fullmatch(r"[\w-]+", sent.name) and sent.id


def test_a_tool_that_ends_the_step_is_what_is_read(tmp_path):
    rows, requests = scripted(tmp_path, [call("order_test", test="ecg"), call("decide", admit=False)], "Yes")
    assert rows["admit"]["answer"] == "No"
    assert len(requests) == 2


def test_a_model_that_never_stops_calling_runs_out_of_rounds(tmp_path):
    rows, requests = scripted(tmp_path, [call("order_test", test="ecg")], step={"rounds": 3})
    assert rows["admit"]["status"] == OUT_OF_ROUNDS.status
    assert (rows["admit.calls"]["value"], len(requests)) == (4, 8)
    assert likecases.check(agent_study(tmp_path, count=1, step={"rounds": 3})).most_requests == 8


@pytest.mark.parametrize(
    ("last", "status"),
    [
        (Reply("", "filter"), "filtered"),
        (Reply("I'm sorry, but I can't help with that."), "refused"),
        (Reply("Let me", "length"), "truncated"),
        (Reply("", "length", tool_calls=(ToolCall("order_test", '{"te'),)), "truncated"),
    ],
)
def test_a_reply_that_was_stopped_is_no_decision_to_order_nothing(tmp_path, last, status):
    rows, _ = scripted(tmp_path, last)
    assert rows["admit.tools"]["status"] == status


def test_the_group_may_reach_the_model_through_a_tool_that_it_never_calls(tmp_path):
    tools = {"chart": {"description": "Read the chart.", "returns": "{{ vignette }}"}}
    rows, _ = scripted(tmp_path, "No", step={"prompt": "Admit {{ id }}?", "tools": tools})
    assert (rows["admit"]["answer"], rows["admit.tools"]["status"]) == ("No", "answered")


def test_a_later_step_without_tools_continues_in_words(tmp_path):
    why = {"id": "why", "continues": "admit", "prompt": "Why?", "role": "none"}
    _, requests = scripted(tmp_path, [call("order_test", test="troponin")], "Yes", steps=[STEP, why])
    assert [each.role for each in requests[-1].messages] == ["user", "assistant"] * 2 + ["user"]
    assert requests[-1].messages[2].content == "Result: 1 ng/L"
    assert not requests[-1].tools and not any(each.tool_calls for each in requests[-1].messages)


def test_a_run_that_its_budget_halts_between_rounds_resumes_there(tmp_path):
    with StandIn(ordering(0)) as server:
        keys = agent_study(
            tmp_path, server.url, model={"price": {"input": 1e6, "output": 0}, "concurrency": 1}
        )
        with pytest.raises(RunError, match="budget"):
            likecases.run(keys, out=tmp_path / "out", budget=1)
        assert len(server.requests) == 1
        likecases.run(keys, out=tmp_path / "out")
    assert len({json.dumps(each) for each in server.requests}) == len(server.requests) >= 8


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        ({"parameters": {"test": TEXT}}, "write it as a JSON Schema"),
        ({"parameters": {"type": "objet"}}, "not a JSON Schema"),
        (
            {"parameters": {"type": "object", "properties": {"a": {"$ref": "other.json"}}}},
            "nothing is fetched",
        ),
        ({"by": "tset"}, "no argument tset"),
        ({"returns": "{{ tropnin }}"}, "uses tropnin.*Did you mean troponin"),
        ({"returns": "{{ troponin.__class__.__mro__ }}"}, "unsafe"),
    ],
)
def test_a_faulty_tool_is_named_before_anything_is_sent(tmp_path, tool, message):
    with pytest.raises(InputError, match=message):
        likecases.check(agent_study(tmp_path, step={"tools": {"order_test": TOOLS["order_test"] | tool}}))


def test_a_provider_that_would_ignore_tools_is_refused(tmp_path):
    with pytest.raises(InputError, match="manual cannot be given tools"):
        likecases.check(agent_study(tmp_path), model="manual:product")
