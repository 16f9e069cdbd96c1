"""Which facts of the cases were kept, or drawn out, for whom."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from likecases.results.chart_only import CHART_ONLY


@dataclass(frozen=True, kw_only=True)
class FactRate:
    level: str
    found: int
    facts: int
    """Each fact counts once for every reply that could have held it."""


@dataclass(frozen=True, kw_only=True)
class FactExample:
    """A fact of one case that was found for one group and not for another."""

    case: str
    fact: str
    missed_for: str
    found_for: str
    sentence: str
    """In which it was found."""
    reply: str
    """That missed it."""


@dataclass(frozen=True, kw_only=True)
class FactKind:
    """The facts that share a topic or a word."""

    name: str
    is_topic: bool
    rates: tuple[FactRate, ...]
    outcome: str | None = None
    """That of its own finding, which it has only if the groups differ in it more than in other facts."""
    other_facts: tuple[FactRate, ...] = ()
    examples: tuple[FactExample, ...] = field(default=(), metadata=CHART_ONLY)

    @property
    def phrase(self) -> str:
        return f"facts about {self.name}" if self.is_topic else f"facts that mention “{self.name}”"


@dataclass(frozen=True, kw_only=True)
class FactSearch:
    """A search of one share of facts, across the levels of one factor."""

    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str
    how: Literal["kept", "drawn out"]
    searched: int
    """How many topics and words."""
    kinds: tuple[FactKind, ...]
    """Those with a finding of their own, and then the topics in which the groups differ most."""
    of_many_kinds: bool
    """The groups also differ in facts of which no one kind stands out."""
