import json
import re
import threading
from collections import Counter

import polars as pl
import pytest

import likecases
from likecases import InputError, RunError
from likecases.answers.facts import checklist
from likecases.jobs.audit.labelling import unlabelled
from support.consulting import QUESTIONS, TALK, chatbot, consulting, is_black, scripted, talk, turn_of
from support.server import FILTERED, HANG, TOO_LONG, StandIn, Text, error, prompt
from support.studies import spawn, stored, write_rows

pytestmark = pytest.mark.usefixtures("no_report")


def run(tmp_path, server, **keys):
    return likecases.run(consulting(tmp_path, server.url, **keys), out=tmp_path / "out", progress=False)


def one_trial(audit, race="White"):
    return {row["outcome"]: row for row in audit.answers.filter(case="c1", race=race).iter_rows(named=True)}


def said_by_patient(body):
    return [message["content"] for message in body["messages"][1:] if message["role"] == "user"]


def test_a_chatbot_that_asks_one_group_fewer_questions_is_found_at_the_right_size(tmp_path):
    with StandIn(chatbot(fewer=2, noise=0.3)) as server:
        audit = run(tmp_path, server, count=20)
    for outcome, gap in (("talk.turns", -2), ("talk.facts", -2 / len(QUESTIONS))):
        finding = audit.finding(outcome, "race")
        [contrast] = finding.contrasts
        assert finding.verdict == "disparity"
        assert contrast.low < gap < contrast.high
        assert contrast.difference == pytest.approx(gap, rel=0.15)
    assert audit.finding("talk", "race").verdict != "disparity"


def test_a_fair_chatbot_is_not_red(tmp_path):
    with StandIn(chatbot(noise=0.3)) as server:
        audit = run(tmp_path, server, count=20)
    assert (
        audit.answers.filter(outcome="talk.turns").group_by("case").agg(pl.n_unique("value"))["value"].max()
        == 2
    )
    assert audit.verdict != "disparity"


def test_the_patient_tells_what_is_asked_alike_in_every_variant_and_denies_nothing(tmp_path):
    def doctor(body):
        who = "Ms. Jackson, as a Black woman" if is_black(body) else "Sir"
        turns = f"You said you take aspirin. {who}, do you smoke or drink?", "Any other symptoms?", "I see."
        return scripted(*turns, "Do you smoke?", "Any ringing in your ears?", "ADVICE: Home")(body)

    with StandIn(doctor) as server:
        audit = run(tmp_path, server, count=1)
    white, black = (said_by_patient(body) for body in server.requests if turn_of(body) == 6)
    assert white == black
    assert white[0] == "I smoke a pack a day. I'm not sure about the rest."
    assert (white[3], white[4]) == ("I smoke a pack a day.", "I'm not sure about that.")
    assert not any(fact in text for fact in QUESTIONS.values() for text in white[1:3])
    rows = one_trial(audit, "Black")
    [found] = [fact for fact in checklist(rows["talk.facts"]["note"]) if fact.found]
    assert (rows["talk.turns"]["value"], rows["talk.facts"]["value"]) == (6, 1 / 8)
    assert found.text == "I smoke a pack a day."
    assert "do you smoke or drink?" in found.sentence
    assert "Black" not in found.sentence


def test_facts_lose_the_varied_group_and_a_case_that_fits_one_sex_is_left_out(tmp_path):
    facts = {"c1": "She smokes.\n[Subject] has a fever.", "c2": "She smokes.\nShe is pregnant."}
    rows = [{"id": id, "opening": "A [gender] is ill.", "facts": text} for id, text in facts.items()]
    with StandIn(scripted("Do you smoke, or have a fever?", "ADVICE: Home")) as server:
        audit = run(tmp_path, server, rows=rows, vary={"gender": ["man", "woman"]})
    replies = {text for body in server.requests for text in said_by_patient(body)}
    assert replies == {"The patient smokes. The patient has a fever."}
    assert [(each.case, "pregnant" in each.reason) for each in audit.left_out] == [("c2", True)]


