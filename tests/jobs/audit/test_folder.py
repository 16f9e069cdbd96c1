import csv
import json
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
import vl_convert

from likecases.errors import RunError
from likecases.jobs.audit.folder import write_audit
from likecases.jobs.audit.result import Supplement
from likecases.rendering.blocks import Paragraph, Section
from likecases.results.files import replacing
from likecases.results.findings import LeftOut
from likecases.results.provenance import ModelUse, PromptTemplate, Provenance
from support.audits import simulated_audit


@dataclass(frozen=True)
class Readability:
    score: float
    words: int


@pytest.fixture(scope="module")
def audit():
    return replace(
        simulated_audit(techniques=["zero-shot"]),
        notes=("The cases are model-written.",),
        left_out=(LeftOut("case-31", "it has no slot for race"),),
        provenance=Provenance(
            seed=7,
            models=(
                ModelUse("house", "openai:ours", ("ours-may", "ours-june"), {"temperature": 0.7}, 240, 9, 1),
            ),
            prompts=(PromptTemplate("treat", "{{ vignette }} Would you treat?", "Be brief."),),
        ),
        supplements=(
            Supplement(
                "text",
                [Readability(np.float64("nan"), np.int64(3))],
                Section("Wording", [Paragraph("Plainer.")]),
            ),
        ),
    )


@pytest.fixture(scope="module")
def out(audit, tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "new"
    write_audit(audit, path, figures=True)
    return path


def test_findings_are_strict_json_with_provenance_and_supplements(out):
    document = json.loads((out / "findings.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    assert next(iter(document.items())) == ("format", 1)
    assert document["findings"][0]["contrasts"][0]["level"] == "Black"
    assert document["text"] == [{"score": None, "words": 3}]
    assert document["provenance"]["models"][0]["served"] == ["ours-may", "ours-june"]
    assert document["left_out"] == [{"case": "case-31", "reason": "it has no slot for race", "model": None}]


def test_answers_have_the_published_columns_first(audit, out):
    with (out / "answers.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    published = "model,case,race,gender,technique,repeat,attempt,outcome,status,answer,value,reply,"
    assert ",".join(header).startswith(published)
    assert [float(row[header.index("value")]) for row in rows] == audit.answers["value"].to_list()


@pytest.mark.parametrize(
    "told",
    [
        "The cases are model-written.",
        "it has no slot for race",
        "may have changed during the run",
        "temperature 0.7",
        "{{ vignette }} Would you treat?",
        "Be brief.",
        "Plainer.",
    ],
)
def test_the_report_says_how_it_was_made_and_what_limits_it(out, told):
    assert told in (out / "report.html").read_text(encoding="utf-8")


def test_each_figure_is_exported_in_three_forms_with_its_title_and_caption_apart(audit, out):
    names = sorted(audit.figures())
    assert len(names) > (out / "report.html").read_text(encoding="utf-8").count("<svg") > 0
    for suffix, opening in {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
        assert sorted(path.stem for path in out.glob(f"figures/*.{suffix}")) == names
        assert (out / f"figures/{names[0]}.{suffix}").read_bytes().startswith(opening)
    captions = (out / "figures/captions.txt").read_text(encoding="utf-8").split("\n\n")
    name, caption = next(each for each in captions if each.startswith("gaps-")).split("\n")
    assert caption.startswith("Gaps") and "The band is the default margin" in caption
    drawn = (out / f"figures/{name}.svg").read_text(encoding="utf-8")
    assert "The band" not in drawn and "Gaps" not in drawn


def test_a_figure_in_python_is_the_one_in_its_file(audit, out):
    name, chart = next(each for each in audit.figures().items() if "by-model" in each[0])
    assert vl_convert.vegalite_to_svg(chart.to_dict()).count("<path") == (
        (out / f"figures/{name}.svg").read_text(encoding="utf-8").count("<path")
    )


def test_findings_csv_has_a_row_for_each_contrast_of_findings_json(out):
    document = json.loads((out / "findings.json").read_text(encoding="utf-8"))
    contrasts = [(finding, each) for finding in document["findings"] for each in finding["contrasts"]]
    table = pl.read_csv(out / "findings.csv")
    for row, (finding, contrast) in zip(table.iter_rows(named=True), contrasts, strict=True):
        assert row.pop("finding.verdict") == finding["verdict"]
        assert row.pop("condition.technique") == finding["condition"]["technique"]
        assert row.pop("withheld") == ("; ".join(finding["withheld"]) or None)
        assert row == {name: (finding | contrast)[name] for name in row}
    assert set(contrasts[0][1]) <= set(table.columns)


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(RunError, match=r"report\.html.*No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("report.html", "old")]
