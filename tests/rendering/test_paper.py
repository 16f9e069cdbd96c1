"""Tables for Word and LaTeX, opened by the real programs where those are installed."""

import shutil
import subprocess
from pathlib import Path

import docx
import pytest

from likecases.rendering.paper.folder import write_paper
from likecases.rendering.paper.table import PaperTable

TEXTS = [
    r"\input{missing} \end{longtable} \\",
    "[2pt] 50% & $5 #1 a_b ~ ^ {x",
    "*star -- '' <b>&amp;</b> a|b",
    "−9.6 ≥ 5 µg × α “José” – Łódź",
    "two\n\nparagraphs\x07",
]
TABLES = [
    PaperTable(
        "odd", "100% & more_", ["[Group]", "p"], [["#heading"], *([t, "<0.01"] for t in TEXTS)], [1], "a%b"
    ),
    PaperTable("wide", "Wide", ["Name"] * 5, [[f"row {n} of a long table, wide too"] * 5 for n in range(70)]),
    PaperTable("empty", "Nothing", ["Name"], []),
]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    write_paper(TABLES, ["First.", "Second."], folder := tmp_path_factory.mktemp("paper"))
    return folder


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def text_of(pdf):
    return subprocess.run(
        ["pdftotext", "-layout", pdf, "-"], capture_output=True, text=True, check=True
    ).stdout


def test_a_table_without_rows_gets_no_file(paper):
    names = {"methods.txt", "tables.tex", "odd.tex", "odd.docx", "wide.tex", "wide.docx"}
    assert {path.name for path in paper.iterdir()} == names


def test_word_holds_each_text_as_it_is(paper):
    document = docx.Document(paper / "odd.docx")
    assert [each.text for each in document.paragraphs] == ["100% & more_", "a%b"]
    cells = [row.cells[0].text for row in document.tables[0].rows]
    assert cells == ["[Group]", "#heading", *TEXTS[:-1], "two paragraphs"]


@needs("pdflatex", "pdftotext")
def test_latex_compiles_and_prints_each_text_as_text(paper, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-output-directory", tmp_path, "tables.tex"]
    log = subprocess.run(command, cwd=paper, capture_output=True, text=True, errors="replace").stdout
    assert "Output written" in log and "Overfull" not in log and "Missing character" not in log, log
    printed = text_of(tmp_path / "tables.pdf")
    for words in (r"\input{missing} \end{longtable}", "[2pt] 50% & $5 #1", "*star --", "<b>&amp;</b> a|b"):
        assert words in printed
    assert "row 69" in printed and printed.count("Name") > 5


@needs("soffice", "pdftotext")
def test_libreoffice_opens_the_word_file(paper, tmp_path):
    if not any(Path(shutil.which("soffice")).resolve().parent.glob("*swlo*")):
        pytest.skip("LibreOffice is installed without Writer")
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}", "--headless", "--convert-to", "pdf"]
    subprocess.run([*command, "--outdir", tmp_path, paper / "odd.docx"], capture_output=True, check=True)
    assert "[2pt] 50% & $5 #1 a_b" in text_of(tmp_path / "odd.pdf")
