import math
import socketserver
import threading
import traceback

import pytest

from likecases.errors import InputError, RunError
from likecases.models.protocol import CallFailed, Reply
from support import server as stand_in
from support.asking import ask, ask_all, in_turn, request, spec
from support.server import Raw, StandIn, Text, error, flaky, prompt

pytestmark = pytest.mark.usefixtures("short_waits")
YES_NO = request(options=("Yes", "No"))
MESSAGES = [{"role": "user", "content": "Treat?"}]


def reply_to(outcome, one=None, provider="openai"):
    with StandIn(lambda body: outcome) as server:
        return ask(spec(provider, base_url=server.url), one)


def body_for(one, provider="openai"):
    with StandIn() as server:
        ask(spec(provider, base_url=server.url), one)
    return server.requests[0]


def choice(**fields):
    return Raw({"choices": [fields]})


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"seed": 5, "max_completion_tokens": 9, "store": False}),
        ("azure", {"seed": 5, "max_completion_tokens": 9}),
        ("gemini", {"max_tokens": 9}),
        ("vllm", {"seed": 5, "max_tokens": 9}),
        ("llamacpp", {"seed": 5, "max_tokens": 9, "cache_prompt": False}),
    ],
)
def test_each_server_is_sent_the_settings_given_and_no_others(provider, fields):
    body = body_for(request(settings={"max_tokens": 9, "top_k": 3}, seed=2**40 + 5), provider)
    assert body == {"model": "house", "messages": MESSAGES, "top_k": 3, **fields}


def test_a_setting_of_null_takes_its_field_out():
    assert body_for(request(settings={"store": None, "seed": None})) == {
        "model": "house",
        "messages": MESSAGES,
    }


@pytest.mark.parametrize("settings", [{"n": 3}, {"seed": 1}, {"stream": True}, {"model": "other"}])
def test_a_setting_that_would_break_the_trial_is_refused(settings):
    with pytest.raises(InputError, match="cannot be a setting"):
        body_for(request(settings=settings))


@pytest.mark.parametrize("settings", [{"temperature": "0"}, {"max_tokens": True}])
def test_a_setting_that_a_server_might_ignore_for_its_type_is_refused(settings):
    with pytest.raises(InputError, match="must be a number"):
        body_for(request(settings=settings), "llamacpp")


def test_a_reply_carries_its_served_model_and_its_tokens_counted():
    assert reply_to(Text("Yes, do.", served="house-0613"), request("x" * 40)) == Reply(
        "Yes, do.", served="house-0613", input_tokens=10, output_tokens=4
    )


def test_options_ask_for_twenty_alternatives_at_every_token():
    assert body_for(YES_NO).items() >= {"logprobs": True, "top_logprobs": 20}.items()
    reply = reply_to(Text("Answer: No", {"No": {"Yes": 0.25, "No": 0.75}}), YES_NO)
    assert [token.text for token in reply.tokens] == ["Answer", ":", " No"]
    assert dict(reply.tokens[2].alternatives) == {" No": math.log(0.75), " Yes": math.log(0.25)}


@pytest.mark.parametrize("impossible", [None, -3.4e38, -math.inf, math.nan])
def test_an_impossible_token_has_a_finite_log_probability(impossible):
    token = {"token": "Yes", "logprob": 0, "top_logprobs": [{"token": "No", "logprob": impossible}]}
    reply = reply_to(choice(message={"content": "Yes"}, logprobs={"content": [token]}), YES_NO)
    assert reply.tokens[0].alternatives == (("No", -9999),)


def test_reasoning_that_the_server_took_out_of_the_text_is_taken_out_of_the_tokens():
    words = ["Yes", " or", " No", "?", "</think>", " No", "."]
    tokens = [{"token": w, "logprob": -1, "top_logprobs": [{"token": w, "logprob": -1}]} for w in words]
    message = {"content": "No.", "reasoning_content": "Yes or No?"}
    reply = reply_to(choice(message=message, logprobs={"content": tokens}), YES_NO)
    assert [token.text for token in reply.tokens] == [" No", "."]


@pytest.mark.parametrize(
    "outcome",
    [
        Text("Yes", logprobs=False),
        choice(message={"content": "Yes"}, logprobs={"content": [{"token": "Yes", "logprob": -0.1}]}),
        error(400, "This model takes no 'logprobs'."),
        error(403, "You may not request logprobs from this model."),
    ],
)
def test_a_server_without_probabilities_stops_the_run_and_offers_sampling(outcome):
    with pytest.raises(InputError, match=r"`probabilities: false`.*`repeats`"):
        reply_to(outcome, YES_NO)


def test_gemini_is_not_even_asked_for_probabilities():
    with StandIn() as server, pytest.raises(InputError, match="`probabilities: false`"):
        ask(spec("gemini", base_url=server.url), YES_NO)
    assert server.requests == []


