"""What `drift` found of the gaps and the accuracy of two audits: the test of whether a model got worse."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Retested:
    """One of drift's changes. Its `item` is left behind, since that may be a reply's own word."""

    measure: str
    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str | None = None
    level: str | None = None
    unit: str | None
    baseline: float
    current: float
    standing: str


@dataclass(frozen=True, kw_only=True)
class Retest:
    """Each audit is known by the SHA-256 of its answers: a folder may since have been renamed or reused."""

    baseline: str
    current: str
    changes: tuple[Retested, ...]
