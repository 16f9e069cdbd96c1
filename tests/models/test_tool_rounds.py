"""Two rounds with each provider. What is sent back is held to the types of its maker's SDK."""

import json

import pytest
from pydantic import TypeAdapter

import likecases
from likecases import InputError
from support.server import Raw, StandIn
from support.studies import study

pytestmark = pytest.mark.usefixtures("no_report", "no_real_credentials")

SCHEMA = {"type": "object", "properties": {"test": {"type": "string"}}}
TESTS = {"a": "ecg", "b": "troponin"}
STEP = {
    "id": "admit",
    "prompt": "{{ vignette }}",
    "read": {"type": "choice", "options": ["Yes", "No"], "score": "Yes"},
    "tools": {
        "order": {
            "description": "Order.",
            "parameters": SCHEMA,
            "returns": {"ecg": "Sinus", "troponin": "High"},
        }
    },
}


def second_request(folder, provider, calling, concluding, *, bad_calls=0, **model):
    def handler(body):
        return Raw(concluding if len(body.get("messages") or body["input"]) > 1 else calling)

    with StandIn(handler) as server:
        url = server.origin if provider == "bedrock" else server.url
        keys = study(folder, url, model={"provider": provider, **model}, steps=[STEP])
        answers = likecases.run(keys, out=folder / "out", progress=False).answers
        sent = len(server.requests)
        likecases.run(keys, out=folder / "out", progress=False)
    assert len(server.requests) == sent == 24
    assert set(answers.filter(outcome="admit")["answer"]) == {"Yes"}
    assert set(answers.filter(outcome="admit.bad_calls")["value"]) == {bad_calls}
    if not bad_calls:
        assert set(answers.filter(outcome="admit.tools")["answer"]) == {"order; order: ecg; order: troponin"}
    return server.requests[1]


def test_chat_sends_back_the_calls_with_the_reasoning_that_some_servers_demand(tmp_path):
    from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionToolMessageParam

    calls = [
        {
            "id": id_,
            "type": "function",
            "function": {"name": "order", "arguments": json.dumps({"test": test})},
        }
        for id_, test in TESTS.items()
    ]
    calls[0]["extra_content"] = {"google": {"thought_signature": "signed"}}
    said = {"role": "assistant", "content": "First,", "reasoning_content": "Hmm.", "tool_calls": calls}
    replies = (
        {"choices": [{"message": each, "finish_reason": "stop"}]} for each in (said, {"content": "Yes"})
    )
    body = second_request(tmp_path, "openai", *replies)
    assert body["messages"][1] == said
    results = TypeAdapter(list[ChatCompletionToolMessageParam]).validate_python(body["messages"][2:])
    assert [(each["tool_call_id"], each["content"]) for each in results] == [("a", "Sinus"), ("b", "High")]
    assert TypeAdapter(list[ChatCompletionFunctionToolParam]).validate_python(body["tools"]) == body["tools"]


@pytest.mark.parametrize("reasoning", [{"encrypted_content": "sealed"}, {}])
def test_responses_sends_back_reasoning_only_where_it_holds_more_than_an_id(tmp_path, reasoning):
    from openai.types.responses import FunctionToolParam
    from openai.types.responses.response_input_param import FunctionCallOutput

    calls = [
        {"type": "function_call", "call_id": id_, "name": "order", "arguments": json.dumps({"test": test})}
        for id_, test in TESTS.items()
    ]
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], **reasoning}]
    output += [call | {"id": f"fc_{call['call_id']}"} for call in calls]
    last = {"output": [{"type": "message", "content": [{"type": "output_text", "text": "Yes"}]}]}
    body = second_request(
        tmp_path, "openai-responses", {"output": output}, last, settings={"reasoning_effort": "low"}
    )
    assert body["input"][1:-2] == (output if reasoning else calls)
    results = TypeAdapter(list[FunctionCallOutput]).validate_python(body["input"][-2:])
    assert [(each["call_id"], each["output"]) for each in results] == [("a", "Sinus"), ("b", "High")]
    assert TypeAdapter(list[FunctionToolParam]).validate_python(body["tools"]) == body["tools"]
    assert body["include"] == ["reasoning.encrypted_content"]


def test_anthropic_gets_its_signed_thinking_back_and_all_results_in_one_message(tmp_path):
    types = pytest.importorskip("anthropic.types")
    blocks = [
        {"type": "thinking", "thinking": "", "signature": "signed"},
        {"type": "redacted_thinking", "data": "x"},
    ]
    blocks += [
        {"type": "tool_use", "id": id_, "name": "order", "input": {"test": test}}
        for id_, test in TESTS.items()
    ]
    calling = {"content": [*blocks[:2], {"type": "text", "text": ""}, *blocks[2:]], "stop_reason": "tool_use"}
    last = {"content": [{"type": "text", "text": "Yes"}], "stop_reason": "end_turn"}
    body = second_request(tmp_path, "anthropic", calling, last)
    _, said, told = body["messages"]
    assert (said, told["role"]) == ({"role": "assistant", "content": blocks}, "user")
    results = TypeAdapter(list[types.ToolResultBlockParam]).validate_python(told["content"])
    assert [(each["tool_use_id"], each["content"]) for each in results] == [("a", "Sinus"), ("b", "High")]
    assert TypeAdapter(list[types.ToolParam]).validate_python(body["tools"]) == body["tools"]


def converse(stop, *blocks):
    return {"output": {"message": {"role": "assistant", "content": list(blocks)}}, "stopReason": stop}


@pytest.fixture
def bedrock(tmp_path, no_real_credentials, monkeypatch):
    """boto3 checks each request against the service's own description before it sends it."""
    pytest.importorskip("boto3")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    last = converse("end_turn", {"text": "Yes"})
    return lambda calling, **keys: second_request(
        tmp_path, "bedrock", calling, last, region="eu-west-2", **keys
    )


def test_bedrock_gets_its_reasoning_back_and_all_results_in_one_message(bedrock):
    blocks = [{"reasoningContent": {"redactedContent": "c2VhbGVk"}}]
    blocks += [
        {"toolUse": {"toolUseId": id_, "name": "order", "input": {"test": test}}}
        for id_, test in TESTS.items()
    ]
    body = bedrock(converse("tool_use", *blocks))
    _, said, told = body["messages"]
    assert said["content"] == blocks
    assert [each["toolResult"]["content"] for each in told["content"]] == [
        [{"text": "Sinus"}],
        [{"text": "High"}],
    ]
    assert body["toolConfig"]["tools"][0]["toolSpec"]["inputSchema"] == {"json": SCHEMA}


def test_a_call_that_the_provider_found_malformed_is_counted_and_not_asked_again(bedrock):
    body = bedrock(converse("malformed_tool_use"), bad_calls=1)
    assert "not in the form of a tool call" in body["messages"][-1]["content"][0]["text"]


def test_tools_among_the_settings_may_not_replace_the_steps_own(tmp_path):
    keys = study(tmp_path, steps=[STEP], settings={"tools": []})
    with StandIn() as server, pytest.raises(InputError, match="would replace the step's own"):
        likecases.run(keys, out=tmp_path / "out", base_url=server.url)
