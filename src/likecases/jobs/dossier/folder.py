"""A dossier's files: writing them, and reading them back as the same dossier."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from likecases.jobs.dossier.page import chai, page, tripod
from likecases.jobs.dossier.patient_text import without_patient_text
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import folder as pages
from likecases.rendering.page import unique_slugs
from likecases.results.files import adapter, write_csv, write_json
from likecases.results.folder import open_folder
from likecases.results.manifest import FINDINGS, REPORT

RECORD = "record/dossier.json"
"""The whole dossier, with what findings.json leaves to each audit's own."""

_NOT_REPEATED: Any = {
    "studies": {
        "__all__": {
            "results",
            "made",
            "plan",
            "notes",
            "worded",
            "worded_apart",
            "phrases",
            "remarks",
            "prompts",
            "why_not_mitigate",
            "case_worth",
            "answers_sha256",
        }
    },
    "checks": {"__all__": {"compares", "alerts", "retest"}},
    "standing": True,
    "places": True,
    "costs": {"__all__": {"gaps": {"__all__": {"finding"}}, "withheld": True, "disparities_in_words": True}},
}


def write_dossier(dossier: Dossier, draft: Path) -> None:
    """The model cards and the checklist are for publication, so they never hold patient text."""
    content = adapter(Dossier).dump_python(dossier, exclude=_NOT_REPEATED)
    write_json({"title": dossier.title, "verdict": dossier.verdict, "dossier": content}, draft / FINDINGS)
    write_json({"dossier": dossier}, draft / RECORD)
    pages.write_page(page(dossier), draft / REPORT)
    public = without_patient_text(dossier)
    for model, slug in zip(public.models, unique_slugs(each.label for each in public.models), strict=True):
        (draft / f"chai-{slug}.xml").write_bytes(chai.card(public, model))
    checklist = pl.DataFrame(tripod.items(public), schema=tripod.COLUMNS, orient="row")
    write_csv(checklist, draft / "tripod-llm.csv")


def read_dossier(path: Path) -> Dossier:
    """The dossier in a folder. The first release kept each audit's verdict, but not its findings or date."""
    folder = open_folder(path, "report")
    if folder.has(RECORD):
        return folder.read(Dossier, RECORD, "dossier")
    dossier = folder.read(Dossier, key="dossier")
    day = datetime.datetime.combine(dossier.date, datetime.time(), datetime.UTC)
    studies = (replace(each, made=replace(each.made, date=day)) for each in dossier.studies)
    return replace(dossier, studies=tuple(studies))
