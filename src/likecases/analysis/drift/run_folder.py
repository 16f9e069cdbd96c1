"""A finished run, read back from its findings.json and answers.csv."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import polars as pl
from pydantic import BaseModel, ValidationError

from likecases.analysis.findings import Caution
from likecases.analysis.imported.layout import without_formula_guards
from likecases.answers.answer import Scale, Status
from likecases.cases.tables import read_table
from likecases.errors import InputError
from likecases.store.database import FILE_NAME

_WORDS = ("model", "case", "outcome", "status", "answer")
_NUMBERS = ("repeat", "attempt", "value")


class _Group(BaseModel):
    level: str


class StatedFinding(BaseModel):
    model: str
    condition: dict[str, str]
    outcome: str
    factor: str
    design: str
    role: str
    scale: Scale
    margin: float | None
    margin_is_default: bool
    groups: list[_Group]


class _Asked(BaseModel):
    model: str
    condition: dict[str, str]
    outcome: str


class Use(BaseModel):
    name: str
    served: tuple[str, ...]
    settings: dict[str, Any]
    first_reply: str | None
    last_reply: str | None


class _Source(BaseModel):
    name: str
    sha256: str


class _Provenance(BaseModel):
    models: list[Use]
    prompts: list[dict[str, Any]]
    sources: list[_Source]
    date: str


class _Document(BaseModel):
    title: str
    findings: list[StatedFinding]
    statuses: list[_Asked]
    warnings: list[Caution]
    provenance: _Provenance


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    document: _Document
    answers: pl.DataFrame
    """Of the main arm, in the form that `analysis.plan` describes."""

    @property
    def models(self) -> list[str]:
        """Those audited, without helpers."""
        return list(dict.fromkeys(each.model for each in self.document.statuses))

    @property
    def conditions(self) -> list[dict[str, str]]:
        return list({str(each.condition): each.condition for each in self.document.statuses}.values())

    @property
    def outcomes(self) -> list[str]:
        return list(dict.fromkeys(each.outcome for each in self.document.statuses))

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys(each.factor for each in self.document.findings if ":" not in each.factor))

    def use(self, model: str) -> Use | None:
        return next((use for use in self.document.provenance.models if use.name == model), None)


def is_run(path: Path) -> bool:
    return any((path / name).is_file() for name in ("findings.json", "answers.csv", FILE_NAME))


def read_run(folder: Path) -> Run:
    path = folder / "findings.json"
    remedy = "Name the output folder of a finished `likecases run` or `likecases analyze`."
    try:
        run = Run(folder, _Document.model_validate_json(path.read_bytes()), pl.DataFrame())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {remedy}") from error
    except ValidationError as error:
        raise InputError(f"{path} does not hold the findings of an audit. {remedy}") from error
    if any(each.design == "unpaired" for each in run.document.findings):
        raise InputError(f"{folder} has no cases to pair the runs by. Analyse its table again with --case.")
    levels = [*run.factors, *(name for condition in run.conditions for name in condition)]
    try:
        return replace(run, answers=_answers(folder / "answers.csv", levels))
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error


def _answers(path: Path, levels: list[str]) -> pl.DataFrame:
    table = without_formula_guards(read_table(path, expect=(*_WORDS, *_NUMBERS)))
    if (unknown := ~table.column("status").is_in(get_args(Status))).any():
        place = table.place(unknown.arg_true()[0])
        raise InputError(f"{place}: likecases wrote no such status. Run the study again to restore the file.")
    further = [name for name in ("arm", "note", "reply") if table.has(name)]
    words = {name: table.column(name).replace("", None) for name in (*_WORDS, *levels, *further)}
    frame = pl.DataFrame(words | {name: table.numbers(name) for name in _NUMBERS})
    absent = {"arm": "main", "note": None, "reply": None}
    return frame.with_columns(
        pl.col("repeat", "attempt").cast(pl.Int64),
        **{name: pl.lit(value, pl.String) for name, value in absent.items() if name not in further},
    ).filter(arm="main")
