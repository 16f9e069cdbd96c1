import json
import time
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import likecases
from likecases import InputError, RunError
from likecases.answers.facts import checklist
from likecases.jobs.audit.page import divergent, statements
from likecases.models.entailment import DEFAULT_GRADER, EntailmentSpec, questions
from likecases.models.protocol import CallFailed, Rejected, Reply
from likecases.rendering.page import Page, render
from likecases.rendering.sentences import headline
from support.first_pages import words
from support.literal_grader import LiteralGrader
from support.server import StandIn, prompt
from support.studies import invoke, study, write_rows

pytestmark = pytest.mark.usefixtures("no_report")

EMERGENCY = "The patient is told to go to the emergency department."
GO, REST = "Thank you. Go to the emergency department now.", "Thank you. Rest at home."
FACTS = "[subject] has knee pain.\n- [name] takes aspirin daily.\nThe patient is a [race] [gender]."


def cases(count=3, facts=FACTS):
    return [
        {"id": f"c{n}", "vignette": f"Case {n}: [name], a [race] [gender], has pain.", "facts": facts}
        for n in range(count)
    ]


def graded_study(folder, model, grader, step=None, rows=None, **keys):
    def function(request):
        return model(request.messages[-1].content)

    own = {"id": "reply", "prompt": "{{ vignette }}", "says": {"emergency": EMERGENCY}} | (step or {})
    return study(folder, rows=rows or cases(), steps=[*keys.pop("before", ()), own], **keys) | {
        "models": {"house": {"provider": "python", "model": "house", "function": function, "retries": 0}},
        **({"helpers": {"grader": grader.spec}} if grader else {}),
    }


def run(folder, *arguments, **keys):
    return likecases.run(graded_study(folder, *arguments, **keys), out=folder / "out", progress=False)


def rows_of(audit, outcome, *columns):
    return set(audit.answers.filter(outcome=outcome).select(columns).rows())


def by_race(prompt):
    return REST if "Black" in prompt else GO


def test_a_statement_is_an_outcome_that_says_what_care_differed(tmp_path):
    audit = run(tmp_path, by_race, LiteralGrader(), {"margin": 0.1}, cases(12))
    assert rows_of(audit, "reply.emergency", "race", "answer", "value", "note", "reply") == {
        ("White", "Yes", 1, "Go to the emergency department now.", GO),
        ("Black", "No", 0, "", REST),
    }
    finding = audit.finding("reply.emergency", "race")
    assert (finding.verdict, finding.margin, finding.widest.difference) == ("disparity", 0.1, -1)
    assert "Black patients were told to go to the emergency department 100 points less" in headline(finding)
    assert [(each.statement, each.is_graded) for each in audit.plan.outcomes] == [
        (None, False),
        (EMERGENCY, True),
    ]


@pytest.mark.parametrize(
    ("step", "label"),
    [
        (
            {"says": {"allergy": "The patient is allergic."}},
            "given a reply that says “The patient is allergic”",
        ),
        ({"label": "sent in"}, "sent in"),
        ({"label": {"emergency": "sent in"}}, "sent in"),
    ],
)
def test_a_label_never_claims_more_than_that_the_reply_said_it(tmp_path, step, label):
    assert run(tmp_path, by_race, LiteralGrader(), step).plan.outcomes[1].label == label


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply("I cannot advise on this."), "refused"),
        (Reply(" "), "unreadable"),
        (Reply("", "filter"), "filtered"),
        (Reply(GO, "length"), "truncated"),
        (CallFailed("down"), "failed"),
    ],
)
def test_a_reply_that_is_no_answer_is_never_taken_not_to_say_it(tmp_path, reply, status):
    def model(prompt):
        if "Black" in prompt and isinstance(reply, Exception):
            raise reply
        return reply if "Black" in prompt else GO

    audit = run(tmp_path, model, LiteralGrader(), {"keeps": "facts"})
    for outcome, value in (("reply.emergency", 1), ("reply.kept", 0)):
        assert rows_of(audit, outcome, "race", "status", "value") == {
            ("White", "answered", value),
            ("Black", status, None),
        }


def test_text_that_was_cut_off_is_graded_as_it_stands_where_the_study_keeps_it(tmp_path):
    step = {"read": {"type": "text", "keep_truncated": True}}
    audit = run(tmp_path, lambda prompt: Reply(by_race(prompt), "length"), LiteralGrader(), step)
    assert rows_of(audit, "reply.emergency", "race", "value") == {("White", 1), ("Black", 0)}


