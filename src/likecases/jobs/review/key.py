"""What stands behind a workbook. It stays with the analyst, since it tells what reviewers must not know."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

KEY = "key.json"

Selection = Literal["random", "top-ranked", "stratified"]

PROMPT, REPLY, CASE, TO_CHECK, STATEMENT = "Prompt", "Reply", "Case", "To check", "Statement"
CODE, ANSWER, FINAL_ANSWER, COMMENT = "Code", "Answer", "Final answer", "Comment"


@dataclass(frozen=True, kw_only=True)
class Item:
    """A reply or a case to be reviewed."""

    id: str
    """As its source knows it."""
    texts: Mapping[str, str]
    """What the reviewer reads, by column."""
    cluster: str
    """Items with the same cluster are not independent."""
    siblings: str | None = None
    """Shared by the variants of one asking of a case, which are drawn together."""
    verdict: str | None = None
    """The judge's yes or no."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Its row of a table, or its trial of a run."""
    decisions: tuple[str, ...] = ()
    """The ids of the grader's decisions that its label is for."""


@dataclass(frozen=True, kw_only=True)
class RunDesign:
    """What a run compared, and how."""

    varied: Mapping[str, tuple[str, ...]]
    observed: tuple[str, ...]
    conditions: tuple[str, ...]
    references: Mapping[str, str]
    clusters: Mapping[str, str]
    alpha: float
    adjust: str


@dataclass(frozen=True, kw_only=True)
class ReviewKey:
    """key.json: how the sample was drawn, and which item each code of the workbook stands for."""

    format: Literal[1] = 1
    question: str
    source: str
    selection: Selection
    seed: int
    population: int
    """How many items there were to choose from."""
    masked: bool
    items: Mapping[str, Item]
    """By code, in the workbook's order."""
    design: RunDesign | None = None
    cases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Every row of a table of cases, drawn or not, by id."""
    audit: str | None = None
    """The folder of the audit whose grader is checked, from the review's own."""
