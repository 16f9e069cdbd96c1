"""The kinds of case, and those in which a gap was found to lie."""

from dataclasses import dataclass
from typing import Literal

FAMILY = "where"
"""That of a finding within a kind of case which the search chose."""


@dataclass(frozen=True, kw_only=True)
class CaseKind:
    """Cases that have something in common, found with no sight of any answer."""

    column: str | None
    """None for the cases whose text mentions `value`."""
    value: str
    bound: Literal["or less", "or more"] | None = None

    @property
    def name(self) -> str:
        """As a finding's `stratum`."""
        return " ".join(filter(None, (self.column and f"{self.column}:", self.value, self.bound)))

    @property
    def phrase(self) -> str:
        """What follows "the cases", as in `that mention “sickle cell”` or `whose age is 65 or more`."""
        if self.column is None:
            return f"that mention “{self.value}”"
        value = f"{self.value} {self.bound}" if self.bound else f"“{self.value}”"
        return f"whose {self.column.replace('_', ' ')} is {value}"


@dataclass(frozen=True)
class Tag:
    kind: CaseKind
    cases: tuple[str, ...]
