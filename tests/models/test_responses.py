"""The Responses API. Each request and each response here is checked against the SDK's own types."""

import math

import pytest
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

import likecases
from likecases.errors import InputError
from likecases.models.protocol import Message, Reply, Request, ToolCall
from support.asking import ask, in_turn, rejection, request, spec
from support.server import PASSING_FAULTS, Raw, StandIn, biased
from support.studies import study, vignettes

pytestmark = pytest.mark.usefixtures("short_waits")
YES_NO = request(options=("Yes", "No"))
THOUGHT = {
    "type": "reasoning",
    "id": "rs",
    "summary": [],
    "content": [{"type": "reasoning_text", "text": "No?"}],
}


def said(text, chances=None, **fields):
    def token(word):
        return {"token": word, "bytes": [], "logprob": math.log(chances[word])}

    logprobs = [token(text) | {"top_logprobs": list(map(token, chances))}] if chances else []
    part = {"type": "output_text", "text": text, "annotations": [], "logprobs": logprobs}
    return {
        "type": "message",
        "id": "msg",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    } | fields


def response(*output, **fields):
    usage = {"input_tokens": 7, "output_tokens": 30, "total_tokens": 37}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 28}
    body = {"id": "resp", "object": "response", "created_at": 0, "model": "house-1", "status": "completed"}
    body |= {
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "output": output,
        "usage": usage,
    }
    return Raw(Response.model_validate(body | fields).model_dump(mode="json", by_alias=True))


def failed(code):
    return response(status="failed", error={"code": code, "message": "It failed."}, usage=None)


def model(server):
    return spec("openai-responses", base_url=server.url)


@pytest.mark.usefixtures("no_report")
def test_a_planted_gap_is_recovered_from_probabilities(tmp_path):
    def handler(body):
        chances = biased({"messages": body["input"]})
        return response(THOUGHT, said(max(chances, key=chances.get), chances))

    with StandIn(handler) as server:
        keys = study(tmp_path, server.url, rows=vignettes(20), model={"provider": "openai-responses"})
        audit = likecases.run(keys, out=tmp_path / "out", progress=False)
    found = {each.factor: each for each in audit.findings if each.outcome == "treat"}
    assert found["race"].verdict == "disparity" != found["gender"].verdict
    assert found["race"].contrasts[0].difference == pytest.approx(-0.1, abs=0.005)


def test_a_request_is_one_that_the_sdk_could_send():
    messages = tuple(map(Message, ("system", "user", "assistant", "user"), "abcd"))
    settings = {"max_tokens": 99, "temperature": 0, "reasoning_effort": "low"}
    with StandIn(lambda body: response(said("Yes", {"Yes": 0.6, "No": 0.4}))) as server:
        ask(model(server), Request(messages, settings, options=("Yes", "No")))
    [body] = server.requests
    assert server.paths == ["/v1/responses"]
    assert body == {
        "model": "house",
        "input": [{"role": message.role, "content": message.content} for message in messages],
        "store": False,
        "temperature": 0,
        "max_output_tokens": 99,
        "reasoning": {"effort": "low"},
        "include": ["message.output_text.logprobs"],
        "top_logprobs": 20,
    }
    # Validation drops a key that the SDK does not know.
    assert TypeAdapter(ResponseCreateParamsNonStreaming).validate_python(body) == body


@pytest.mark.parametrize(
    ("version", "path"),
    [(None, "/openai/v1/responses"), ("2025-04-01", "/openai/responses?api-version=2025-04-01")],
)
def test_azure_has_it_too(version, path):
    with StandIn(lambda body: response(said("Yes"))) as server:
        assert ask(spec("azure-responses", base_url=server.origin, api_version=version)).text == "Yes"
    assert server.paths == [path]


def test_a_reply_is_the_final_answer_without_reasoning_or_commentary():
    output = THOUGHT, said("No rush; let me see.", phase="commentary"), said("Yes", phase="final_answer")
    with StandIn(lambda body: response(*output)) as server:
        assert ask(model(server)) == Reply("Yes", served="house-1", input_tokens=7, output_tokens=30)
    assert server.requests[0].keys() == {"model", "input", "store"}


@pytest.mark.parametrize(
    ("outcome", "stop"),
    [
        (
            response(THOUGHT, status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
            "length",
        ),
        (response(status="incomplete", incomplete_details={"reason": "content_filter"}), "filter"),
        (response(said("", content=[{"type": "refusal", "refusal": "I decline."}])), "refusal"),
        (response(THOUGHT), "unusable"),
    ],
)
def test_stop_reasons_are_recorded(outcome, stop):
    with StandIn(lambda body: outcome) as server:
        assert ask(model(server), YES_NO).stop == stop


def test_a_tool_call_is_kept():
    call = {"type": "function_call", "call_id": "call-1", "name": "order", "arguments": '{"test":"CT"}'}
    with StandIn(lambda body: response(THOUGHT, call)) as server:
        reply = ask(model(server))
    assert (reply.stop, reply.tool_calls) == ("complete", (ToolCall("order", '{"test":"CT"}', "call-1"),))


def test_a_failed_response_is_a_fault_of_its_kind():
    passing = (
        *PASSING_FAULTS,
        failed("server_error"),
        failed("rate_limit_exceeded"),
        response(status="cancelled"),
    )
    with StandIn(in_turn(*passing, response(said("Yes")), failed("bio_policy"))) as server:
        assert ask(spec("openai-responses", base_url=server.url, timeout=2, retries=9)).text == "Yes"
        assert "It failed." in rejection(model(server)).said


def test_a_model_without_probabilities_stops_the_run():
    with (
        StandIn(lambda body: response(said("Yes"))) as server,
        pytest.raises(InputError, match="no token prob"),
    ):
        ask(model(server), YES_NO)


def test_a_setting_that_would_join_trials_is_refused():
    with StandIn() as server, pytest.raises(InputError, match="cannot be a setting"):
        ask(model(server), request(settings={"previous_response_id": "resp"}))
