"""What a grader decided."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decision:
    """Whether a text says what a statement says."""

    holds: bool
    score: float
    """An entailment model's probability that it does. From a chat model, 1 or 0."""
    sentence: str
    """The words of the text that decided it, without markup. For a no, the nearest miss, or nothing."""
