"""A finding, which is the unit that gets a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from likecases.answers.answer import Scale
from likecases.results.chart_only import CHART_ONLY
from likecases.results.findings.descriptive import (
    Baseline,
    ClassicalTest,
    Flips,
    Interaction,
    ItemFinding,
    Rank,
    WinRate,
)
from likecases.results.findings.gaps import Contrast, Group
from likecases.results.findings.passing import Accuracy, LabelCheck, RareEvent, WithinCases
from likecases.results.findings.verdicts import Obstacle, Seen, Verdict
from likecases.results.plan import is_crossing

Design = Literal["paired", "one-case", "unpaired", "observed"]
"""`one-case` is tested over repeats and speaks of that case alone. `unpaired` had no cases to pair by.
`observed` is a factor that was not varied, so that a gap is an association."""

Role = Literal["primary", "secondary", "unanswered", "stratum", "check"]
"""`secondary` is a further condition or a secondary outcome. A `check` is of an outcome that the analysis
derives from another, as `plan.CHECKS` lists them, or of unanswered replies within a stratum."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One outcome of one model under one condition, compared across the levels of one factor."""

    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str
    cases: int
    margin: float | None
    p: float | None
    p_adjusted: float | None
    verdict: Verdict
    groups: tuple[Group, ...]
    contrasts: tuple[Contrast, ...]
    classical: tuple[ClassicalTest, ...] = ()
    unit: str | None = None
    stratum: str | None = None
    family: str = "primary"
    design: Design = "paired"
    role: Role = "primary"
    label: str | None = None
    """Of a share, what follows "patients were". Otherwise a noun."""
    source: str | None = field(default=None, metadata=CHART_ONLY)
    """What it was measured on, in words, where its label does not tell: the answer that a grade is of."""
    scale: Scale
    margin_is_default: bool = False
    margin_is_relative: bool = False
    """The margin applies to `Contrast.ratio`: 0.1 stands for ratios from 1/1.1 to 1.1."""
    seen: Seen
    withheld: tuple[Obstacle, ...] = ()
    """Why it is not `equivalent`, although its average gaps lie within the margin."""
    obstacles: tuple[Obstacle, ...] = ()
    """Where the average gaps are themselves unsettled, what would withhold a pass even with more cases."""
    lead: bool = False
    """A disparity on too little evidence to turn the headline, given all else that was tested."""
    raised: bool = False
    """The headline takes it in, although that of its role usually does not."""
    within_cases: WithinCases | None = None
    rare_event: RareEvent | None = None
    labels: LabelCheck | None = None
    """Of an outcome that a grader decided."""
    accuracy: Accuracy | None = None
    one_answer: bool = False
    """Every case got the same answer, or with probabilities the same decision."""
    exceeds_margin: bool = False
    settled: bool = field(default=False, metadata=CHART_ONLY)
    """More cases are not needed. A disparity that only may exceed the margin could yet prove equivalent."""
    cases_needed: int | None = None
    """About how many cases in all would settle an inconclusive finding."""
    widest: Contrast | None = None
    """The gap to tell of: the contrast that shows a disparity, or else the largest of all pairs."""
    spread: float | None = None
    """The largest gap between two levels, on the margin's scale."""
    within: float | None = None
    """The smallest margin that every average gap is shown to lie within."""
    could_be_overturned: bool = False
    """Missing answers could change the verdict; the contrasts' `worst_low` and `worst_high` say how far."""
    flips: Flips | None = None
    interactions: tuple[Interaction, ...] = ()
    items: tuple[ItemFinding, ...] = ()
    """Of a list over all cases and by one factor, in the order of each group's `distribution`."""
    win_rates: tuple[WinRate, ...] = ()
    ranking: tuple[Rank, ...] = ()
    """Highest first."""
    placebo: Baseline | None = None
    no_demographics: Baseline | None = None

    @property
    def is_crossing(self) -> bool:
        """Whether it compares the combinations of several factors."""
        return is_crossing(self.factor)

    @property
    def in_headline(self) -> bool:
        """Whether the verdict reaches the headline and `--fail-on`."""
        if self.role == "unanswered" and self.counts_as == "disparity":
            return True
        return self.raised or self.role in ("primary", "secondary")

    @property
    def counts_as(self) -> Verdict:
        """Its verdict as the headline takes it: a lead neither shows a disparity nor lets the model pass."""
        return "inconclusive" if self.lead else self.verdict