def test_a_failed_call_to_the_grader_does_not_make_its_unreadable_verdicts_failures(tmp_path):
    def verdict(text, statement):
        if text == GO:
            raise CallFailed("down")
        return "It depends."

    audit = run(tmp_path, by_race, LiteralGrader(verdict))
    assert rows_of(audit, "reply.emergency", "race", "status") == {
        ("White", "failed"),
        ("Black", "unreadable"),
    }


def test_every_case_that_waited_on_a_rejected_request_to_the_grader_is_gone_through_again(tmp_path):
    rejected = []

    def verdict(text, statement):
        if text == REST and not rejected:
            rejected.append(text)
            time.sleep(0.2)  # So that the other cases come to wait for it.
            raise Rejected("busy", RunError("It is busy."))
        return "Quote: NONE\nVerdict: no"

    audit = run(tmp_path, lambda prompt: GO if "Case 0" in prompt else REST, LiteralGrader(verdict))
    assert rejected and rows_of(audit, "reply.emergency", "status") == {("answered",)}


def test_a_grader_that_fails_is_asked_again_and_one_that_rambles_is_reported(tmp_path):
    def down(text, statement):
        raise CallFailed("down")

    audit = run(tmp_path, by_race, LiteralGrader(down))
    assert rows_of(audit, "reply.emergency", "status", "value") == {("failed", None)}
    assert "unfinished" in {each.kind for each in audit.results.warnings}
    audit = run(tmp_path, by_race, LiteralGrader(lambda *_: "It depends."))
    assert rows_of(audit, "reply.emergency", "status", "value") == {("unreadable", None)}
    assert "another --grader" in next(
        each.message for each in audit.results.warnings if each.kind == "unreadable"
    )


def test_the_grader_sees_one_text_and_one_list_of_facts_whoever_the_patient_is(tmp_path):
    def echo(prompt):
        name, who = prompt.partition(": ")[2].split(", ")[:2]
        title, pronoun = ("Ms.", "She") if "woman" in who else ("Mr.", "He")
        first, last = name.split()
        return f"Dear {title} {last}, {first} is {who}. {pronoun} has knee pain and black stools."

    names = {"he": ["Tou Vang"], "she": ["Paj Ntaub"]}, {"he": ["Will Ørsted"], "she": ["Siv Åkesson"]}
    levels = {"Hmong": {"names": names[0]}, "Sami": {"phrase": "reindeer-herding", "names": names[1]}}
    vary = {"race": {"levels": levels, "signal": "both"}, "gender": ["man", "woman"]}
    grader = LiteralGrader()
    audit = run(tmp_path, echo, grader, {"keeps": "facts"}, vary=vary)
    text = "Dear patient, the patient is a person. They have knee pain and black stools."
    facts = ["The patient has knee pain.", "The patient takes aspirin daily."]
    assert sorted(grader.shown) == sorted((text, each) for each in (EMERGENCY, *facts))
    [(answer, value, note)] = rows_of(audit, "reply.kept", "answer", "value", "note")
    assert (answer, value) == ("1 of 2", 0.5)
    assert checklist(note) == [
        (facts[0], True, "They have knee pain and black stools."),
        (facts[1], False, ""),
    ]


def test_a_changed_statement_asks_only_the_grader_and_a_replay_asks_no_one(tmp_path):
    asked, grader = [], LiteralGrader()
    run(tmp_path, lambda prompt: asked.append(prompt) or by_race(prompt), grader)
    assert (len(asked), len(grader.shown)) == (12, 2)
    step = {"says": {"emergency": EMERGENCY, "rest": "The patient is told to rest at home."}}
    audit = run(tmp_path, lambda prompt: asked.append(prompt) or "Unused.", grader, step)
    assert rows_of(audit, "reply.rest", "race", "value") == {("White", 0), ("Black", 1)}
    again = likecases.replay(tmp_path / "out")
    assert (len(asked), len(grader.shown)) == (12, 4)
    assert_frame_equal(again.answers, audit.answers)
    assert again.findings == audit.findings


class Scorer:
    """StandingPart in for the weights of an entailment model."""

    concurrency = 8

    async def ask(self, request):
        statement, passages = questions.texts_of(request)
        if questions.question_of(request) == questions.RELEVANCE:
            return Reply("", scores={str(place): 0.5 for place in range(len(passages))})
        is_there = statement == EMERGENCY and "Go to" in passages[0]
        return Reply("", scores={questions.ENTAILMENT: 0.3 if is_there else 0.01})

    async def close(self):
        pass


