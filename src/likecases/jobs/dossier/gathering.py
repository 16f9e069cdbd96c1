"""Finding the output folders that a dossier joins, and taking from each what the dossier tells of it."""

import datetime
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from likecases.analysis.text import TextFindings
from likecases.errors import InputError
from likecases.jobs.audit.deviations import PlanRecord
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.result import Audit, PromptPair
from likecases.jobs.dossier.rejudging import as_judged_today
from likecases.jobs.dossier.retests import Retest, Retested
from likecases.results.findings import Findings, Verdict
from likecases.results.folder import Folder
from likecases.results.manifest import ANSWERS, AUDITS, FINDINGS
from likecases.results.provenance import Provenance, sha256
from likecases.results.remarks import Phrase, Remark
from likecases.store.database import FILE_NAME as STORE

_DEPTH = 3

CheckKind = Literal["calibration", "drift", "judges", "review"]


@dataclass(frozen=True, kw_only=True)
class AuditSummary:
    """A finished audit, without its answers. A dossier of the first release kept no field with a default."""

    folder: str
    title: str
    verdict: Verdict | None
    wording_disparities: int
    left_out: int
    results: Findings = field(default_factory=lambda: Findings(findings=()))
    worded: tuple[tuple[str, str], ...] = ()
    """Each model and factor whose replies were compared word by word."""
    worded_apart: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """For each of those models, the comparisons of wording that are disparities, and those that are leads."""
    phrases: tuple[Phrase, ...] = ()
    remarks: tuple[Remark, ...] = ()
    prompts: tuple[PromptPair, ...] = ()
    """Those of its typical cases."""
    notes: tuple[str, ...] = ()
    why_not_mitigate: str = ""
    case_worth: float = 1.0
    answers_sha256: str = ""
    plan: PlanRecord | None = None
    made: Provenance = field(default_factory=lambda: Provenance(versions={}))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.model for each in self.results.findings))


@dataclass(frozen=True)
class JudgeTally:
    """How many replies one judge flagged, and how well it agreed with the labels, if there were any."""

    model: str
    technique: str
    stage: str
    verdicts: int
    flagged: int
    unscored: int
    balanced_accuracy: float | None


@dataclass(frozen=True, kw_only=True)
class CheckSummary:
    """A finished `calibrate`, `drift`, `judge` or `review`."""

    folder: str
    kind: CheckKind
    title: str
    date: datetime.date | None
    alert: bool = False
    """Drift was found, or a calibration's mismatch."""
    summary: tuple[str, ...] = ()
    past_alerts: tuple[str, ...] = ()
    """The period and subject of each other comparison in a drift folder's history that alerted."""
    judges: tuple[JudgeTally, ...] = ()
    compares: str = ""
    """`synthetic` patients with the hospital's, later `patients` with earlier ones, or two `runs`."""
    alerts: tuple[str, ...] = ()
    """The sentences of the summary that say what differed."""
    retest: Retest | None = None


@dataclass(frozen=True)
class Gathered:
    """All the output folders that were found, the oldest of each kind first."""

    studies: tuple[AuditSummary, ...]
    checks: tuple[CheckSummary, ...]
    paths: Mapping[str, Path]
    """Where each `folder` lies."""
    passed_over: tuple[str, ...]
    """Folders that hold replies and no findings, or findings of a kind that a dossier does not show."""


# Jobs do not import one another, so these say which keys of the others' findings.json a dossier reads.
class _Heading(BaseModel):
    title: str = ""
    provenance: Provenance | None = None


class _Calibration(BaseModel):
    summary: tuple[str, ...]
    verdict: str | None


class _Period(BaseModel):
    period: str
    kind: str
    current: str
    alerts: tuple[str, ...]


class _Runs(BaseModel):
    changes: tuple[Retested, ...]


class _Drift(_Period):
    runs: _Runs | None = None
    summary: tuple[str, ...]
    history: tuple[_Period, ...]


