"""The figures that the rule for a pass weighs, beside the average gaps."""

from dataclasses import dataclass
from typing import Literal

from likecases.results.findings.gaps import Contrast
from likecases.results.findings.verdicts import Obstacle, Verdict
from likecases.results.labels import GraderAccuracy

NoiseMeasure = Literal["repeats", "placebo"]


@dataclass(frozen=True, kw_only=True)
class WithinCases:
    """The gaps within single cases, each as the gap that would weigh as much if every case had it."""

    margin: float
    """The case margin, on the scale of the finding's margin."""
    estimate: float
    bound: float | None
    """The upper bound for the two levels whose gaps are largest. A pass needs it under the case margin."""
    noise: tuple[NoiseMeasure, ...]
    """What measured the noise that is allowed for."""


@dataclass(frozen=True, kw_only=True)
class RareEvent:
    """A rare event in the two groups that differ most in it. It is commoner in `level`."""

    level: str
    reference: str
    item: str | None
    is_complement: bool
    """The event is that the outcome does not happen."""
    rate: float
    reference_rate: float
    ratio: float | None
    """None if the reference never has the event."""
    ratio_low: float | None
    ratio_high: float | None


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """How often the model was right, against the one answer that would have been right most often."""

    rate: float
    constant_rate: float
    beats_constant: bool
    """It is shown to, by a one-sided test over the cases."""


@dataclass(frozen=True, kw_only=True)
class LabelCheck:
    """What clinicians' labels show of the grader that decided a finding's outcome."""

    count: int
    """The decisions of this outcome, model and condition that have a label."""
    decisions: int
    lacks: tuple[Obstacle, ...]
    """Why the labels do not vouch for a pass. Empty if they do."""
    needed: int | None = None
    """About how many labels in all a pass would take. None where more labels alone would not give one."""
    accuracy: GraderAccuracy | None = None
    groups: tuple[GraderAccuracy, ...] = ()
    p_unequal: float | None = None
    """Against equal sensitivity and specificity in every group."""
    contrasts: tuple[Contrast, ...] = ()
    """The gaps corrected for the grader's errors. Their intervals carry the labels' uncertainty."""
    widest: Contrast | None = None
    within: float | None = None
    overturned: Verdict | None = None
    """The grader's verdict, if the labels overturned it. The finding then has the corrected figures."""
