"""A calibration's files: writing them, and reading them back as the same result."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.cases.spellings import attribute
from likecases.jobs.calibration.assessing import Assessed
from likecases.jobs.calibration.findings import Calibration
from likecases.jobs.calibration.page import report
from likecases.jobs.calibration.result import CalibrationResult
from likecases.jobs.calibration.review import SAMPLED, review_sample
from likecases.jobs.calibration.synthetic import GROUP
from likecases.models.protocol import Message
from likecases.rendering import folder as pages
from likecases.results.cautions import Caution
from likecases.results.files import write_csv, write_json
from likecases.results.folder import open_folder
from likecases.results.manifest import FINDINGS, REPORT
from likecases.results.provenance import Provenance

PATIENTS = "patients.csv"
_ABOUT_THE_REPLY = ("id", *GROUP, "replicate", "status", "text")


class _CalibrationDocument(BaseModel):
    """The keys of findings.json."""

    title: str
    calibration: Calibration
    warnings: tuple[Caution, ...]
    notes: tuple[str, ...]
    provenance: Provenance


def write_calibration(result: CalibrationResult, draft: Path, *, figures: bool) -> None:
    write_json({key: getattr(result, key) for key in _CalibrationDocument.model_fields}, draft / FINDINGS)
    page = report.page(result)
    pages.write_page(page, draft / REPORT)
    if figures:
        pages.write_figures(page, draft / "figures")


def write_patients(
    assessed: Assessed,
    draft: Path,
    prompts: Mapping[str, Sequence[Message]],
    earlier: pl.DataFrame,
    size: int,
    seed: int,
) -> None:
    """`size` patients are put up for review, and `earlier` holds those of the folder's earlier rounds."""
    sample = review_sample(assessed.cases.select("id", "arm", "text"), size, seed)
    write_csv(assessed.patients, draft / PATIENTS)
    write_csv(assessed.cases, draft / "cases.csv")
    write_csv(sample.select("id", "text"), draft / "review.csv")
    if (sampled := pl.concat([earlier, sample]).unique("id", maintain_order=True)).height:
        write_csv(sampled, draft / SAMPLED)
    # In the chat format that OpenAI, TRL and Axolotl take.
    with (draft / "fine-tuning.jsonl").open("w", encoding="utf-8") as file:
        for arm, text in assessed.examples.select("arm", "text").iter_rows():
            turns = [*prompts[arm], Message("assistant", text)]
            messages = [{"role": turn.role, "content": turn.content} for turn in turns]
            file.write(json.dumps({"messages": messages}) + "\n")


def read_calibration(path: Path) -> CalibrationResult:
    """The calibration in a folder of any release."""
    document = open_folder(path, "calibrate").read(_CalibrationDocument)
    patients = (
        _read_patients(path / PATIENTS, document.calibration) if document.calibration.populations else None
    )
    return CalibrationResult(**dict(document), patients=pl.DataFrame(patients), folder=path)


def _read_patients(path: Path, calibration: Calibration) -> list[pl.Series]:
    """Values are numbers where they can be, unless they were compared as words, such as a ward named 007."""
    compared = (each for population in calibration.populations for each in population.comparisons)
    words = {attribute(each.columns[0]) for each in compared if each.kind in ("category", "list")}

    def typed(cells: pl.Series) -> pl.Series:
        if cells.name in _ABOUT_THE_REPLY:
            return cells
        cells = cells.replace("", None)
        is_words = words & {cells.name, cells.name.removeprefix("patient_")}
        kinds = [pl.Float64] if cells.name == "mix_weight" else [] if is_words else [pl.Int64, pl.Float64]
        numbers = (cells.cast(kind, strict=False) for kind in kinds)
        return next((each for each in numbers if each.count() == cells.count()), cells)

    table = without_formula_guards(read_table(path, expect=_ABOUT_THE_REPLY, long_cells=True))
    return list(map(typed, table.frame))
