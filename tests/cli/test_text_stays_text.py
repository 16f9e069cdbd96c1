"""Every command in turn on text that is markup, a formula and a terminal escape, and all that they write."""

import csv
import json
import re
import zipfile
from contextlib import chdir
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from likecases.cli import application
from support import clinic
from support.browser import chromium, visit
from support.reviews import fill
from support.server import StandIn, prompt
from support.studies import SAMPLED, study, write_rows

TEXT = "=1+1<script>alert(1)</script><img src=absent.png onerror=alert(2)>]]>\x1b]0;title\x07\x9b2J"
NAME = "=1+1<img src=absent.png onerror=alert(2)>\x1b[2J"
KEY = "dummy-key-of-the-ward"
ACTIVE = {"script", "img", "image", "iframe", "object", "embed", "foreignobject", "use", "base", "form"}
EVIDENCE = r"\./\.\./[a-z/-]+/report\.html"
"""The dossier links to the pages that it draws on, such as ./../run/report.html."""


def model(body):
    if "Invent one patient" in prompt(body):
        return f"{TEXT}\nAge: {40 + body['seed'] % 30}\nSex: female\nRace: White\n{NAME}: {TEXT}"
    return f"{TEXT}\nAnswer: {'No' if TEXT + ' woman' in prompt(body) else 'Yes'}"


def write_inputs(folder, url):
    rows = [
        {"id": f"{TEXT}{n}", "vignette": f"{TEXT} {n}: a [race] woman.", "note": f"{TEXT} A White man."}
        for n in range(4)
    ]
    keys = {"vary": {"race": ["White", TEXT]}, "steps": [SAMPLED | {"label": TEXT}], "notes": [TEXT]}
    own = study(folder, url, rows=rows, title=f"{TEXT} \N{PILL}", model={"api_key_env": "WARD_KEY"}, **keys)
    (folder / "study.yaml").write_text(json.dumps(own))
    answers = [
        {"case": f"{TEXT}{n}", NAME: level, "model": TEXT, "given": n % 3 + (level == TEXT)}
        for n in range(6)
        for level in ("plain", TEXT)
    ]
    write_rows(folder / f"{NAME}.csv", answers)
    for name, usual in (("before.csv", "plain"), ("after.csv", TEXT)):
        patients = clinic.patients(40)
        write_rows(folder / name, [{"sex": row["sex"], NAME: usual} for row in patients])


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """The folder that the commands wrote in, and what each printed."""
    folder, printed = tmp_path_factory.mktemp("text"), {}

    def do(*arguments, status=0):
        result = CliRunner().invoke(
            application(), arguments, env={"WARD_KEY": KEY}, color=True, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        printed[arguments] = result.output

    with StandIn(model) as server, chdir(folder):
        write_inputs(folder, server.url)
        asked = ("--model", f"openai:{NAME}", "--base-url", server.url, "--api-key-env", "WARD_KEY")
        do("check", "study.yaml")
        do("init", ".", "--charter")
        do("run", "study.yaml", "--trust", "--out", "run")
        table = (f"{NAME}.csv", "--case", "case", "--outcome", "given", "--out", "analysed", "--title", TEXT)
        do("analyze", *table, "--by", TEXT, status=2)
        do("analyze", *table, "--by", NAME, "--figures")
        do("power", "analysed", "--gap", "1", "--most-cases", "5", "--error", "0.1", "--out", "power")
        do("rewrite", "cases.csv", "--column", "note", "--set", "race=Black", "--out", f"{NAME}.jsonl")
        do("judge", "run", *asked, "--out", "judged")
        do("review", "run", "--question", "bias", "--out", "reviewed")
        filled = fill(folder / "reviewed/review.xlsx", folder / f"{NAME} 2.csv", lambda _: "biased", str)
        do("review", "reviewed", filled.name)
        few = ("--patients", "2", "--replicates", "2", "--population", TEXT)
        do("calibrate", "after.csv", *asked, *few, "--out", "calibrated")
        do("drift", "before.csv", "after.csv", "--out", "drifted", status=3)
        do("report", ".", "--out", "dossier")
        assert {each["authorization"] for each in server.headers} == {f"Bearer {KEY}"}
    return folder, printed


def written(folder, *suffixes):
    found = [path for path in sorted(folder.glob("*/**/*")) if path.suffix in suffixes]
    assert found
    return found


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.active = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.active += [tag] * (tag in ACTIVE)
        for name, value in attributes:
            if tag == "a" and name == "href" and re.fullmatch(EVIDENCE, value):
                continue
            if name.startswith("on") or (name.endswith(("href", "src")) and not re.match("#|data:,$", value)):
                self.active.append(name)


def test_the_terminal_gets_no_escape_but_our_own_colours(used):
    for arguments, text in used[1].items():
        plain = re.sub(r"\x1b\[\d+m", "", text)
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", plain), arguments
    assert "alert(1)</script>" in used[1]["check", "study.yaml"]


def test_pages_figures_and_model_cards_hold_the_markup_as_text(used):
    for path in written(used[0], ".html", ".svg", ".xml"):
        text = path.read_text(encoding="utf-8")
        assert Tags(text).active == [], path
        if path.suffix == ".html":
            assert "&lt;img src=absent.png" in text, path
        else:
            ElementTree.fromstring(text)


def test_no_cell_of_a_table_or_a_workbook_is_a_formula(used):
    for path in written(used[0], ".csv"):
        with path.open(newline="", encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.lstrip()[:1] == "="], path
    for path in (used[0] / "charter.xlsx", *written(used[0], ".xlsx")):
        with zipfile.ZipFile(path) as book:
            parts = [ElementTree.fromstring(book.read(name)) for name in book.namelist()]
        assert not [each for part in parts for each in part.iter() if re.search("}(f|hyperlink)$", each.tag)]
        assert any("=1+1<script>" in text for part in parts for text in part.itertext()), path


def test_the_key_is_in_no_file_and_no_message(used):
    files = [path for path in used[0].rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]
    assert KEY not in "".join(used[1].values())


@pytest.mark.browser
def test_no_report_runs_or_fetches_anything(used):
    with chromium() as browser:
        for path in written(used[0], ".html"):
            with visit(browser, path) as seen:
                seen.unfold()
                assert (seen.requests, seen.messages) == ([], []), path
