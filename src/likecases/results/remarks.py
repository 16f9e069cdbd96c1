"""What a further result adds to page one of an audit's report, of the dossier and of the terminal summary."""

from collections.abc import Mapping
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
    condition: Mapping[str, str] | None = None
    """That of the finding which it follows. Its figures would be false of another's."""


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """A word or phrase that sets a group apart in one model's replies, as page one tells of it."""

    model: str
    condition: Mapping[str, str]
    factor: str
    level: str
    term: str
    sentence: str
    caveats: tuple[str, ...]
    is_lead: bool
    shares: Mapping[str, float]
    """Of each group's replies, those that hold it."""
    example: str
    """A sentence that holds it, with the groups' words masked."""
