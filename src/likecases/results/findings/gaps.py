"""The groups of a finding, and the gaps between them."""

from dataclasses import dataclass, field

from likecases.results.chart_only import CHART_ONLY
from likecases.results.findings.verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class Share:
    """How often a group gave one answer: an option, a rating, an item or a combination of items."""

    answer: str
    share: float
    """Of the group's answered trials."""
    count: int
    items: tuple[str, ...] = field(default=(), metadata=CHART_ONLY)
    """The items of a combination."""


@dataclass(frozen=True, kw_only=True)
class Group:
    """One level's answers, described. Verdicts rest on the contrasts, and not on these figures."""

    level: str
    mean: float | None
    """Over cases, with repeats averaged first. Categories and sets have none."""
    asked: int
    answered: int
    cases: int = 0
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    """Between cases."""
    distribution: tuple[Share, ...] = ()
    """Of ratings, categories and the items of sets. Every group lists the same answers in the same order."""
    combinations: tuple[Share, ...] = field(default=(), metadata=CHART_ONLY)
    """The commonest whole sets, the same for every group."""
    sample: tuple[float, ...] = field(default=(), metadata=CHART_ONLY)
    """Per-case values, thinned to at most 200 evenly spaced ranks."""


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """The gap between two levels, with its unadjusted 95% interval, its test and its own verdict."""

    level: str
    reference: str
    difference: float | None
    """Level minus reference, in the outcome's unit. None where the two were never both answered."""
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    verdict: Verdict
    cases: int = 0
    exceeds_margin: bool = False
    """The whole interval lies beyond the margin."""
    item: str | None = None
    """For categories and sets: the answer whose share differs most, which `difference` describes."""
    ratio: float | None = None
    """For costs and the like: level over reference. This is what is tested."""
    ratio_low: float | None = None
    ratio_high: float | None = None
    worst_low: float | None = None
    """The least and greatest the difference could be, had every missing answer been given."""
    worst_high: float | None = None
