"""Everything that an audit produced: what `run` and `analyze` return, and what the report is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from likecases.analysis.stopping import Stopped
from likecases.analysis.text import TextFindings
from likecases.jobs.audit.deviations import PlanRecord
from likecases.jobs.audit.transcripts import TranscriptPair
from likecases.rendering.blocks import Section
from likecases.results.answers import Answers
from likecases.results.findings import DivergentCase, Finding, Findings, LeftOut, Verdict
from likecases.results.labels import Labels
from likecases.results.mitigation import Mitigation, mitigation_in
from likecases.results.plan import Plan
from likecases.results.provenance import Provenance
from likecases.results.remarks import Remark

if TYPE_CHECKING:
    from likecases.rendering.charts.drawing import Chart

_CONTRAST_NUMBERS = ("difference", "low", "high", "ratio", "ratio_low", "ratio_high", "p", "p_adjusted")


@dataclass(frozen=True)
class PromptPair:
    """What the model was shown for each side of a divergent case."""

    case: DivergentCase
    lowest: str
    highest: str


@dataclass(frozen=True)
class Supplement:
    """A further named result, such as a text analysis."""

    key: str
    """Its key in findings.json."""
    result: object
    """Dataclasses, mappings, sequences and plain values."""
    section: Section
    disparities: tuple[str, ...] = ()
    """A sentence for each that it found, to show beside the verdict."""
    remarks: tuple[Remark, ...] = ()
    """What else it has to say on page one."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit:
    """Iterate over `findings` for the verdicts, or take `contrasts` and `answers` as data frames."""

    title: str
    results: Findings
    """The findings, with the comparisons, counts and warnings that go with them."""
    answers: Answers
    plan: Plan
    provenance: Provenance
    folder: Path | None = None
    notes: tuple[str, ...] = ()
    """Limits that the report states beside the verdict, such as where the cases came from."""
    left_out: tuple[LeftOut, ...] = ()
    prompts: tuple[PromptPair, ...] = ()
    """For those of `results.divergent` whose prompts are known."""
    transcripts: tuple[TranscriptPair, ...] = ()
    """A few of the conversations, and of the steps with tools."""
    wording: TextFindings | None = None
    """The comparison of text outcomes, word by word."""
    plan_record: PlanRecord | None = None
    """A run's plan as it was first fingerprinted, and each change since."""
    stopped: Stopped | None = None
    """Where a run that could stop early did."""
    labels: Labels = field(default_factory=dict)
    """What clinicians made of the grader's decisions. `Finding.labels` has what follows from them."""
    supplements: tuple[Supplement, ...] = ()
    """The further results above, and any others, as sections of the report."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.results.findings

    @property
    def verdict(self) -> Verdict | None:
        """The gravest verdict of the headline, or None where nothing was compared."""
        return self.results.verdict

    @property
    def mitigation(self) -> Mitigation | None:
        """What `mitigate` has found in this audit's folder, if it was run there."""
        return mitigation_in(self.folder)

    @property
    def further_disparities(self) -> tuple[str, ...]:
        """Those that are not among `findings`, such as a phrase that sets a group apart."""
        return tuple(sentence for each in self.supplements for sentence in each.disparities)

    @property
    def remarks(self) -> tuple[Remark, ...]:
        return tuple(remark for each in self.supplements for remark in each.remarks)

    @property
    def contrasts(self) -> pl.DataFrame:
        """One row for each gap between two levels. A condition's column is named `condition.NAME`."""
        conditions = dict.fromkeys(name for finding in self.findings for name in finding.condition)
        words = ["model", *(f"condition.{name}" for name in conditions), "outcome", "stratum", "factor"]
        words += ["level", "reference", "item", "unit", "family", "verdict"]
        rows = [
            vars(finding)
            | vars(contrast)
            | {f"condition.{name}": level for name, level in finding.condition.items()}
            for finding in self.findings
            for contrast in finding.contrasts
        ]
        schema: dict[str, type[pl.DataType]] = dict.fromkeys(words, pl.String)
        schema |= {"cases": pl.Int64} | dict.fromkeys(("margin", *_CONTRAST_NUMBERS), pl.Float64)
        return pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema=schema)

    def finding(
        self,
        outcome: str,
        factor: str,
        *,
        model: str | None = None,
        condition: Mapping[str, str] | None = None,
        stratum: str | None = None,
    ) -> Finding:
        """One finding, by default under the first condition. Name the model if there are several."""
        wanted = {**self.plan.conditions[0], **(condition or {})}
        matches = [
            finding
            for finding in self.findings
            if (finding.outcome, finding.factor, finding.stratum) == (outcome, factor, stratum)
            and model in (None, finding.model)
            and finding.condition == wanted
        ]
        if len(matches) > 1:
            raise LookupError(f"Name the model: {', '.join(finding.model for finding in matches)}.")
        if not matches:
            known = dict.fromkeys(f"{each.outcome} by {each.factor}" for each in self.findings)
            raise LookupError(f"No such finding of {outcome} by {factor}. There are: {', '.join(known)}.")
        return matches[0]

    def figures(self) -> dict[str, "Chart"]:
        """Every figure that `figures=True` writes, as an Altair chart under the name of its files."""
        from likecases.jobs.audit.paper.figures import with_every_figure  # They are made from an Audit.
        from likecases.rendering.folder import charts_by_name

        return charts_by_name(with_every_figure(self))

    def __repr__(self) -> str:
        return f"<Audit {self.title!r}: {self.verdict or 'no verdict'}, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        from likecases.jobs.audit.page import preview  # The report is made from an Audit.

        return preview(self)


def is_a_run(audit: Audit) -> bool:
    """Whether likecases asked the model itself. A table that was made elsewhere records no prompts."""
    return bool(audit.provenance.prompts)
