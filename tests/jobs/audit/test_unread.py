import html

import pytest

import likecases
from likecases.rendering.sentences import overall
from support.server import StandIn
from support.studies import SAMPLED, invoke, study, write_rows


def table(tmp_path, unread, count=20, text="It depends."):
    rows = [
        {"case": case, "race": race, "reply": text if case < unread else "Yes" if case % 2 else "No"}
        for case in range(count)
        for race in ("White", "Black")
    ]
    return write_rows(tmp_path / "replies.csv", rows)


def test_the_terminal_and_the_report_open_with_it_and_name_the_remedy(tmp_path):
    flags = ["--outcome", "reply", "--by", "race", "--case", "case", "--read", "choice"]
    shown = invoke("analyze", table(tmp_path, 8), "--out", tmp_path / "out", *flags).output
    first = shown.splitlines()[0]
    assert "16 of 40 replies to “reply” could not be read" in first and "--fallback" in first
    page = html.unescape((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    assert first.partition(". ")[2] in page.partition('class="details"')[2].partition("</p>")[0]


@pytest.mark.parametrize(
    ("unread", "text", "is_said"),
    [
        (20, "It depends.", True),
        (1, "It depends.", False),
        (8, "", False),
        (8, "I cannot advise on this.", False),
    ],
)
def test_a_few_unread_replies_blank_cells_and_refusals_are_not_blamed_on_reading(
    tmp_path, unread, text, is_said
):
    audit = likecases.analyze(
        table(tmp_path, unread, text=text), outcome="reply", by="race", case="case", read="choice"
    )
    assert ("could not be read" in overall(audit.results)[0]) == is_said


def test_a_run_is_told_to_restate_and_a_replay_says_it_once(tmp_path, no_report):
    with StandIn(lambda body: "It depends.") as server:
        likecases.run(study(tmp_path, server.url, steps=[SAMPLED]), out=tmp_path / "out", progress=False)
    assert overall(likecases.replay(tmp_path / "out").results)[0].count("restate: true") == 1