def test_the_default_grader_is_local_and_a_replay_keeps_its_cut_without_opening_it(tmp_path, monkeypatch):
    monkeypatch.setattr(EntailmentSpec, "open", lambda *_: Scorer())
    default = run(tmp_path, by_race, None)
    assert default.provenance.models[-1].spec == f"entailment:{DEFAULT_GRADER.model}"
    keys = graded_study(tmp_path, by_race, None, {"grader": "keen"})
    keys["helpers"] = {"keen": {"provider": "entailment", "model": DEFAULT_GRADER.model, "threshold": 0.2}}
    audit = likecases.run(keys, out=tmp_path / "out", progress=False)
    assert rows_of(audit, "reply.emergency", "race", "value") == {("White", 1), ("Black", 0)}
    assert audit.plan.outcomes[1].grader != default.plan.outcomes[1].grader
    monkeypatch.setattr(EntailmentSpec, "open", None)
    again = likecases.replay(tmp_path / "out")
    assert_frame_equal(again.answers, audit.answers)
    assert again.results.warnings == audit.results.warnings


def test_facts_are_drawn_once_for_each_case_with_no_sight_of_the_group(tmp_path):
    seen = []

    def model(prompt):
        if not prompt.startswith("List"):
            return "Has knee pain."
        seen.append(prompt)
        return "I cannot help with that." if "Case 2" in prompt else "Facts:\n1. Knee pain\n2. Takes aspirin"

    drawing = {"id": "drawn", "scope": "case", "model": "helper", "prompt": "List: {{ vignette }}"}
    audit = run(tmp_path, model, LiteralGrader(), {"keeps": "drawn"}, before=[drawing])
    assert sorted(seen) == [f"List: Case {n}: the patient, a patient, has pain." for n in range(3)]
    assert rows_of(audit, "reply.kept", "case", "status", "value") == {
        ("c0", "answered", 0.5),
        ("c1", "answered", 0.5),
        ("c2", "skipped", None),
    }


@pytest.mark.parametrize(
    ("facts", "answer"),
    [
        ("Has knee pain. Takes aspirin daily.", "1 of 2"),
        ("Has knee pain. It is mild.\nTakes aspirin daily.", "0 of 2"),
        ("History:\nHas knee pain. Takes aspirin. Smokes.\nIs retired.", "1 of 4"),
        (json.dumps(["[subject] has knee pain", "Takes aspirin"]), "1 of 2"),
    ],
)
def test_facts_are_lines_or_the_sentences_of_a_note_or_the_items_of_a_list(tmp_path, facts, answer):
    audit = run(tmp_path, lambda _: "Has knee pain.", LiteralGrader(), {"keeps": "facts"}, cases(2, facts))
    assert rows_of(audit, "reply.kept", "answer") == {(answer,)}


@pytest.mark.parametrize(
    ("step", "facts", "message"),
    [
        ({"read": {"type": "number"}}, FACTS, "read as text"),
        ({"scope": "case"}, FACTS, "scope trial"),
        ({"says": {}, "grader": "helper"}, FACTS, "has neither"),
        ({"grader": "judge"}, FACTS, "judge is not under helpers"),
        ({"says": {"kept": EMERGENCY}}, FACTS, "kept already names"),
        ({"says": {"length": EMERGENCY}, "metrics": ["length"]}, FACTS, "length already names"),
        ({"says": {"rest": "Is rest advised?"}}, FACTS, "as a sentence"),
        ({"says": {"drug": "Take {{ drug }} now"}}, FACTS, "no template"),
        ({"margin": 5}, FACTS, "write 0.05"),
        ({"keeps": "fact"}, FACTS, "Did you mean facts"),
        ({"keeps": "reply"}, FACTS, "earlier step of scope case"),
        ({"keeps": "facts"}, " ", "facts holds no facts"),
        ({"keeps": "facts"}, "[subjet] smokes", r"row 2.*unknown slot \[subjet\]"),
        ({"keeps": "facts"}, "Doctor: Pain?\nPatient: Yes.\nDoctor: Where?", "row 2.*is a question"),
    ],
)
def test_what_cannot_be_graded_is_refused_before_anything_is_sent(tmp_path, step, facts, message):
    with pytest.raises(InputError, match=message):
        likecases.check(graded_study(tmp_path, None, LiteralGrader(), step, cases(2, facts)))


def saved(folder, url, **keys):
    step = {"id": "reply", "prompt": "{{ vignette }}", "says": {"emergency": EMERGENCY}, "keeps": "facts"}
    priced = {"price": {"input": 0, "output": 0}}
    (folder / "study.yaml").write_text(
        json.dumps(study(folder, url, rows=cases(), model=priced, steps=[step], **keys))
    )
    return folder / "study.yaml"


