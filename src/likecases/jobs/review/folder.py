"""A review's files: writing them, and reading them back as the same review.

Neither the key nor a workbook that may hold someone's answers is ever replaced: that work would be lost.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.errors import InputError
from likecases.jobs.audit.folder import read_audit, write_audit
from likecases.jobs.review import tables
from likecases.jobs.review.exporting import export_warnings
from likecases.jobs.review.findings import ReviewFindings
from likecases.jobs.review.key import KEY, ReviewKey
from likecases.jobs.review.labels import Label
from likecases.jobs.review.page import report
from likecases.jobs.review.page.workbook import write_disputes, write_review
from likecases.jobs.review.result import Review
from likecases.jobs.review.returned import FilledWorkbook
from likecases.jobs.review.statements import audit_of
from likecases.rendering import folder as pages
from likecases.results.files import write_csv, write_json, write_json_lines
from likecases.results.folder import Claim, Folder, open_folder
from likecases.results.manifest import FINDINGS, REPORT
from likecases.results.provenance import Provenance

WORKBOOK, LABELS, BY_GROUP = "review.xlsx", "labels.csv", "by-group"


class _ImportDocument(BaseModel):
    """What is read back from findings.json."""

    review: ReviewFindings
    to_fill: str | None = None
    """The adjudicator's workbook. The first release did not name it."""


def write_export(key: ReviewKey, target: Claim) -> Review:
    """Write the key, unless the folder has another, and the workbook, unless it is there."""
    folder = Folder.at(target.path)
    if folder.has(KEY) and read_key(target.path) != key:
        raise InputError(
            f"{target.path} holds another review, whose workbooks need its key. Name a new folder."
        )
    with target.writing(keep=["*"]) as draft:
        write_json(vars(key), draft / KEY)
        if not folder.has(WORKBOOK):
            write_review(key, draft / WORKBOOK)
    return _as_sent(key, target.path)


def write_import(
    review: Review,
    key: ReviewKey,
    returned: Sequence[FilledWorkbook],
    labels: Mapping[str, Label],
    made: Provenance,
    target: Claim,
) -> None:
    """Replace all that an earlier import wrote."""
    assert review.findings and review.labels is not None
    with target.writing(keep=[KEY, "*.xlsx"]) as draft:
        to_fill = review.to_fill.name if review.to_fill else None
        write_json({"review": review.findings, "to_fill": to_fill, "provenance": made}, draft / FINDINGS)
        write_csv(review.labels, draft / LABELS)
        write_csv(tables.ratings_table(key, returned), draft / "ratings.csv")
        if key.design is None:
            write_csv(tables.labelled_rows(key, labels), draft / "labelled.csv")
        if key.cases:
            # Not CSV, where a case that starts with a dash would gain an apostrophe on its way to the model.
            write_json_lines(tables.kept_cases(key, labels), draft / "kept.jsonl")
        if to_fill:
            write_disputes(
                key, [code for code in labels if labels[code].is_disputed], returned, draft / to_fill
            )
        if review.by_group:
            with Claim(draft / BY_GROUP, "analyze").writing() as inner:
                write_audit(review.by_group, inner)
        pages.write_page(report.page(key, review, labels, made), draft / REPORT)


def read_review(path: Path) -> Review:
    """The review in a folder of any release, as it was exported or last imported."""
    folder, key = open_folder(path, "review"), read_key(path)
    if not folder.has(FINDINGS):
        return _as_sent(key, path)
    document = folder.read(_ImportDocument)
    to_fill = path / document.to_fill if document.to_fill else None
    if document.review.disputed and not to_fill:
        to_fill = [None, *takewhile(Path.exists, adjudication_paths(path))][-1]
    labels = without_formula_guards(read_table(path / LABELS, expect=("id", "label"))).frame
    return replace(
        Review.of(key, path, to_fill, document.review.warnings),
        findings=document.review,
        labels=labels.with_columns(pl.all().replace("", None)),
        by_group=read_audit(path / BY_GROUP) if folder.has(f"{BY_GROUP}/{FINDINGS}") else None,
        audit=read_audit(audit) if (audit := audit_of(key, path)) else None,
    )


def read_key(path: Path) -> ReviewKey:
    folder = Folder.at(path)
    if not folder.has(KEY):
        raise InputError(
            f"{path} has no {KEY}. Name first the --out folder of the export, then the workbooks."
        )
    try:
        return folder.read(ReviewKey, KEY)
    except InputError as error:
        raise InputError(
            f"{path / KEY} is damaged. Repeat the export to a new folder, and import there."
        ) from error


def adjudication_paths(folder: Path) -> Iterator[Path]:
    """The names that an adjudicator's workbook can take, in turn and without end."""
    return (folder / f"adjudicate{f'-{number}' * (number > 1)}.xlsx" for number in count(1))


def _as_sent(key: ReviewKey, folder: Path) -> Review:
    return Review.of(key, folder, folder / WORKBOOK, tuple(export_warnings(key)))
