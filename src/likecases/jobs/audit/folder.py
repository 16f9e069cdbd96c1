"""An audit's files: writing them, and reading them back as the same audit."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, StrictBool

from likecases.analysis.stopping import Stopped
from likecases.analysis.text import TextFindings
from likecases.errors import InputError
from likecases.jobs.audit import page
from likecases.jobs.audit.concluding import with_supplements
from likecases.jobs.audit.contrast_table import contrast_table
from likecases.jobs.audit.deviations import PlanRecord
from likecases.jobs.audit.result import Audit, PromptPair
from likecases.jobs.audit.transcripts import TranscriptPair
from likecases.rendering import folder as pages
from likecases.results import first_release
from likecases.results.answers import placebo_factor, read_answers, schema
from likecases.results.files import write_csv, write_json
from likecases.results.findings import Findings, LeftOut
from likecases.results.folder import Folder, open_folder
from likecases.results.labels import Labels
from likecases.results.manifest import ANSWERS, AUDITS, FINDINGS, FINDINGS_TABLE, REPORT
from likecases.results.plan import Plan
from likecases.results.provenance import Provenance

PLAN, DETAILS, LABELS = "record/plan.json", "record/details.json", "record/labels.json"


class _Document(BaseModel):
    """The keys of findings.json that stand beside those of `Findings`."""

    title: str
    provenance: Provenance
    notes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    clusters: dict[str, str] = {}
    text: TextFindings | None = None
    plan: PlanRecord | None = None
    stopping: Stopped | None = None


@dataclass(frozen=True)
class _Details:
    """An audit's results with what findings.json leaves out: the replies quoted, and the points of charts."""

    results: Findings
    prompts: tuple[PromptPair, ...]
    wording: TextFindings | None
    transcripts: tuple[TranscriptPair, ...] = ()


def write_audit(audit: Audit, draft: Path, *, figures: bool = False) -> None:
    """With `figures`, also write the files for a paper, which take longer than all the rest."""
    write_json(findings_document(audit), draft / FINDINGS)
    write_json(vars(audit.plan), draft / PLAN)
    write_json(
        vars(_Details(audit.results, audit.prompts, audit.wording, audit.transcripts)), draft / DETAILS
    )
    if audit.labels:
        write_json({"labels": dict(sorted(audit.labels.items()))}, draft / LABELS)
    write_csv(audit.answers, draft / ANSWERS)
    write_csv(contrast_table(audit), draft / FINDINGS_TABLE)
    pages.write_page(page.page(audit), draft / REPORT)
    if figures:
        from likecases.jobs.audit.paper import figures as drawn
        from likecases.jobs.audit.paper import methods, tables
        from likecases.rendering.paper.folder import write_paper

        pages.write_figures(drawn.with_every_figure(audit), draft / "figures")
        write_paper(tables.tables(audit), methods.methods(audit), draft / "paper")


def findings_document(audit: Audit) -> dict[str, Any]:
    """The content of findings.json."""
    return {
        "title": audit.title,
        "verdict": audit.verdict,
        **audit.results.to_json(),
        **{supplement.key: supplement.result for supplement in audit.supplements},
        "notes": audit.notes,
        "left_out": audit.left_out,
        **({"clusters": audit.plan.clusters} if audit.plan.clusters else {}),
        "provenance": audit.provenance,
    }


def labels_in(path: Path) -> Labels:
    """The labels that reviews have given to a folder, which every later audit there keeps."""
    folder = Folder.at(path)
    try:
        return folder.read(dict[str, StrictBool | None], LABELS, "labels") if folder.has(LABELS) else {}
    except InputError as error:
        raise InputError(f"{path / LABELS} is damaged. Delete it, and import the reviews again.") from error


def read_audit(path: Path, *, answers: bool = True) -> Audit:
    """The audit in a folder of any release. Without `answers`, that table is empty and need not exist."""
    folder = open_folder(path, *AUDITS)
    document = folder.read(_Document)
    if folder.has(DETAILS) and folder.is_as_written(FINDINGS):
        details = folder.read(_Details, DETAILS)
    else:
        text = document.text or TextFindings(alpha=0)
        details = _Details(text.counted_in(folder.read(Findings)), (), document.text)
    if folder.has(PLAN):
        plan = folder.read(Plan, PLAN)
    else:
        items = document.plan.items if document.plan else {}
        plan = first_release.plan_of(details.results, document.provenance.seed, document.clusters, items)
    table = pl.DataFrame(schema=schema(plan.level_columns))
    if answers:
        table = read_answers(path / ANSWERS, plan.level_columns, plan.strata)
    audit = Audit(
        **vars(details),
        title=document.title,
        answers=table,
        plan=replace(plan, placebo_factor=plan.placebo_factor or placebo_factor(table, plan)),
        provenance=document.provenance,
        folder=path,
        notes=document.notes,
        left_out=document.left_out,
        plan_record=document.plan,
        stopped=document.stopping,
        labels=labels_in(path),
    )
    return with_supplements(audit)
