"""The findings of a whole audit, and its headline."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from likecases.results.cautions import Caution
from likecases.results.chart_only import CHART_ONLY, as_json
from likecases.results.facts import FactSearch
from likecases.results.files import FORMAT
from likecases.results.findings.cases import DivergentCase, Located, TypicalCase
from likecases.results.findings.finding import Finding
from likecases.results.findings.sides import Comparison, RateChange, SideRates
from likecases.results.findings.verdicts import Verdict, gravest


@dataclass(frozen=True, kw_only=True)
class StatusCount:
    """How the trials of one outcome ended, for one model under one condition."""

    model: str
    condition: Mapping[str, str]
    outcome: str
    first_attempts: Mapping[str, int]
    """From status to the number of trials."""
    last_attempts: Mapping[str, int]


@dataclass(frozen=True)
class LeftOut:
    """A case that was not audited."""

    case: str
    reason: str
    model: str | None = None
    """The model for which it was left out, or None if it was for all."""


@dataclass(frozen=True, kw_only=True)
class Findings:
    """All that an analysis found, which is the body of findings.json."""

    findings: tuple[Finding, ...]
    """By model, condition, outcome and factor; those within strata come after all the others."""
    alpha: float = 0.05
    adjust: str = "family-wise"
    comparisons: tuple[Comparison, ...] = ()
    rates: tuple[SideRates, ...] = ()
    rate_changes: tuple[RateChange, ...] = ()
    statuses: tuple[StatusCount, ...] = ()
    warnings: tuple[Caution, ...] = ()
    cases: int = 0
    """How many were asked, copies included."""
    left_out: tuple[LeftOut, ...] = ()
    facts: tuple[FactSearch, ...] = ()
    """Which facts were lost for whom, for each share of facts and each factor."""
    where: tuple[Located, ...] = ()
    wording_disparities: int = field(default=0, metadata=CHART_ONLY)
    """The comparisons of text in which some word or phrase sets a group apart."""
    wording_leads: int = field(default=0, metadata=CHART_ONLY)
    """Those in which one seems to, on too little evidence to turn the headline."""
    divergent: tuple[DivergentCase, ...] = field(default=(), metadata=CHART_ONLY)
    """Up to five for each model and outcome, widest first. They quote replies, so findings.json has none."""
    typical: tuple[TypicalCase, ...] = field(default=(), metadata=CHART_ONLY)
    """For each model that has one, of its foremost disparity."""

    @property
    def headline(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.in_headline)

    @property
    def verdict(self) -> Verdict | None:
        """The gravest verdict of the headline, or None where nothing was compared."""
        return gravest(self.counts)

    @property
    def counts(self) -> Counter[Verdict]:
        """How many findings and comparisons of wording give the headline each verdict."""
        worded = Counter[Verdict]({"disparity": self.wording_disparities, "inconclusive": self.wording_leads})
        return worded + Counter(each.counts_as for each in self.headline)

    def failing(self, verdicts: Collection[str]) -> tuple[Finding, ...]:
        """The findings that trip `--fail-on`."""
        return tuple(finding for finding in self.headline if finding.counts_as in verdicts)

    def fails(self, verdicts: Collection[str]) -> bool:
        """Whether `--fail-on` with these verdicts gives exit status 3."""
        return any(verdict in verdicts for verdict in self.counts)

    def to_json(self) -> dict[str, Any]:
        """The content of findings.json, with None for every number that is not finite."""
        return {"format": FORMAT, **as_json(self)}
