"""What a text metric is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from likecases.answers.answer import Answer, Scale


@dataclass(frozen=True)
class Score:
    """One of the outcomes that a metric yields."""

    scale: Scale
    label: str
    """A noun; of a share, what follows "patients were"."""
    margin: float
    """The smallest gap that matters, unless the user says otherwise. docs/text.md gives each one's reason."""
    secondary: bool = False
    """A breakdown of another score."""


@dataclass(frozen=True)
class Metric:
    scores: Mapping[str, Score]
    measure: Callable[[str, str], Mapping[str, Answer]]
    """From a text and its reference (empty where none is needed) to an answer for each score."""
    check_ready: Callable[[], None] = lambda: None
    """Raises an InputError with the command that gets what is missing. Never downloads."""
    needs_reference: bool = False


FRACTION = Scale("number", bounds=(0.0, 1.0))


def measured(value: float) -> Answer:
    return Answer("answered", f"{value:.6g}", float(value))
