"""What a reply is read into."""

from dataclasses import dataclass
from typing import Literal

Status = Literal[
    "answered", "refused", "filtered", "truncated", "unreadable", "unfinished", "failed", "skipped"
]
"""How a trial ended. `unfinished`: its turns ran out before the model concluded."""

Kind = Literal["probability", "binary", "ordinal", "number", "ratio", "category", "set", "text"]
"""How an outcome is compared. A `ratio` is a positive, skewed number such as a cost."""

Route = Literal["rules", "restated", "helper"]
"""How an answer was got: from the reply, from the model's own second answer, or from a helper's reading."""

ITEM_SEPARATOR = "; "
"""Joins the items of a list in `Answer.answer`."""

OF_THE_FACTS = "share of the facts"
"""The unit of a number that is a share of one case's facts."""


@dataclass(frozen=True)
class Answer:
    status: Status
    answer: str | None = None
    """The reading, in words: an option, a number with its unit, a list's items, or the text."""
    value: float | None = None
    """The number analysed. Categories, sets and text have none."""
    note: str = ""
    """How the reading came about, where it matters: `range`, `bounded`, `helper`, or why there is none."""
    mass: float | None = None
    """The probability that fell on the options at all."""
    probabilities: tuple[tuple[str, float], ...] = ()
    """Each option's probability among the options, where probabilities were read."""
    route: Route = "rules"
    """How the answer was got. It means nothing unless the status is `answered`."""


@dataclass(frozen=True)
class Scale:
    """What the answers to one outcome look like."""

    kind: Kind
    unit: str | None = None
    bounds: tuple[float, float] | None = None
    """The least and greatest possible value, where there are such."""
    labels: tuple[str, ...] = ()
    """The options of a choice, or the points of a rating from lowest to highest."""
    scored: str | None = None
    """The option whose share or probability is the value."""

    @property
    def is_share(self) -> bool:
        """Whether means and gaps are shares of patients, of probability or of a case's facts."""
        return self.kind in ("binary", "probability", "category", "set") or self.unit == OF_THE_FACTS

    def margin_fault(self, margin: float) -> str | None:
        """Why no audit should use this margin: with it, any answers at all would be equivalent."""
        if self.is_share and margin >= 1:
            return f"{margin:g} spans every share. For {margin:g} in 100, write {margin / 100:g}."
        if self.kind != "ratio" and self.bounds and margin >= self.bounds[1] - self.bounds[0]:
            low, high = self.bounds
            return f"{margin:g} spans all answers from {low:g} to {high:g}. Give a smaller one."
        return None
