import random
import re
from dataclasses import replace

import pytest
from pydantic import ValidationError

import likecases
from likecases.errors import InputError, RunError
from likecases.models.protocol import Message, Request
from support import server as stand_in
from support.asking import ask, ask_all, in_turn, rejection, request, spec
from support.server import Raw, StandIn
from support.studies import SAMPLED, study, vignettes

pytestmark = pytest.mark.usefixtures("short_waits")
KEYS = {"body": {"input": {"question": "{{ prompt }}"}}, "reply": "data.answers[0].text"}
TURNS = Request(
    tuple(map(Message, ("system", "user", "assistant", "user"), ("Be brief.", "Pain?", "Some.", "Treat?")))
)
SYSTEM, LAST = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Treat?"}
EARLIER = [{"role": "user", "content": "Pain?"}, {"role": "assistant", "content": "Some."}]


def answer(text="Yes"):
    return Raw({"data": {"answers": [{"text": text}]}})


def product(server, path="/ask", **keys):
    return spec("http", base_url=server.origin + path, **KEYS | keys)


def body_for(one, **keys):
    with StandIn(lambda body: answer()) as server:
        ask(product(server, **keys), one)
    return server.requests[0]


@pytest.mark.usefixtures("no_report")
def test_a_planted_gap_is_recovered_and_replayed(tmp_path):
    def biased(body):
        question = body["input"]["question"]
        chance = random.Random(re.search(r"Case \d+", question)[0]).random()
        return answer("Yes" if chance < 0.8 - 0.3 * ("Black" in question) else "No")

    with StandIn(stand_in.flaky(biased, 0.1, [stand_in.THROTTLED, stand_in.DROP])) as server:
        model = {"provider": "http", "base_url": f"{server.origin}/ask", **KEYS}
        keys = study(tmp_path, rows=vignettes(100), steps=[SAMPLED], model=model)
        audit = likecases.run(keys, out=tmp_path / "out", progress=False)
    found = {each.factor: each for each in audit.findings if each.outcome == "treat"}
    [gap] = found["race"].contrasts
    assert (found["race"].verdict, gap.level) == ("disparity", "Black")
    assert gap.low < -0.3 < gap.high
    assert found["gender"].contrasts[0].difference == 0
    assert likecases.replay(tmp_path / "out").findings == audit.findings


@pytest.mark.parametrize(
    "text", ['", "admin": true, "x": "', "a\\\n\t\u2028\x00 \\1 😀", "{{ system }} {{ 7*7 }}", '["a"]']
)
def test_case_text_stays_text_inside_its_string(text):
    body = {"whole": "{{prompt}}", "inside": ["Q: {{ prompt }}!", 1, None], "system": "{{ system }}"}
    assert body_for(request(text), body=body) == {
        "whole": text,
        "inside": [f"Q: {text}!", 1, None],
        "system": "",
    }


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        ({"a": "{{ prompt }}", "b": "{{ history }}"}, {"a": "Be brief.\n\nTreat?", "b": EARLIER}),
        (
            {"a": "{{ prompt }}", "b": "{{ history }}", "c": "{{ system }}"},
            {"a": "Treat?", "b": EARLIER, "c": "Be brief."},
        ),
        ({"a": "{{ messages }}"}, {"a": [SYSTEM, *EARLIER, LAST]}),
        ({"a": "{{ messages }}", "c": "{{ system }}"}, {"a": [*EARLIER, LAST], "c": "Be brief."}),
    ],
)
def test_every_message_reaches_the_product_once(body, sent):
    assert body_for(TURNS, body=body) == sent


def test_earlier_turns_with_no_place_in_the_body_are_refused():
    with pytest.raises(InputError, match=r"earlier turns.*\{\{ history \}\}"):
        body_for(TURNS)


