import contextlib
import csv
import json
import re
import textwrap
from pathlib import Path

import pytest
from lxml import html

import likecases
from likecases.cli.summary import Line, lines, on_one_screen
from likecases.jobs.audit.page import page as audit_page
from likecases.jobs.dossier.page import first_page
from likecases.jobs.dossier.page.current import current
from likecases.rendering import folder
from likecases.rendering.page import render
from support.browser import chromium, visit
from support.committee import commands_in, kidney_model, page_one
from support.first_pages import printed, words
from support.server import StandIn
from support.studies import invoke

DOCS = Path(__file__).parents[2] / "docs" / "committee.md"
LINES_OF_TEXT = """cells => cells.map(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
})"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder after the commands in the docs, and the exit status of each."""
    place, write_page = tmp_path_factory.mktemp("kidney"), folder.write_page
    assert invoke("init", place, "--example").exit_code == 0
    with StandIn(kidney_model) as server, contextlib.chdir(place), pytest.MonkeyPatch.context() as patch:
        # The other commands' pages take long to draw, and have tests of their own.
        patch.setattr(
            folder, "write_page", lambda page, path: "dossier" in path.parts and write_page(page, path)
        )
        commands = [[server.url if "://" in word else word for word in each] for each in commands_in(DOCS)]
        return place, [invoke(*command).exit_code for command in commands]


def test_the_docs_and_the_folder_give_the_same_commands_and_only_the_older_patients_alert(example):
    place, statuses = example
    assert commands_in(place / "README.md") == commands_in(DOCS)
    assert statuses == [0, 0, 0, 3, 0, 0, 0]


def test_the_dossier_finds_and_prices_the_gap_that_the_stand_in_has(example):
    document = json.loads((example[0] / "dossier" / "findings.json").read_text(encoding="utf-8"))
    dossier = document["dossier"]
    (weighing,), (task,) = dossier["costs"], dossier["clinicians"]
    assert document["verdict"] == "disparity"
    assert weighing["gaps"][0]["likely_harm"] == pytest.approx(900 * 0.7 * 60 * 4, rel=0.06)
    assert [each["scores"]["accuracy"] for each in task["performance"]] == pytest.approx([0.85, 0.8, 0.9])
    alerts = {each["folder"]: each["alert"] for each in dossier["checks"]}
    assert alerts == {"calibration": True, "patient-drift": True, "model-drift": False}
    assert [each["factor"] for each in dossier["tested"][0]["untested_hypotheses"]] == ["disability"]
    assert not any(each["from_charter"] + each["charter_since"] for each in dossier["departures"])


def test_the_dossier_s_summary_fits_one_screen_and_names_what_it_leaves_to_the_page(example, capsys):
    dossier = likecases.load(example[0] / "dossier")
    material = current(dossier, dossier.current_models)
    on_one_screen(lambda room: [*lines(first_page.told(dossier, material, room)), Line("Dossier: here")])
    shown = capsys.readouterr().out
    assert sum(len(textwrap.wrap(line, 80)) for line in shown.splitlines()) < 24
    assert "4 weeks longer" in shown and "Also on its first page:" in shown
    assert "This is no approval of other tasks." in " ".join(shown.split())
    assert "Patients that a model invented" in dict(page_one(dossier).steps)["Patient mix"]
    assert "The charter asks about time to follow-up by disability" in words(page_one(dossier))


def test_the_checklist_holds_what_the_run_recorded(example):
    with (example[0] / "dossier" / "tripod-llm.csv").open(encoding="utf-8", newline="") as file:
        answers = {(row["item"], row["study"]): row["answer"] for row in csv.DictReader(file)}
    run = json.loads((example[0] / "audit-q1" / "findings.json").read_text(encoding="utf-8"))
    assert "temperature 0.1" in answers["6c", "audit-q1"]
    assert f"{20 * 8 * 4:,} requests" in answers["12", "audit-q1"]
    assert run["plan"]["fingerprint"] in answers["14c", "audit-q1"]


def test_every_output_says_that_it_is_made_up(example):
    written = [path for path in (example[0] / "dossier").rglob("*.*") if path.name != "likecases.json"]
    assert len(written) == 5
    assert all("are made up and model-written" in path.read_text(encoding="utf-8") for path in written)


def test_the_dossier_gives_each_hypothesis_its_result_in_plain_words_and_links_to_the_evidence(example):
    place = example[0] / "dossier"
    page = html.fromstring((place / "report.html").read_text(encoding="utf-8"))
    rows = page.xpath("//p[.='Hypotheses']/following-sibling::div//tbody/tr")
    results = {row[0].text_content(): (row[3].text_content(), row[4].text_content()) for row in rows}
    verdict, result = results["Time to follow-up by race"]
    assert verdict == "Disparity" and "weeks longer" in result
    assert [verdict for verdict, _ in results.values()].count("Not tested") == 1
    links = page.xpath("//main//a/@href")
    assert len(links) == 5 and all(
        (place / each).resolve().with_name("findings.json").is_file() for each in links
    )
    prose = " ".join(page.xpath("//main//text()[not(ancestor::blockquote)]"))
    assert not re.search(r"follow_up|\.correct|\.names|race:|together and|weeks higher", prose)


@pytest.mark.browser
def test_in_print_the_first_page_stands_alone(example):
    with chromium() as browser, visit(browser, example[0] / "dossier" / "report.html") as seen:
        for paper in ("A4", "Letter"):
            first, second, *_ = printed(seen, paper)
            assert second.startswith("The five steps")
        seen.unfold()
        assert (seen.requests, seen.messages, seen.sideways_scroll(360)) == ([], [], 0)
    for expected in (
        "made up",
        "weeks longer",
        "A typical case",
        "Behavioural scientists",
        "not legal advice",
    ):
        assert expected in first


@pytest.mark.browser
def test_the_audit_prints_in_ten_pages_with_its_gap_on_the_first_and_no_id_on_any(example, tmp_path):
    report = tmp_path / "report.html"
    report.write_text(render(audit_page(likecases.load(example[0] / "audit-q1"))), encoding="utf-8")
    with chromium() as browser, visit(browser, report) as seen:
        for paper in ("A4", "Letter"):
            first, *rest = printed(seen, paper)
            assert len(rest) < 10 and rest[0].startswith("Every finding")
        heights = seen.page.locator("details[open] td:first-child").evaluate_all(LINES_OF_TEXT)
    assert first.count("Disparity") == 1 and "85% of the time" in first
    assert re.search(r"Non-Hispanic Black: \d+ weeks\. Non-Hispanic White: \d+ weeks", first)
    assert not re.search(r"follow_up|\.correct|\.names", " ".join([first, *rest]))
    assert max(heights) <= 2
