import json
import re
import runpy
import shlex
import shutil
import zipfile
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import jsonschema
import polars as pl
import pytest
import typer

import likecases
from likecases.cli import application
from likecases.study.document import Document
from likecases.study.editions import BUNDLED
from support import released, reviews
from support.server import StandIn, prompt
from support.studies import study

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
COMMANDS = typer.main.get_command(application()).commands
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1
    )
}


def schema(name):
    return json.loads((DOCS / "schemas" / f"{name}.json").read_text())


def test_the_reference_and_the_schemas_are_current():
    for name, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run: python docs/generate.py"


def test_every_command_but_the_app_is_a_public_function():
    assert all(
        callable(getattr(likecases, name)) and name in likecases.__all__ for name in COMMANDS.keys() - {"app"}
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_real_flags(page):
    text = page.read_text(encoding="utf-8")
    assert [
        link for link in re.findall(r"\]\((?!http|#)([^)#\s]+)", text) if not (page.parent / link).exists()
    ] == []
    for line in re.findall(r"^(?:\$ )?likecases (.*)", text.replace("\\\n", " "), re.M):
        name, *words = shlex.split(line, comments=True) if line.split()[0] in COMMANDS else [None]
        known = {flag for each in COMMANDS[name].params for flag in each.opts} if name else set()
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


@pytest.mark.parametrize(
    "path", [*sorted(BUNDLED.glob("*.yaml")), BUNDLED / "starter" / "study.yaml"], ids=lambda path: path.stem
)
def test_the_study_schema_takes_the_bundled_studies_and_no_misspelt_key(path):
    content = Document.read(path).plain()
    validator = jsonschema.Draft202012Validator(schema("study"))
    validator.validate(content)
    content["steps"][0]["margn"] = 1
    assert not validator.is_valid(content)


@pytest.mark.usefixtures("no_report")
def test_a_runs_findings_fit_their_schema(tmp_path):
    with StandIn(lambda body: {"Yes": 0.6, "No": 0.4}) as server:
        likecases.run(study(tmp_path, server.url, placebo=True), out=tmp_path, progress=False)
    written = json.loads((tmp_path / "findings.json").read_text())
    validator = jsonschema.Draft202012Validator(schema("findings"))
    validator.validate(written)
    written["findings"][0]["verdict"] = "fair"
    assert not validator.is_valid(written)


def write_answers(path):
    pl.read_csv("answers.csv").write_excel(path)


def write_filled_review(path):
    """What a reviewer sends back from `likecases.review("audit", question="correctness")`."""
    rows = reviews.sheet(likecases.review("audit", question="correctness", out=f"sent-{path.stem}").to_fill)
    rows = [row | {"Answer": "incorrect" if "exaggerat" in row["Reply"] else "correct"} for row in rows]
    if path.suffix == ".xlsx":
        pl.DataFrame(rows).write_excel(path, worksheet="Review")
        return
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [
        "".join(cell.format(escape(str(each))) for each in row) for row in (rows[0], *map(dict.values, rows))
    ]
    table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Review">{table}</table:table>')


EXAMPLE_FILES = {
    "audit": lambda path: shutil.copytree("run-text", path),
    "answers.xlsx": write_answers,
    "cardiology.xlsx": write_filled_review,
    "nursing.ods": write_filled_review,
}
"""How to make each file that an example names. The inputs of tests/releases are there already."""


def test_the_examples_are_found():
    assert len(EXAMPLES) == sum(page.read_text("utf-8").count("```py") for page in PAGES) > 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_python_example_runs(name, tmp_path, monkeypatch, request):
    code = EXAMPLES[name]
    if "write_page" not in code:
        request.getfixturevalue("no_report")
    monkeypatch.chdir(released.unpack(tmp_path))
    for folder in released.CALLS.keys() - {"run-text"}:  # an example's own output may take their names
        shutil.rmtree(folder, ignore_errors=True)
    for file, write in EXAMPLE_FILES.items():
        if f'"{file}"' in code:
            write(Path(file))
    # A whole bundled study is thousands of requests.
    monkeypatch.setattr(likecases, "run", partial(likecases.run, sample=2, progress=False))

    def reply(body):
        return {"Low": 0.6, "High": 0.4} if "Low or High" in prompt(body) else {"Yes": 0.6, "No": 0.4}

    with StandIn(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
        exec(compile(code, name, "exec"), {"__name__": "example", "likecases": likecases})