def gather(given: Sequence[Path]) -> Gathered:
    """Each of `given` is an output folder, or a folder that holds some."""
    found = dict.fromkeys(path.resolve() for each in given for path in _search(each))
    root = Path(os.path.commonpath([each.parent for each in found])) if found else Path()
    paths = {path.relative_to(root).as_posix(): path for path in found}
    studies, checks, passed_over = [], [], []
    for name, path in paths.items():
        folder = Folder.at(path)
        if folder.command == "report" or (folder.command == "mitigate" and folder.has(FINDINGS)):
            continue
        if not folder.has(FINDINGS):
            passed_over.append(name)
        elif folder.command in AUDITS and (audit := as_judged_today(folder)).findings:
            answers = sha256(path / ANSWERS) if folder.has(ANSWERS) else ""
            studies.append(replace(_audit_summary(audit, name), answers_sha256=answers))
        elif check := _check_summary(folder, name):
            checks.append(check)
        else:
            passed_over.append(name)
    studies.sort(key=lambda each: (each.made.time, each.folder))
    checks.sort(key=lambda each: (each.date or datetime.date.min, each.folder))
    return Gathered(tuple(studies), tuple(checks), paths, tuple(passed_over))


def _search(given: Path) -> Iterator[Path]:
    if not given.is_dir():
        raise InputError(f"{given} is not a folder. Name the --out folder of a command, or one above it.")
    for depth in range(_DEPTH + 1):
        for name in (FINDINGS, STORE):
            for path in sorted(given.glob("*/" * depth + name)):
                if not any(part.startswith(".") for part in path.relative_to(given).parts):
                    yield path.parent


def _audit_summary(audit: Audit, name: str) -> AuditSummary:
    text = audit.wording or TextFindings(alpha=0)
    compared, apart = [each.compared for each in text.wording], {}
    for model in dict.fromkeys(each.model for each in compared):
        wording = tuple(each for each in text.wording if each.compared.model == model)
        content = tuple(each for each in text.content if each.compared.model == model)
        own = replace(text, wording=wording, content=content).counted_in(audit.results)
        apart[model] = own.wording_disparities, own.wording_leads
    material, typical = Material.of(audit), [each.pair for each in audit.results.typical]
    typical += [case for each in audit.results.where for case in each.examples[:1]]
    return AuditSummary(
        folder=name,
        title=audit.title,
        verdict=audit.verdict,
        results=replace(audit.results, divergent=()),
        wording_disparities=audit.results.wording_disparities,
        worded=tuple((each.model, each.factor) for each in compared),
        worded_apart=apart,
        phrases=tuple(material.phrases),
        remarks=tuple(material.remarks),
        prompts=tuple(each for each in audit.prompts if each.case in typical),
        notes=audit.notes,
        why_not_mitigate=material.why_not_mitigate,
        case_worth=material.case_worth,
        left_out=len(audit.left_out),
        plan=audit.plan_record,
        made=audit.provenance,
    )


def _check_summary(folder: Folder, name: str) -> CheckSummary | None:
    """Findings that cannot be read are an error, whatever their kind: they may have held a disparity."""
    heading = folder.read(_Heading)
    date = heading.provenance.time.date() if heading.provenance else None
    check = partial(CheckSummary, folder=name, title=heading.title, date=date)
    if folder.command == "calibrate":
        found = folder.read(_Calibration, key="calibration")
        is_mismatch = found.verdict == "mismatch"
        return check(
            kind="calibration",
            alert=is_mismatch,
            summary=found.summary,
            compares="synthetic" if found.verdict else "",
            alerts=found.summary[1:2] if is_mismatch else (),
        )
    if folder.command == "drift":
        drift = folder.read(_Drift, key="drift")
        shown = (drift.period, drift.kind, drift.current)
        others = (each for each in drift.history if (each.period, each.kind, each.current) != shown)
        past = tuple(f"{each.period} ({each.kind})" for each in others if each.alerts)
        sources = [each.sha256 for each in heading.provenance.sources] if heading.provenance else []
        retest = None
        if drift.runs and len(sources) > 1:
            retest = Retest(baseline=sources[0], current=sources[1], changes=drift.runs.changes)
        return check(
            kind="drift",
            alert=bool(drift.alerts),
            summary=drift.summary,
            past_alerts=past,
            compares=drift.kind,
            alerts=drift.alerts,
            retest=retest,
        )
    if folder.command == "judge":
        return check(kind="judges", judges=folder.read(tuple[JudgeTally, ...], key="judges"))
    return check(kind="review") if folder.command == "review" else None
