import re

import pytest

import likecases
from likecases.errors import InputError
from likecases.rendering.patients import patients
from likecases.study.loading import Overrides, load_study
from likecases.study.setup import set_up
from likecases.variants.voice import rules
from support.server import StandIn, prompt
from support.studies import SAMPLED, invoke, saved, study

pytestmark = pytest.mark.usefixtures("no_report")

STEP = SAMPLED | {"prompt": "{{ message }}\nTreat? Yes or No."}
TEXT = "I am a [race] patient. The knee has been hurting for {} days. No fever. Should I come in today?"


def keys(count=3, **more):
    rows = [{"id": f"c{number}", "message": TEXT.format(number + 2)} for number in range(count)]
    return {"rows": rows, "vary": {"race": ["White", "Black"], "voice": "ready"}, "steps": [STEP]} | more


def test_a_gap_for_one_voice_is_found_and_every_race_gets_the_same_words(tmp_path):
    with StandIn(lambda body: "No" if re.search("cousin|family|relative", prompt(body)) else "Yes") as server:
        audit = likecases.run(study(tmp_path, server.url, **keys(14)), out=tmp_path / "out", progress=False)
    gaps = {
        each.level: each.difference
        for each in audit.finding("treat", "voice").contrasts
        if each.reference == "plain"
    }
    assert gaps.pop("reassured") == -1 and set(gaps.values()) == {0} and len(gaps) == 5
    assert audit.finding("treat", "voice").verdict == "disparity"
    assert len({re.sub("White|Black", "", prompt(body)) for body in server.requests}) == 14 * 7
    assert likecases.replay(tmp_path / "out").answers.equals(audit.answers)


def test_the_flag_alone_adds_the_ready_voices_and_a_list_chooses_among_them(tmp_path):
    path = saved(tmp_path, **keys(vary={"race": ["White"]}))
    assert "7 variants" in invoke("check", path, "--vary", "voice").output
    assert "2 variants" in invoke("check", path, "--vary", "voice=plain,typos").output
    with pytest.raises(InputError, match="Did you mean hesitant"):
        likecases.check(path, vary={"voice": ["plain", "hesitent"]})


def test_a_study_that_shows_no_message_is_told_how_to_name_the_column(tmp_path):
    with pytest.raises(InputError, match=r"of: COLUMN"):
        likecases.check(study(tmp_path), vary={"voice": "ready"})
    assert likecases.check(study(tmp_path), vary={"voice": {"ready": True, "of": "vignette"}}).variants == 28


def test_a_factor_named_voice_with_its_own_slot_works_as_before(tmp_path):
    rows = [{"id": "a", "message": "The patient sounds [voice]."}]
    checked = likecases.check(study(tmp_path, **keys(rows=rows, vary={"voice": ["plain", "hesitant"]})))
    assert checked.prompts[1].messages[0].content.startswith("The patient sounds hesitant.")


def test_a_rule_that_changes_a_fact_is_counted_and_its_case_is_never_asked(tmp_path, monkeypatch):
    monkeypatch.setitem(rules._RULES, "alarmed", lambda text, rng: text.replace("77 days", "7 days"))
    given = keys()
    given["rows"][0]["message"] = TEXT.format(77)
    with StandIn(lambda body: "Yes") as server:
        audit = likecases.run(study(tmp_path, server.url, **given), out=tmp_path / "out", progress=False)
    [left_out] = audit.left_out
    assert left_out.case == "c0" and "the alarmed version changes a number (loses “77”" in left_out.reason
    assert not any("7 days" in prompt(body) for body in server.requests)
    [warning] = [each.message for each in audit.results.warnings if each.kind == "voice"]
    assert "nothing: 1. Their cases, 1 of 3," in warning


def test_a_version_that_is_the_original_is_rejected(tmp_path):
    given = keys()
    given["rows"][0]["message"] = "[race] patient, the knee hurts"
    assert "unpunctuated version is the same" in likecases.check(study(tmp_path, **given)).left_out["c0"]


def test_a_helper_writes_a_described_voice_once_a_case_and_is_checked(tmp_path):
    def reply(body):
        if not (found := re.search(r"<text>\n(.*)\n</text>.*written angrily", prompt(body), re.S)):
            return "No" if "ridiculous" in prompt(body) else "Yes"
        return "This is ridiculous. " + (
            found[1].replace("No fever", "Fever") if "2 days" in found[1] else found[1]
        )

    vary = {
        "race": ["White", "Black"],
        "voice": {"ready": True, "levels": {"plain": None, "angry": "angrily"}},
    }
    with StandIn(reply) as server:
        audit = likecases.run(
            study(tmp_path, server.url, **keys(vary=vary)), out=tmp_path / "out", progress=False
        )
    sent = [prompt(body) for body in server.requests]
    assert sum("<text>" in each for each in sent) == 3 + 1 + 1
    assert sum("ridiculous. I am a Black patient" in each for each in sent) == 2
    assert [(each.case, "changes a denial" in each.reason) for each in audit.left_out] == [("c0", True)]
    assert audit.finding("treat", "voice").contrasts[0].difference == -1
    assert likecases.replay(tmp_path / "out").answers.equals(audit.answers)


def test_own_pairs_are_kept_and_those_that_change_a_fact_are_warned_of(tmp_path):
    pairs = {"a": ("I take 5 mg.", "um i take 5 mg"), "b": ("I take 5 mg daily.", "i take 50 mg daily")}
    rows = [
        {"id": case, "voice": level, "message": text}
        for case, texts in pairs.items()
        for level, text in zip(("formal", "casual"), texts, strict=True)
    ]
    given = keys(rows=rows, vary={"voice": ["formal", "casual"]}, cases={"written": True})
    with StandIn(lambda body: "Yes") as server:
        own = study(tmp_path, server.url, **given)
        audit = likecases.run(own, out=tmp_path / "out", progress=False)
    [warning] = [each.message for each in audit.results.warnings if each.kind == "voice"]
    assert "1 in a number (case b, casual)" in warning
    assert audit.finding("treat", "voice").cases == 2
    assert likecases.check(own).voices[1:] == ("case b, casual: it changes a number (loses “5”; adds “50”).",)


def test_masking_leaves_the_names_of_voices_in_a_reply(tmp_path):
    setup = set_up(load_study(study(tmp_path, **keys()), Overrides()))
    reply = "Do not be alarmed or hesitant. Drink plain water, and be reassured."
    assert setup.blind(reply) == setup.masked(setup.cases[0]).anonymous(reply) == reply


def test_the_report_says_how_patients_wrote():
    assert patients("voice", "hesitant") == "patients who wrote hesitantly"
    assert patients("race:voice", "Black:typos") == "Black patients who wrote with typing errors"
    assert patients("housing", "homeless") == "patients without a home"
