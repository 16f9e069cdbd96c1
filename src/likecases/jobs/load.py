"""Reopen any output folder."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from likecases.results.folder import open_folder
from likecases.results.manifest import AUDITS, Command

_READERS: dict[Command | None, str] = {
    **dict.fromkeys(AUDITS, "audit.folder:read_audit"),
    "calibrate": "calibration.folder:read_calibration",
    "drift": "drift.folder:read_drift",
    "judge": "judges.folder:read_judgement",
    "mitigate": "mitigation.folder:read_mitigation",
    "power": "power.folder:read_power",
    "report": "dossier.folder:read_dossier",
    "review": "review.folder:read_review",
}
"""By name, so that only the job that is needed is imported."""


def load(folder: str | Path) -> Any:
    """The result that the command which wrote `folder` returned, such as an `Audit`. Nothing is asked."""
    path = Path(folder)
    return resolve_name(f"likecases.jobs.{_READERS[open_folder(path).command]}")(path)
