"""The limits that docs/study-file.md states, in each format and each command that they bear on."""

import json
import zipfile

import pytest

from likecases.cases.files import MAX_FILE_BYTES
from likecases.cases.formats import MAX_CELL_CHARACTERS
from support import clinic
from support.server import StandIn
from support.studies import invoke, saved, write_rows

LONG = "x" * (MAX_CELL_CHARACTERS + 1)
DEEP = "[" * 100_000 + "]" * 100_000


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model():
    with StandIn() as server:
        yield f"--model openai:house --base-url {server.url}"
    assert server.requests == []


def refusal(command):
    result = invoke(*command.split())
    assert result.exit_code == 2
    return result.stderr


def test_a_file_that_is_too_large_is_refused_unread(tmp_path, model):
    commands = {
        "t.csv": "analyze {} --outcome a --by b --out out",
        "t.xlsx": "rewrite {} --column a --remove race --out out.jsonl",
        "t.jsonl": "judge {} --prompt a --response b --out out " + model,
        "t.ndjson": "calibrate {} --population adults --out out " + model,
        "t.json": "drift {0} {0} --out out",
        "t.yaml": "check {}",
        "findings.json": "power .",
    }
    for name, command in commands.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(MAX_FILE_BYTES + 1)
        assert f"{name} is over the limit of" in refusal(command.format(name))
        (tmp_path / name).unlink()


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("likecases.cases.workbooks.MAX_FILE_BYTES", 1024**2)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", LONG)
    assert "unpacks to over the limit of 1 MB" in refusal("analyze t.xlsx --outcome a --by b --out out")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", f"a,b\n1,{LONG}", "may hold 2,000,000 characters"),
        ("t.jsonl", json.dumps({"a": LONG}), "line 1: a cell may hold 2,000,000 characters"),
        ("t.jsonl", f'{{"a": {DEEP}}}', "line 1: not JSON (too deep"),
        ("t.json", DEEP, "t.json: not JSON"),
    ],
    ids=["long csv", "long json lines", "deep json lines", "deep fhir"],
)
def test_a_long_cell_or_deep_json_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    assert message in refusal(f"drift {name} {name} --out out")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"notes": json.loads("[" * 40 + "]" * 40)}, "30 levels of nesting"),
        ({"variants_per_case": 10**9}, "the limit is 10,000"),
        (
            {"vary": {name: [f"a{n}" for n in range(101)] for name in ("race", "ward")}},
            "limit is 10,000",
        ),
        (
            {"conditions": {f"c{n}": {"a": {"instruction": "A"}, "b": {}} for n in range(40)}},
            "limit is 20,000,000",
        ),
    ],
)
def test_a_study_that_is_too_large_is_refused_before_it_is_laid_out(tmp_path, keys, message):
    slots = " ".join(f"[{name}]" for name in keys.get("vary", ["race", "gender"]))
    assert message in refusal(f"check {saved(tmp_path, rows=[{'id': 1, 'vignette': slots}], **keys)}")


def test_calibrate_and_power_refuse_too_many_trials(tmp_path, model):
    write_rows(tmp_path / "hospital.csv", clinic.patients(30))
    many = "--patients 100000 --replicates 100000 --population adults"
    assert "the limit is 20,000,000" in refusal(f"calibrate hospital.csv {many} {model} --out out")
    assert "--most-cases" in refusal("power --most-cases 1000000000")
    assert "over 256 variants" in refusal("power --levels 100 --levels 100")


def test_judge_refuses_too_many_trials(tmp_path, model, monkeypatch):
    monkeypatch.setattr("likecases.study.setup.MAX_TRIALS", 2)
    write_rows(tmp_path / "t.csv", [{"a": n, "b": n} for n in range(3)])
    assert "the limit is 2" in refusal(f"judge t.csv --prompt a --response b {model} --out out")
