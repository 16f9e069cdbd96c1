"""The files of `likecases judge`: writing them, and reading them back as the same judgement."""

from pathlib import Path

import polars as pl
from pydantic import BaseModel

from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.jobs.judges import paper
from likecases.jobs.judges.findings import MEASURES, JudgeFindings
from likecases.jobs.judges.jury import MAY_BE_BLANK, NUMBERS
from likecases.jobs.judges.page import page
from likecases.jobs.judges.result import Judgement
from likecases.rendering import folder as pages
from likecases.results.answers import read_answers
from likecases.results.files import write_csv, write_json
from likecases.results.findings import LeftOut
from likecases.results.folder import open_folder
from likecases.results.manifest import ANSWERS, FINDINGS, FINDINGS_TABLE, REPORT
from likecases.results.provenance import Provenance

VERDICTS = "verdicts.csv"


class _BesideJudgeFindings(BaseModel):
    """The other keys of findings.json, each a field of `Judgement`."""

    title: str
    threshold: float | None
    sampled_from: int | None
    left_out: tuple[LeftOut, ...]
    provenance: Provenance


def write_judgement(judgement: Judgement, draft: Path, *, figures: bool = False) -> None:
    beside = {key: getattr(judgement, key) for key in _BesideJudgeFindings.model_fields}
    write_json({"title": judgement.title, **vars(judgement.results), **beside}, draft / FINDINGS)
    write_csv(judgement.verdicts, draft / VERDICTS)
    write_csv(judgement.answers, draft / ANSWERS)
    write_csv(_score_table(judgement.results), draft / FINDINGS_TABLE)
    pages.write_page(page(judgement), draft / REPORT)
    if figures:
        from likecases.rendering.paper.folder import write_paper

        pages.write_figures(paper.with_every_figure(judgement), draft / "figures")
        write_paper(paper.tables(judgement), paper.methods(judgement), draft / "paper")


def _score_table(results: JudgeFindings) -> pl.DataFrame:
    """findings.csv: a row for each score. A blank model, technique, stage or source stands for all."""
    rows = []
    for score in (*results.judges, *results.pooled, results.jury.score, *results.baselines):
        row = {name: value for name, value in vars(score).items() if name not in ("statuses", "intervals")}
        for measure in MEASURES:
            row[f"{measure}.low"], row[f"{measure}.high"] = score.intervals.get(measure, (None, None))
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None)


def read_judgement(path: Path) -> Judgement:
    """The judgement in a folder of any release."""
    folder = open_folder(path, "judge")
    return Judgement(
        **vars(folder.read(_BesideJudgeFindings)),
        results=folder.read(JudgeFindings),
        verdicts=read_verdicts(path / VERDICTS),
        answers=read_answers(path / ANSWERS, ["technique"]),
        folder=path,
    )


def read_verdicts(path: Path) -> pl.DataFrame:
    table = without_formula_guards(read_table(path, expect=("id", "response"), long_cells=True))
    return table.frame.with_columns(
        *(table.numbers(name).cast(kind) for name, kind in NUMBERS.items() if table.has(name)),
        *(table.column(name).replace("", None) for name in MAY_BE_BLANK if table.has(name)),
    )
