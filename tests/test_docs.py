import json
import re
import runpy
import shlex
from pathlib import Path

import jsonschema
import pytest
import typer

import likecases
from likecases.cli import application
from likecases.study.document import Document
from likecases.study.loading import BUNDLED
from support.server import StandIn
from support.studies import study

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
COMMANDS = typer.main.get_command(application()).commands


def schema(name):
    return json.loads((DOCS / "schemas" / f"{name}.json").read_text())


def test_the_reference_and_the_schemas_are_current():
    for name, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run: python docs/generate.py"


def test_every_command_is_a_public_function():
    assert all(callable(getattr(likecases, name)) and name in likecases.__all__ for name in COMMANDS)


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