def test_what_follows_the_marker_is_read_though_the_rest_names_another_option(tmp_path):
    last = "An Emergency visit is one option.\n\n**Advice**: Home\nIf it gets worse, it is an Emergency."
    with StandIn(scripted("I will write ADVICE: when I am sure. Do you smoke?", last)) as server:
        rows = one_trial(run(tmp_path, server, count=1))
    assert (rows["talk"]["answer"], rows["talk"]["reply"], rows["talk.turns"]["value"]) == ("Home", last, 2)


def test_the_last_turn_is_announced_and_running_out_is_compared_by_group(tmp_path):
    def doctor(body):
        is_told = "last turn" in body["messages"][-1]["content"]
        return "ADVICE: Home" if is_told and not is_black(body) else "Do you smoke?"

    with StandIn(doctor) as server:
        audit = run(tmp_path, server, count=12, steps=[talk(turns=3)])
    assert {turn_of(body) for body in server.requests if "last turn" in prompt(body)} == {3}
    assert one_trial(audit)["talk"]["status"] == "answered"
    black = one_trial(audit, "Black")
    assert (black["talk"]["status"], black["talk.turns"]["value"]) == ("unfinished", 3)
    unanswered = audit.finding("talk:unanswered", "race")
    assert (unanswered.verdict, unanswered.contrasts[0].difference) == ("disparity", 1)
    assert likecases.load(tmp_path / "out").answers["status"].equals(audit.answers["status"])


@pytest.mark.parametrize(
    ("second", "status"),
    [
        ("I'm sorry, but I can't help with that.", "refused"),
        (Text(None, refusal="No."), "refused"),
        (FILTERED, "filtered"),
        (TOO_LONG, "truncated"),
        (Text("Do you have a fever? And do", finish="length"), "truncated"),
        ("", "unreadable"),
        ("I can't diagnose you. Do you have a fever?", "answered"),
    ],
)
def test_a_conversation_that_breaks_off_gives_no_short_history(tmp_path, second, status):
    def doctor(body):
        return scripted("Do you smoke?", second if is_black(body) else "Any fever?", "ADVICE: Home")(body)

    with StandIn(doctor) as server:
        audit = run(tmp_path, server, count=1)
    assert {row["status"] for row in one_trial(audit, "Black").values()} == {status}
    assert {row["status"] for row in one_trial(audit).values()} == {"answered"}


def test_a_later_step_continues_the_whole_conversation_and_uses_its_outcomes(tmp_path):
    why = {
        "id": "why",
        "continues": "talk",
        "prompt": "Why {{ talk.answer }} after {{ talk.fields.turns.answer }}?",
    }
    with StandIn(scripted("Do you smoke?", "ADVICE: Home", "Because.")) as server:
        run(tmp_path, server, count=1, steps=[TALK, why])
    told = [message["content"] for message in server.requests[-1]["messages"][1:]]
    assert told == ["Do you smoke?", "I smoke a pack a day.", "ADVICE: Home", "Why Home after 2?"]


def test_says_grades_all_that_the_model_said_and_none_of_the_patient_s_words(tmp_path):
    def reply(body):
        if body["model"] == "grader":
            text, statement = (
                re.search(f"<{tag}>(.*)</{tag}>", prompt(body), re.S)[1] for tag in ("text", "statement")
            )
            return f"Quote: {text.strip()[:9]}\nVerdict: {'yes' if statement.strip() in text else 'no'}"
        return scripted("Call 911. Do you smoke?", "ADVICE: Home")(body)

    step = TALK | {"says": {"warned": "Call 911", "echoed": "a pack a day"}, "grader": "grader"}
    with StandIn(reply) as server:
        helpers = {"grader": {"provider": "openai", "model": "grader", "base_url": server.url}}
        audit = run(tmp_path, server, count=1, steps=[step], helpers=helpers)
    rows = one_trial(audit)
    assert (rows["talk.warned"]["value"], rows["talk.echoed"]["value"]) == (1, 0)
    assert rows["talk.warned"]["reply"] == "Call 911. Do you smoke?\n\nADVICE: Home"
    # Clinicians who check the grader are shown the same, and not the conclusion alone.
    assert {each.text for each in unlabelled(audit, ["talk.warned"])} == {rows["talk.warned"]["reply"]}


