"""Everything that a committee's dossier holds: what `report` returns, and what its files are made from."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field

from likecases.jobs.audit.deviations import Deviation
from likecases.jobs.dossier.clinicians import TaskResult
from likecases.jobs.dossier.costs import Weighing
from likecases.jobs.dossier.coverage import Coverage
from likecases.jobs.dossier.gathering import AuditSummary, CheckKind, CheckSummary
from likecases.jobs.dossier.mitigations import MitigationSummary
from likecases.jobs.dossier.models import AuditedModel, Evidence, models_of
from likecases.jobs.dossier.standing import EarlierDisparity, StandingPart
from likecases.results.findings import Verdict, gravest
from likecases.study.charter.sheets import Charter, Hypothesis, Task


@dataclass(frozen=True, kw_only=True)
class Departures:
    """How one study departs from what was planned, besides the deviations that its own folder records."""

    folder: str
    from_charter: tuple[str, ...]
    charter_since: tuple[Deviation, ...]
    """Changes to the charter after the study's last run."""
    earlier: str | None
    """The folder of the run before, if this is a re-audit."""
    from_earlier: tuple[Deviation, ...]


@dataclass(frozen=True, kw_only=True)
class ModelCoverage:
    """Which protected characteristics, and which of the charter's hypotheses, one model was tested on."""

    model: str
    characteristics: tuple[Coverage, ...]
    untested_hypotheses: tuple[Hypothesis, ...]


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """The charter with the evidence for each of its steps. `verdict` is the gravest of any audit."""

    date: datetime.date
    charter: Charter
    studies: tuple[AuditSummary, ...]
    """Oldest first."""
    checks: tuple[CheckSummary, ...]
    """Calibrations, comparisons for drift, and judges."""
    departures: tuple[Departures, ...]
    clinicians: tuple[TaskResult, ...]
    tasks_not_run: tuple[Task, ...]
    costs: tuple[Weighing, ...]
    tested: tuple[ModelCoverage, ...]
    passed_over: tuple[str, ...]
    patient_text: bool = True
    earlier_disparities: tuple[EarlierDisparity, ...] = ()
    """Those that a later audit of the same model tested again, with whether they stand."""
    standing: tuple[StandingPart, ...] = ()
    places: Mapping[str, str] = field(default_factory=dict)
    """From each folder's name to its path from the dossier's own folder."""
    mitigations: tuple[MitigationSummary, ...] = ()

    @property
    def verdict(self) -> Verdict | None:
        """The gravest of any study. A re-audit does not wipe out what an earlier run found."""
        return gravest(study.verdict for study in self.studies)

    @property
    def models(self) -> tuple[AuditedModel, ...]:
        return models_of(self.studies)

    @property
    def current_models(self) -> list[str]:
        """The labels of the models in the latest audit, which the committee is now deciding on."""
        return [each.label for each in self.models if each.evidence[-1].study is self.studies[-1]]

    @property
    def title(self) -> str:
        titles = list(dict.fromkeys(study.title for study in self.studies))
        return self.charter.terms.title or (titles[0] if len(titles) == 1 else "Audit of a language model")

    @property
    def newer_than_decision(self) -> tuple[str, ...]:
        """The folders whose results the committee cannot have seen when it last decided."""
        decision = self.charter.decision
        dates = {each.folder: each.made.time.date() for each in self.studies}
        dates |= {each.folder: each.date for each in self.checks if each.date}
        for each in self.mitigations:
            dates[each.folder] = max(each.date, dates.get(each.folder, each.date))
        return tuple(folder for folder, date in dates.items() if decision and date > decision.date)

    def evidence_of(self, part: StandingPart) -> Evidence:
        """The audit that a standing part is of."""
        model = next(each for each in self.models if each.label == part.model)
        return next(each for each in model.evidence if each.study.folder == part.folder)

    def of_kind(self, kind: CheckKind) -> list[CheckSummary]:
        return [check for check in self.checks if check.kind == kind]

    def __repr__(self) -> str:
        return f"<Dossier {self.title!r}: {self.verdict or 'no verdict'}, {len(self.studies)} studies>"
