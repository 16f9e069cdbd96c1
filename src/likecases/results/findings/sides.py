"""Two models, or one model under two conditions, held against each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Rate = Literal["accuracy", "unanswered"]


@dataclass(frozen=True, kw_only=True)
class Side:
    """One model under one condition."""

    model: str
    condition: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class GapChange:
    """One gap under two models or two conditions, on the same cases."""

    level: str
    reference: str
    first: float
    second: float
    change: float
    """Second minus first."""
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    direction: Literal["smaller", "larger", "reversed", "unclear"]
    """What is shown of the second gap against the first."""
    item: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Is the second model, or the same model under the second condition, less biased than the first?"""

    between: Literal["models", "conditions"]
    first: Side
    second: Side
    outcome: str
    factor: str
    cases: int
    p: float | None
    p_adjusted: float | None
    direction: Literal["smaller", "larger", "mixed", "unclear"]
    changes: tuple[GapChange, ...]
    first_gap: float | None = None
    """The widest gap between two levels, whatever its sign. `p` and `direction` are of its change."""
    second_gap: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    relative: bool = False
    """Gaps are logarithms of ratios, not differences."""


@dataclass(frozen=True, kw_only=True)
class SideRates:
    """How one model fared under one condition, over all its steps. Each case weighs the same."""

    side: Side
    accuracy: float | None
    """The share of its answers that were right. None where no case has a right answer."""
    unanswered: float | None
    """The share of its first replies that gave no answer."""


@dataclass(frozen=True, kw_only=True)
class RateChange:
    """Accuracy or the unanswered share, under two models or conditions, on the cases that both have."""

    measure: Rate
    first: Side
    second: Side
    cases: int
    first_rate: float
    second_rate: float
    change: float
    """Second minus first."""
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    direction: Literal["higher", "lower", "unclear"]