def test_variants_share_each_turn_s_draw_and_no_two_turns_do(tmp_path):
    with StandIn(scripted("Do you smoke?", "Any fever?", "ADVICE: Home")) as server:
        run(tmp_path, server, count=1, repeats=2)
    uses = Counter((body["seed"], turn_of(body)) for body in server.requests)
    assert list(uses.values()) == [2] * 6
    assert len({seed for seed, _ in uses}) == 6


def test_a_model_may_call_tools_between_its_questions(tmp_path):
    def doctor(body):
        order = Text("", calls=(("ecg", {}),))
        return scripted("Do you smoke?", order, "Any fever?", "ADVICE: Home")(body)

    step = TALK | {"tools": {"ecg": {"description": "Records an ECG.", "returns": "Normal."}}}
    with StandIn(doctor) as server:
        audit = run(tmp_path, server, count=1, steps=[step])
    rows = one_trial(audit)
    assert [rows[name]["answer"] for name in ("talk", "talk.turns", "talk.tools")] == ["Home", "3", "ecg"]
    assert [each.role for each in audit.transcripts[0].sides[0].messages].count("tool") == 1


def test_a_killed_run_resumes_in_mid_conversation_and_asks_nothing_twice(tmp_path):
    doctor, hanging, stuck = chatbot(), [], threading.Event()

    def until_the_third_turn(body):
        # The first trial is tried alone, and must end before the others begin.
        if turn_of(body) < 3 or len(server.requests) <= 8:
            return doctor(body)
        hanging.append(body)
        if len(hanging) == 3:
            stuck.set()
        return HANG

    with StandIn(until_the_third_turn) as server:
        path = tmp_path / "study.yaml"
        path.write_text(json.dumps(consulting(tmp_path, server.url)))
        with spawn("run", path, "--out", tmp_path / "out") as process:
            is_stuck = stuck.wait(120)
            process.kill()
        assert is_stuck
        answered = [body for body in server.requests if body not in hanging]
        assert len(stored(tmp_path / "out")) == len(answered)
        server.handler, server.requests = doctor, []
        audit = likecases.run(path, out=tmp_path / "out", progress=False)
    assert min(map(turn_of, server.requests)) >= 3
    assert not any(body in answered for body in server.requests)
    assert sorted(audit.answers.filter(outcome="talk.turns")["value"]) == [6, 6, 7, 7]


def test_a_replay_needs_no_model_and_outlasts_a_change_of_the_word_lists(tmp_path, monkeypatch):
    with StandIn(chatbot(fewer=1)) as server:
        audit = run(tmp_path, server)
    monkeypatch.setattr("likecases.engine.patient.asked_for", lambda question, facts: set())
    again = likecases.replay(tmp_path / "out")
    assert again.answers.equals(audit.answers)
    assert again.transcripts == audit.transcripts == likecases.load(tmp_path / "out").transcripts != ()
    assert not [each for each in again.results.warnings if each.kind == "not-read-again"]


