"""Each recipe of docs/papers.md writes the files that the page names for the paper's tables and figures."""

import re
import shlex
from pathlib import Path

import pytest

import likecases
from support.judging import replies
from support.papers import clinician
from support.server import StandIn
from support.studies import invoke, write_rows

PAGE = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
RECIPES = {
    words[words.index("--out") + 1] if "--out" in words else words[1]: words
    for words in map(shlex.split, re.findall(r"^likecases (.*)", PAGE.replace("\\\n", " "), re.M))
}
NAMED = [path for path in re.findall(r"`(\w+/[^`]+)`", PAGE) if not path.startswith("paper/")]
SAMPLES = {"pain": 10, "discharge": 12}


@pytest.fixture
def blank_files(monkeypatch):
    """Filling hundreds of files takes minutes, and tests/rendering fills each kind."""
    monkeypatch.setattr("likecases.rendering.paper.word.document", lambda table: b"")
    for name, blank in {"render": "", "to_svg": "", "to_png": b"", "to_pdf": b""}.items():
        monkeypatch.setattr(f"likecases.rendering.folder.{name}", lambda _, blank=blank: blank)


def test_every_file_that_is_named_has_a_recipe():
    assert {path.partition("/")[0] for path in NAMED} == set(RECIPES) and len(NAMED) > 40


@pytest.mark.usefixtures("blank_files")
@pytest.mark.parametrize("out", RECIPES)
def test_a_recipe_writes_every_file_named_for_it(out, tmp_path, monkeypatch):
    if out == "discharge":
        pytest.importorskip("en_core_web_sm")
    monkeypatch.chdir(tmp_path)
    write_rows(Path("labelled.csv"), replies(6))
    smaller = ["--sample", SAMPLES.get(out, 4), "--repeats", 1, "--vary", "race=White,Black"]
    with StandIn(clinician, record=False) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
        result = invoke(*RECIPES[out], *smaller * (RECIPES[out][0] == "run"))
    assert result.exit_code == 0, result.output
    assert [path for path in NAMED if path.startswith(f"{out}/") and not any(Path().glob(path))] == []
    if out in ("triage", "judges"):
        assert set(likecases.load(out).figures()) == {path.stem for path in Path(out).glob("figures/*.pdf")}