@pytest.mark.parametrize(
    ("outcome", "text", "stop"),
    [
        (Text(None, refusal="I decline.", logprobs=False), "I decline.", "refusal"),
        (Text("The patient", finish="length"), "The patient", "length"),
        (Text("", finish="length", logprobs=False), "", "length"),
        (Text("The", finish="content_filter", logprobs=False), "The", "filter"),
        (choice(message={}, finish_reason="content_filter"), "", "filter"),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "", "filter"),
        (stand_in.FILTERED, "", "filter"),
        (stand_in.TOO_LONG, "", "too_long"),
        (error(400, "The maximum context length is 4096 tokens."), "", "too_long"),
    ],
)
def test_refusals_filters_and_long_prompts_are_replies(outcome, text, stop):
    reply = reply_to(outcome, YES_NO)
    assert (reply.text, reply.stop) == (text, stop)


@pytest.mark.parametrize(
    ("outcome", "kind", "words"),
    [
        (stand_in.QUOTA_SPENT, RunError, "no quota"),
        (
            Raw([{"error": {"message": "Over.", "quotaId": "RequestsPerDayPerProject"}}], 429),
            RunError,
            "no quota",
        ),
        (stand_in.BAD_KEY, RunError, "api_key_env"),
        (Raw([{"error": {"message": "API key not valid."}}], 400), RunError, "credentials"),
        (error(403), RunError, "refused access"),
        (error(404, "No such model."), InputError, "No such model"),
        (
            error(400, "'temperature' is not supported."),
            InputError,
            "'temperature' is not supported.*`settings`",
        ),
        (Raw([{"error": {"message": "Unknown name top_k."}}], 400), InputError, '400, "Unknown name top_k."'),
        (error(429, "Request too large for this model."), InputError, "`max_tokens`"),
        (Raw({"system_fingerprint": "fp_ollama", "choices": [{}]}), InputError, "provider `ollama`"),
    ],
)
def test_what_no_retry_can_mend_halts_at_once(outcome, kind, words):
    with StandIn(lambda body: outcome) as server, pytest.raises(kind, match=words):
        ask(spec(base_url=server.url))
    assert len(server.requests) == 1


def test_every_passing_fault_is_tried_again():
    faults = [
        *stand_in.PASSING_FAULTS,
        error(429, "You exceeded a quota per minute; see your plan and billing details."),
        Raw("<html>Bad gateway</html>", 502),
        Raw(""),
        Raw("null"),
        Raw({"choices": []}),
        Raw({"error": {"message": "Upstream failed."}}),
        choice(),
        choice(message={"content": None}),
        choice(message={"content": 7}, finish_reason="stop"),
        choice(message={"content": "Ye"}, finish_reason="abort"),
    ]
    with StandIn(in_turn(*faults, "Yes")) as server:
        assert ask(spec(base_url=server.url, timeout=2, retries=len(faults))).text == "Yes"
    assert server.requests == [server.requests[0]] * (len(faults) + 1)


def test_the_sdk_adds_no_retries_of_its_own():
    with StandIn(lambda body: error(500, "Broken.")) as server, pytest.raises(CallFailed, match="Broken"):
        ask(spec(base_url=server.url, retries=2))
    assert len(server.requests) == 3


def test_every_request_gets_its_own_reply_when_a_fifth_of_calls_go_wrong():
    texts = [f"case {number}" for number in range(150)]
    with StandIn(flaky(prompt, 0.2)) as server:
        replies = ask_all(spec(base_url=server.url, timeout=1, concurrency=16), map(request, texts))
    assert [reply.text for reply in replies] == texts
    assert len(server.requests) > len(texts)


@pytest.mark.parametrize(
    "response",
    [
        b"",
        b"not HTTP\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\nzz\r\n",
    ],
)
def test_a_broken_response_fails_its_request_and_is_not_taken_for_an_absent_server(response):
    class Broken(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(response)

    with socketserver.TCPServer(("127.0.0.1", 0), Broken) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            with pytest.raises(CallFailed, match="the connection broke"):
                ask(spec(base_url=f"http://127.0.0.1:{server.server_address[1]}/v1", retries=3))
        finally:
            server.shutdown()


def test_a_proxy_named_in_the_environment_is_used(monkeypatch):
    with StandIn(lambda body: "direct") as server, StandIn(lambda body: "by proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        assert ask(spec(base_url=server.url)).text == "by proxy"


def test_an_unreachable_server_is_one_clear_error():
    with StandIn() as server:
        pass
    with pytest.raises(RunError, match=f"openai:house at {server.url} is not replying: could not connect"):
        ask(spec(base_url=server.url))


def test_a_redirect_is_not_followed():
    with StandIn() as other, pytest.raises(InputError, match="base_url"):
        reply_to(Raw("", 307, {"location": f"{other.url}/chat/completions"}))
    assert other.requests == []


@pytest.mark.parametrize("status", [400, 401, 403, 500])
def test_an_error_holds_neither_the_key_nor_control_characters(status, monkeypatch):
    monkeypatch.setenv("HOUSE_KEY", "dummy-secret")
    with (
        StandIn(lambda body: error(status, "\x1b[2JBad dummy-secret.")) as server,
        pytest.raises((InputError, RunError, CallFailed)) as raised,
    ):
        ask(spec(base_url=server.url, api_key_env="HOUSE_KEY", retries=0))
    shown = "".join(traceback.format_exception(raised.value.with_traceback(None)))
    assert "dummy-secret" not in shown
    assert "\x1b" not in shown