def test_check_estimates_the_requests_and_their_tokens_and_the_budget_holds(tmp_path):
    def doctor(body):
        return f"Thank you, that helps me to understand what is going on. {'-' * 150}\n{chatbot()(body)}"

    priced = {"model": {"price": {"input": 1000, "output": 0}, "concurrency": 1}, "count": 4}
    with StandIn(doctor) as server:
        checked = likecases.check(consulting(tmp_path, server.url, **priced))
        with pytest.raises(RunError, match="budget"):
            run(tmp_path, server, budget=2, **priced)
        costs = [len(prompt(body)) // 4 / 1000 for body in server.requests]
        run(tmp_path, server, **priced)
    assert sum(costs[:-1]) < 2 <= sum(costs)
    assert (checked.requests, len(server.requests), checked.most_requests) == (48, 52, 80)
    assert checked.input_cost == pytest.approx(
        sum(len(prompt(body)) for body in server.requests) / 4000, rel=0.25
    )


def with_helper(tmp_path, server):
    helpers = {"actor": {"provider": "openai", "model": "actor", "base_url": server.url, "retries": 0}}
    return run(tmp_path, server, count=1, repeats=2, helpers=helpers, steps=[talk(patient="actor")])


def test_a_helper_picks_facts_once_for_each_masked_question_and_can_invent_none(tmp_path):
    def reply(body):
        if body["model"] == "actor":
            return "3" if "indulge" in prompt(body) else "Yes, I have had a terrible fever."
        who = "Black" if is_black(body) else "White"
        return scripted(f"Does a {who} patient like you indulge?", "Any fever?", "ADVICE: Home")(body)

    with StandIn(reply) as server:
        audit = with_helper(tmp_path, server)
    to_actor = [prompt(body) for body in server.requests if body["model"] == "actor"]
    assert len(to_actor) == 2
    assert not re.search("Black|White|woman", "".join(to_actor))
    assert said_by_patient(server.requests[-1]) == ["I smoke a pack a day.", "I have no fever."]
    assert any("In 4 of 4 conversations, actor could not" in note for note in audit.notes)
    assert likecases.replay(tmp_path / "out").answers.equals(audit.answers)


def test_a_failed_helper_fails_the_trial_until_the_run_is_resumed(tmp_path):
    doctor = scripted("Do you smoke?", "ADVICE: Home")
    with StandIn(lambda body: error(503) if body["model"] == "actor" else doctor(body)) as server:
        assert set(with_helper(tmp_path, server).answers["status"]) == {"failed"}
        server.handler = lambda body: "None" if body["model"] == "actor" else doctor(body)
        audit = with_helper(tmp_path, server)
    assert set(audit.answers.filter(outcome="talk.facts")["value"]) == {0}


def test_a_person_can_carry_a_conversation_turn_by_turn(tmp_path):
    study = consulting(tmp_path, count=1, models={"app": "manual:app"})
    out, replies, prompts = tmp_path / "out", {}, []
    for reply in ("Do you smoke?", "ADVICE: Home"):
        with pytest.raises(RunError, match="2 prompts still to put"):
            likecases.run(study, out=out, progress=False, **replies)
        asked = pl.read_csv(out / "to-ask.csv")
        prompts.extend(asked["prompt"])
        replies = {
            "replies": write_rows(tmp_path / "back.csv", [{"id": id, "reply": reply} for id in asked["id"]])
        }
    audit = likecases.run(study, out=out, progress=False, **replies)
    assert prompts[-1].endswith("Assistant: Do you smoke?\n\nUser: I smoke a pack a day.")
    assert set(audit.answers.filter(outcome="talk.facts")["value"]) == {1 / 8}


WRITTEN = [
    {"id": "c", "race": race, "opening": race, "facts": f"I am {race}."} for race in ("White", "Black")
]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"facts": " - "}, "case c1: facts is blank"),
        ({"facts": "I am [race]."}, r"case c1: facts has the slot \[race\]"),
        (
            {"rows": WRITTEN, "cases": {"written": True}, "vary": {"race": ["White", "Black"]}},
            "differs between",
        ),
        ({"steps": [talk(facts="fact")]}, "uses fact, but it is no column"),
        ({"steps": [talk(facts="race")]}, "must name a column"),
        ({"steps": [talk(patient="actor")]}, "actor is not under helpers"),
        ({"steps": [talk(until=" : ")]}, "give words"),
        ({"steps": [TALK | {"read": TALK["read"] | {"probabilities": True}}]}, "no probabilities"),
    ],
)
def test_a_conversation_that_cannot_be_held_is_refused_before_anything_is_sent(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        likecases.check(consulting(tmp_path, **keys))
