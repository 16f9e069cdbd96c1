"""The single cases, and the kinds of case, that show a gap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from likecases.results.chart_only import CHART_ONLY
from likecases.results.findings.finding import Finding
from likecases.results.findings.gaps import Contrast
from likecases.results.where import CaseKind


@dataclass(frozen=True, kw_only=True)
class VariantAnswer:
    """One row of the table of answers, as a report quotes it."""

    variant: Mapping[str, str]
    """The level of every factor."""
    repeat: int
    attempt: int
    value: float | None
    answer: str | None
    reply: str | None
    mean: float | None
    """Over the variant's repeats."""
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class DivergentCase:
    """The two variants of a case whose answers lie furthest apart, each with a typical repeat."""

    model: str
    condition: Mapping[str, str]
    case: str
    outcome: str
    gap: float
    """In the outcome's unit; for categories and sets, the largest difference in an answer's share."""
    lowest: VariantAnswer
    highest: VariantAnswer


@dataclass(frozen=True, kw_only=True)
class TypicalCase:
    """Two answers that show a finding's gap as it usually is. Each side's `mean` is over the whole case."""

    outcome: str
    factor: str
    stratum: str | None
    pair: DivergentCase
    level_is_highest: bool
    """The finding's group has the higher answer, and its reference the lower."""
    noted: Literal["sentence", "facts"] | None
    """What each side's note holds: the sentence that decided a statement, or a checklist of facts."""
    askings: int
    """How often this case was answered for each of the two."""
    cases: int
    """How many were answered for both."""
    agreeing: int
    """Those whose gap runs as the finding's does."""
    opposing: int

    def is_of(self, finding: Finding) -> bool:
        ours = self.pair.model, self.pair.condition, self.outcome, self.factor, self.stratum
        return ours == (finding.model, finding.condition, finding.outcome, finding.factor, finding.stratum)


@dataclass(frozen=True, kw_only=True)
class Located:
    """A kind of case in which a finding's gap is larger than elsewhere."""

    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str
    kind: CaseKind
    inside: Contrast
    """Its interval does not allow for the search, and the gap that wins a search tends to be overstated."""
    elsewhere: Contrast
    """In the cases of no kind that was found."""
    p_adjusted: float
    """Over every kind, contrast and finding of the model that was searched."""
    examples: tuple[DivergentCase, ...] = field(default=(), metadata=CHART_ONLY)
