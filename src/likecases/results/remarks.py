"""What a further result adds to page one of an audit's report, of the dossier and of the terminal summary."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Remark:
    """A sentence or two in plain words, with no internal name. It decides nothing."""

    text: str
    place: Literal["found", "limit", "next"] = "found"
    """Among what was found, among the limits, or in place of the usual advice on what to do next."""
    outcome: str | None = None
    """With `factor` and `model`, the finding that it follows. If that finding is not told, nor is this."""
    factor: str | None = None
    model: str | None = None
    quotes: bool = True
    """It may hold words of a case or a reply, so that a dossier without patient text leaves it out."""