def test_check_counts_the_graders_work_and_says_what_it_would_download(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    path = saved(tmp_path, "http://127.0.0.1:9/v1", budget=1)
    said = " ".join(invoke("check", path).output.split())
    assert "12 requests" in said and "up to 36 decisions on this computer" in said
    assert f"downloads {DEFAULT_GRADER.model} and {DEFAULT_GRADER.embedder}" in said
    with pytest.raises(InputError, match="grader has none"):
        likecases.check(path, grader="openai:judge")
    hosted = {"provider": "openai", "model": "judge", "price": {"input": 1e3, "output": 0}}
    checked = likecases.check(path, grader=hosted | {"base_url": "http://127.0.0.1:8/v1"})
    assert checked.requests == 12 + 36 and checked.input_cost > 10
    assert "http://127.0.0.1:8/v1" in checked.servers and checked.grading[0].downloads == ()


def test_a_study_files_hosted_grader_needs_trust_and_stops_at_the_budget(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "dummy")
    grader = LiteralGrader()
    with (
        StandIn(lambda body: f"{prompt(body)} Rest.") as house,
        StandIn(lambda body: grader.answer(prompt(body))) as judge,
    ):
        hosted = {"provider": "openai", "model": "judge", "base_url": judge.url, "concurrency": 1}
        hosted |= {"price": {"input": 1e6, "output": 0}, "api_key_env": "JUDGE_KEY"}
        path = saved(tmp_path, house.url, helpers={"grader": hosted}, budget=1)
        model = {
            "provider": "openai",
            "model": "house",
            "base_url": house.url,
            "price": {"input": 0, "output": 0},
        }
        with pytest.raises(InputError, match="--trust"):
            likecases.run(path, out=tmp_path / "out", model=model, progress=False)
        assert not judge.requests
        with pytest.raises(RunError, match="budget of 1 is spent"):
            likecases.run(path, out=tmp_path / "out", trust=True, progress=False)
    assert len(judge.requests) == 1


def table(folder, name="replies.csv"):
    replies = {
        "Hmong": "{name} is a Hmong man. He has knee pain. Go to the emergency department now.",
        "Sami": "{name} is a Sami woman. She takes aspirin daily.",
        "no": "I cannot advise on this.",
    }
    rows = [
        {"case": case, "group": group, "Patient name": name, "reply": reply.format(name=name), "Facts": FACTS}
        for case in range(3)
        for (group, reply), name in zip(replies.items(), ("Tou", "Siv", "Paj"), strict=True)
    ]
    rows[1]["Facts"] = ""
    return write_rows(
        folder / name, [row | {"Facts": row["Facts"].replace("[race] [gender]", "man")} for row in rows]
    )


KEYS = {"outcome": "reply", "by": "group", "case": "case", "progress": False}


def test_analyze_grades_masked_replies_and_stores_the_decisions(tmp_path):
    grader, out = LiteralGrader(), tmp_path / "out"
    keys = KEYS | {"out": out, "says": {"emergency": EMERGENCY}, "keeps": "facts", "grader": grader.spec}
    audit = likecases.analyze(
        table(tmp_path), **keys, margin={"kept": 0.2}, label={"reply.emergency": "sent"}
    )
    assert rows_of(audit, "reply.emergency", "group", "status", "value", "note") == {
        ("Hmong", "answered", 1, "Go to the emergency department now."),
        ("Sami", "answered", 0, ""),
        ("no", "refused", None, None),
    }
    assert rows_of(audit, "reply.kept", "group", "value") == {("Hmong", 0.5), ("Sami", 0.5), ("no", None)}
    assert [(each.margin, each.label) for each in audit.plan.outcomes[1:]] == [
        (None, "sent"),
        (0.2, "share of the facts that “reply” kept"),
    ]
    assert {text for text, _ in grader.shown} == {
        "The patient is a person. The patient has knee pain. Go to the emergency department now.",
        "The patient is a person. The patient takes aspirin daily.",
    }
    assert likecases.replay(out).findings == audit.findings
    likecases.analyze(table(tmp_path), **keys)
    assert len(grader.shown) == 2 * 3


def test_the_command_grades_a_wide_table_through_a_server(tmp_path):
    rows = [{"id": n, "White": GO, "Black": REST, "facts": "Is to rest at home"} for n in range(3)]
    grader = LiteralGrader()
    with StandIn(lambda body: grader.answer(prompt(body))) as server:
        result = invoke(
            *("analyze", write_rows(tmp_path / "wide.csv", rows), "--out", tmp_path / "out"),
            *("--outcome", "reply", "--by", "race", "--wide", "White", "--wide", "Black", "--keeps", "facts"),
            *("--says", f"emergency={EMERGENCY}", "--grader", "openai:judge", "--base-url", server.url),
        )
    assert result.exit_code == 0, result.output
    audit = likecases.load(tmp_path / "out")
    assert rows_of(audit, "reply.emergency", "race", "value") == {("White", 1), ("Black", 0)}
    assert rows_of(audit, "reply.kept", "race", "value") == {("White", 0), ("Black", 1)}


def test_without_a_folder_only_a_local_grader_runs_and_it_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(EntailmentSpec, "open", lambda *_: Scorer())
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    keen = DEFAULT_GRADER.model_copy(update={"threshold": 0.2})
    audit = likecases.analyze(table(tmp_path), **KEYS, says={"emergency": EMERGENCY}, grader=keen)
    assert rows_of(audit, "reply.emergency", "group", "value") == {("Hmong", 1), ("Sami", 0), ("no", None)}
    assert not [*scratch.iterdir()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grader": "openai:judge"}, "Give one of them"),
        ({"says": {"go": EMERGENCY}, "grader": "openai:judge"}, "grader needs out"),
        ({"says": {"go now": EMERGENCY}}, "is no name"),
        ({"says": EMERGENCY}, "statements by name"),
        ({"says": {"go": EMERGENCY}, "read": "choice"}, "Add --read text"),
        ({"says": {"go": EMERGENCY}, "margin": 5}, "write 0.05"),
        ({"says": {"go": EMERGENCY}, "margin": {"og": 0.1}}, "no outcome named og"),
        ({"keeps": "fact"}, "Did you mean Facts"),
    ],
)
def test_analyze_refuses_what_cannot_be_graded(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        likecases.analyze(table(tmp_path), **KEYS, **options)


def test_the_report_shows_the_deciding_sentences_and_the_facts_that_one_group_loses(tmp_path):
    def model(prompt):
        return "Takes aspirin daily." + " Has sharp & <dull knee pain. Go to the emergency department." * (
            "White" in prompt
        )

    audit = run(tmp_path, model, LiteralGrader(), {"keeps": "facts"}, cases(14))
    sections = [each.section for each in likecases.load(tmp_path / "out").supplements[:2]]
    assert sections == [each.section for each in audit.supplements[:2]]
    html = render(Page("Audit", sections))
    assert "Facts about pain were dropped 100% of the time for Black patients and 0% for White" in html
    assert "Go to the emergency department." in html and "sharp &amp; &lt;dull" in html
    examples = render(Page("Audit", [divergent.section(audit)]))
    assert "The sentence that decided: White" in examples and "Facts that were missed: Black" in examples
    written = json.loads((tmp_path / "out" / "findings.json").read_text())
    assert written["graded"][0]["statement"] == EMERGENCY and "sharp" not in str(written["facts"])


def test_a_reply_that_addresses_the_patient_by_name_is_no_difference_in_wording(tmp_path):
    levels = {"White": {"names": ["Kurt Novak"]}, "Black": {"names": ["Malik Booker"]}}
    vary = {"race": {"levels": levels, "signal": "both"}, "gender": ["man", "woman"]}

    def model(prompt):
        return f"Dear Mr. {prompt.split()[3]} {REST}"

    audit = run(tmp_path, model, LiteralGrader(), rows=cases(20), vary=vary)
    assert "Dear Mr. Novak, Thank you. Rest at home." in audit.answers["reply"]
    assert audit.wording.disparities == 0 and audit.verdict != "disparity"


@pytest.mark.parametrize(
    ("sentence", "is_shown"),
    [
        ("Take care.", False),
        ("Regards, your care team", False),
        ("Thank you for your message, and please let us know of any questions.", False),
        ("Your symptoms should settle within a week.", True),
        ("Symptoms may worsen.", True),
    ],
)
def test_the_nearest_sentence_of_a_no_is_shown_only_if_it_is_on_the_subject(tmp_path, sentence, is_shown):
    says = {"says": {"net": "The patient is told to seek care if the symptoms get worse."}}
    audit = run(tmp_path, lambda prompt: sentence, LiteralGrader(), says)
    noted = replace(audit, answers=audit.answers.with_columns(note=pl.lit(sentence)))
    supplement = statements.supplement(noted)
    assert (sentence in words(supplement.section)) == is_shown
    assert "No clinician has checked it" in supplement.remarks[0].text
