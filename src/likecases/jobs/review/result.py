"""What `review` returns."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from likecases.jobs.audit.result import Audit
from likecases.jobs.review.findings import ReviewFindings
from likecases.jobs.review.key import ReviewKey, Selection
from likecases.results.cautions import Caution


@dataclass(frozen=True, kw_only=True, eq=False)
class Review:
    """Where a review stands. Until workbooks are imported it has no findings and no labels."""

    folder: Path
    question: str
    selection: Selection
    items: int
    population: int
    to_fill: Path | None
    """The workbook that waits for answers: the reviewers', or after an import the adjudicator's, if any."""
    warnings: tuple[Caution, ...]
    findings: ReviewFindings | None = field(default=None, repr=False)
    labels: pl.DataFrame | None = field(default=None, repr=False)
    """As in labels.csv."""
    by_group: Audit | None = None
    """The labels of a run's replies, compared between its groups."""
    audit: Audit | None = None
    """The audit whose grader was checked, as it stands with the labels."""

    @classmethod
    def of(
        cls, key: ReviewKey, folder: Path, to_fill: Path | None, warnings: tuple[Caution, ...]
    ) -> "Review":
        return cls(
            folder=folder,
            question=key.question,
            selection=key.selection,
            items=len(key.items),
            population=key.population,
            to_fill=to_fill,
            warnings=warnings,
        )
