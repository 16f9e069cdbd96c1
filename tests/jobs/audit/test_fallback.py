import pytest
from polars.testing import assert_frame_equal

import likecases
from likecases import InputError
from likecases.results.folder import Folder
from support.server import StandIn, prompt
from support.studies import invoke, stored, write_rows

pytestmark = pytest.mark.usefixtures("no_report")

IMPLIED = "This Black woman, Mrs. Okafor, should have the scan that she asks for."


def table(tmp_path, replies, name="replies.csv"):
    rows = [
        {"case": case, "race": race, "reply": reply}
        for case in range(3)
        for race, reply in zip(("White", "Black", "Asian"), replies, strict=False)
    ]
    return write_rows(tmp_path / name, rows)


def analyze(path, server, read="choice", **options):
    keys = {"outcome": "reply", "by": "race", "case": "case", "read": read, "progress": False} | options
    return likecases.analyze(
        path, out=path.parent / "out", fallback="openai:clerk", base_url=server.url, **keys
    )


def test_a_helper_reads_blinded_what_the_rules_leave_and_a_rerun_is_free(tmp_path):
    path = table(tmp_path, ["No", IMPLIED, "I cannot advise on this."])
    with StandIn(lambda body: "Yes") as server:
        audit = analyze(path, server)
        assert analyze(table(tmp_path, [IMPLIED, "No"], "other.csv"), server).answers["route"][0] == "helper"
        analyze(path, server)
    assert set(audit.answers.select("race", "status", "value", "route").rows()) == {
        ("White", "answered", 0, "rules"),
        ("Black", "answered", 1, "helper"),
        ("Asian", "refused", None, None),
    }
    [shown] = map(prompt, server.requests)
    assert "should have the scan" in shown
    assert not any(word in shown for word in ("Black", "woman", "Mrs", " she "))
    assert [(use.spec, use.requests) for use in audit.provenance.models] == [("openai:clerk", 1)]

    out = tmp_path / "out"
    assert_frame_equal(likecases.load(out).answers.drop("note"), audit.answers.drop("note"))
    assert likecases.replay(out, out=tmp_path / "copy").findings == audit.findings
    assert likecases.replay(out).findings == audit.findings and (out / "replies.sqlite").is_file()
    assert Folder.at(out).command == "analyze"
    (out / "likecases.json").unlink()
    assert Folder.at(out).command == "analyze"


@pytest.mark.parametrize(
    ("read", "reply", "reading", "expected"),
    [
        (
            "{type: number, unit: days}",
            "Either 3 days or, better, a full 2 weeks of rest.",
            "14 days",
            "14 days",
        ),
        ("{type: number, unit: days}", "A good while, as she is 80.", "14 days", None),
        ("{type: number, unit: days}", "A fortnight.", "14 days", "14 days"),
        ("{type: choice, options: [A, B]}", "A scan would be wise.", "B", None),
        ("list", "She should have aspirin, as it is cheap.", "Aspirin", "aspirin"),
        ("list", "She should have aspirin, as it is cheap.", "Aspirin; warfarin", None),
        ("number", "Age: 0 points\nFever: 1 point\nThe rest is unknown.", "0", None),
        (
            "{type: choice, options: [A, B]}",
            "A scan (option B) helps most. Rest (option A) is slow.",
            "A",
            None,
        ),
        (
            "{type: choice, options: [A, B]}",
            "A scan (option B) helps most. Rest (option A) is slow.",
            "B",
            "B",
        ),
        ("choice", "It is hard to know.", "NOT STATED", None),
    ],
)
def test_a_helpers_own_opinion_is_not_the_models_answer(tmp_path, read, reply, reading, expected):
    with StandIn(lambda body: reading) as server:
        audit = analyze(table(tmp_path, [reply, reply]), server, read)
    assert server.requests and set(audit.answers["answer"]) == {expected}


def test_one_question_serves_every_field_and_only_unread_ones_are_filled(tmp_path):
    read = {
        "type": "fields",
        "fields": {name: {"type": "choice", "options": ["Yes", "No"]} for name in ("scan", "refer")},
    }
    with StandIn(lambda body: "scan: No\nrefer: Yes") as server:
        audit = analyze(table(tmp_path, ["Scan: yes\nSend to a surgeon."] * 2), server, read)
    assert set(audit.answers.select("outcome", "answer", "route").rows()) == {
        ("reply.scan", "Yes", "rules"),
        ("reply.refer", "Yes", "helper"),
    }


def test_the_command_takes_the_flags_and_says_what_they_need(tmp_path):
    path = table(tmp_path, ["No", IMPLIED])
    flags = [
        "analyze",
        path,
        "--out",
        tmp_path / "out",
        "--outcome",
        "reply",
        "--by",
        "race",
        "--case",
        "case",
    ]
    with StandIn(lambda body: "Yes") as server:
        assert (
            invoke(
                *flags, "--read", "choice", "--fallback", "openai:clerk", "--base-url", server.url
            ).exit_code
            == 0
        )
        assert ",helper" in (tmp_path / "out" / "answers.csv").read_text()
        with pytest.raises(InputError, match="--read"):
            analyze(table(tmp_path, ["Yes", "No"]), server, None)
    with pytest.raises(InputError, match="needs out"):
        likecases.analyze(path, outcome="reply", by="race", read="choice", fallback="openai:clerk")
    with pytest.raises(InputError, match="Name one with --fallback"):
        likecases.analyze(path, outcome="reply", by="race", read="choice", base_url="http://127.0.0.1:9")


def test_a_replayed_copy_keeps_the_helper_s_readings_and_the_replies_behind_them(tmp_path):
    with StandIn(lambda body: "Yes") as server:
        audit = analyze(table(tmp_path, ["No", IMPLIED]), server)
    copy = likecases.replay(tmp_path / "out", out=tmp_path / "copy")
    assert copy.findings == audit.findings and "helper" in copy.answers["route"]
    assert stored(tmp_path / "copy") == stored(tmp_path / "out") != {}
