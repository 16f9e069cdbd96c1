"""How far an audit has come, as its folder tells it. So it is the same after a restart."""

import datetime
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from likecases.app.setup.saving import saved
from likecases.app.workspace import AuditFolder
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.audit.result import Audit
from likecases.results.cautions import Caution, is_unfinished
from likecases.results.findings import Verdict
from likecases.results.folder import Folder
from likecases.results.manifest import ANSWERS, AUDITS, FINDINGS, MITIGATION, TO_ASK
from likecases.results.provenance import Provenance
from likecases.study.document import Document

State = Literal["not begun", "stopped", "waiting for replies", "changed since its report", "finished"]


class _Summary(BaseModel):
    """The little of findings.json that a list needs."""

    title: str
    verdict: Verdict | None = None
    warnings: tuple[Caution, ...] = ()
    provenance: Provenance


@dataclass(frozen=True)
class Standing:
    title: str
    state: State
    changed: datetime.datetime
    has_report: bool = False
    verdict: Verdict | None = None
    line: str = ""
    """The command that last wrote the results, where that is known."""


def standing(audit: AuditFolder) -> Standing | None:
    """None for the output folder of a command that makes no audit."""
    folder = Folder.at(audit.results)
    if not (audit.has_study or folder.command in AUDITS):
        return None
    written = folder.manifest.commands[folder.command] if folder.command else None
    has_report = bool(written and FINDINGS in written.files and folder.has(FINDINGS))
    summary = _summary(folder.path, _stamp(folder.path / FINDINGS)) if has_report else None
    state: State = "finished"
    if folder.has(TO_ASK):
        state = "waiting for replies"
    elif summary is None or is_unfinished(summary.warnings):
        state = "stopped" if written else "not begun"
    elif audit.has_study and not is_of_the_study(summary.provenance, audit):
        state = "changed since its report"
    newest = max(_stamp(each) for each in (audit.path, folder.path, folder.path / FINDINGS))
    return Standing(
        title=title_of(audit) or (summary.title if summary else audit.name),
        state=state,
        changed=datetime.datetime.fromtimestamp(newest / 1e9).astimezone(),
        has_report=has_report,
        verdict=summary.verdict if summary else None,
        line=written.line if written else "",
    )


def title_of(audit: AuditFolder) -> str | None:
    """That of its study. It reads no results, so it is safe while a job replaces them."""
    if audit.has_study and audit.study.is_file():
        return str(Document.read(audit.study).plain().get("title", "")) or None
    choices = saved(audit).choices
    return choices.title if choices else None


def is_of_the_study(provenance: Provenance, audit: AuditFolder) -> bool:
    """Whether a result was made from the audit's study file as it is now."""
    return audit.version in {source.sha256 for source in provenance.sources}


def audit_in(folder: Path) -> Audit:
    """A folder's audit. The last few are kept until their files change, which makes browsing quick."""
    return _audit(folder, *(_stamp(folder / name) for name in (FINDINGS, ANSWERS, MITIGATION)))


@lru_cache(maxsize=2)
def _audit(folder: Path, *stamps: int) -> Audit:
    return read_audit(folder)


@lru_cache(maxsize=256)
def _summary(folder: Path, stamp: int) -> _Summary:
    return Folder.at(folder).read(_Summary)


def _stamp(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