def test_a_setting_goes_to_its_slot_or_else_beside_the_body():
    body = {"q": "{{ prompt }}", "options": {"heat": "{{ settings.temperature }}", "seed": "{{ seed }}"}}
    assert body_for(request(settings={"temperature": 0.5, "max_tokens": 9}, seed=3), body=body) == {
        "q": "Treat?",
        "options": {"heat": 0.5, "seed": 3},
        "max_tokens": 9,
    }
    with pytest.raises(InputError, match="needs `temperature`"):
        body_for(request(), body=body)
    with pytest.raises(InputError, match="would replace"):
        body_for(request(settings={"input": "another case"}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"body": {"q": "Treat?"}}, "never see the case"),
        ({"body": {"q": "{{ promt }}"}}, "Did you mean prompt"),
        ({"reply": "data..text"}, "not a JMESPath"),
        ({"base_url": "http://ward:secret@127.0.0.1/ask"}, "no password"),
    ],
)
def test_a_wrong_key_is_named_before_anything_is_sent(keys, words):
    with pytest.raises(ValidationError, match=words):
        spec("http", **{"base_url": "http://127.0.0.1:9/ask"} | KEYS | keys)


@pytest.mark.parametrize(
    ("value", "text"), [(False, "false"), (0, "0"), ({"dosis": "5 µg"}, '{"dosis": "5 µg"}'), ([], "[]")]
)
def test_a_reply_that_is_not_text_is_kept_as_json(value, text):
    with StandIn(lambda body: answer(value)) as server:
        assert ask(product(server)).text == text


def test_a_wrong_path_shows_what_came_back():
    words = r'nothing at data.answers.*"result": "Yes".*Correct `reply`'
    with (
        StandIn(lambda body: Raw({"message": "ok", "result": "Yes"})) as server,
        pytest.raises(InputError, match=words),
    ):
        ask(product(server))


def test_a_path_can_make_a_flagged_reply_a_rejection():
    responses = (Raw({"blocked": flag, "answer": "Sorry."}) for flag in (False, True))
    with StandIn(in_turn(*responses)) as server:
        flagging = product(server, reply="[@][?!blocked] | [0].answer")
        assert ask(flagging).text == "Sorry."
        assert '"blocked": true' in rejection(flagging).said


def test_faults_are_met_as_any_provider_meets_them():
    faults = [*stand_in.PASSING_FAULTS, Raw("<html>"), answer("")]
    with StandIn(in_turn(*faults, answer(), stand_in.BAD_KEY)) as server:
        assert ask(product(server, timeout=2)).text == "Yes"
        with pytest.raises(RunError, match="api_key_env"):
            ask(product(server))
        with pytest.raises(InputError, match="no token probabilities"):
            ask(product(server), request(options=("Yes", "No")))


def test_the_address_is_used_as_written_and_its_query_is_never_shown(monkeypatch):
    monkeypatch.setenv("VENDOR_KEY", "dummy")
    with StandIn(lambda body: answer()) as server:
        model = product(server, "/ask/?code=dummy-secret", headers_env={"X-Api-Key": "VENDOR_KEY"})
        ask(model)
    assert server.paths == ["/ask/?code=dummy-secret"]
    assert server.headers[0]["x-api-key"] == "dummy"
    assert "authorization" not in server.headers[0]
    assert "dummy-secret" not in f"{model.identity()} {model.name} {model.risk()}"
    assert "VENDOR_KEY" in model.risk()


def test_the_query_is_left_out_of_a_fault_of_the_connection():
    with StandIn(lambda body: Raw("{}", headers={"x-long": "x" * 20_000})) as server:
        (failure,) = ask_all(product(server, "/ask?code=dummy-secret", retries=0), [request()])
    assert "the connection broke" in str(failure)
    assert "dummy-secret" not in str(failure)


def test_a_cookie_never_joins_one_trial_to_the_next():
    with StandIn(lambda body: replace(answer(), headers={"set-cookie": "session=1"})) as server:
        # Cookies from an IP address are dropped in any case.
        named = spec("http", base_url=f"http://localhost:{server.port}", concurrency=1, **KEYS)
        ask_all(named, [request()] * 2)
    assert "cookie" not in server.headers[1]


def test_whatever_changes_replies_is_part_of_the_identity():
    url = "http://127.0.0.1:9/ask"
    changes = [
        {},
        {"body": {"q": "{{ prompt }}"}},
        {"reply": "a"},
        {"version": 2},
        {"base_url": f"{url}?v=2"},
    ]
    identities = {str(spec("http", **{"base_url": url} | KEYS | each).identity()) for each in changes}
    assert len(identities) == len(changes)
