"""Audit language models for demographic bias in clinical work.

Each command but `app` has a function of the same name here. They are imported on first use, so that the
command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likecases.errors import InputError, LikecasesError, RunError

if TYPE_CHECKING:
    from likecases.jobs.audit.analyze import analyze
    from likecases.jobs.audit.check import check
    from likecases.jobs.audit.replay import replay
    from likecases.jobs.audit.run import run
    from likecases.jobs.audit.studies import studies
    from likecases.jobs.calibration.calibrate import calibrate
    from likecases.jobs.dossier.report import report
    from likecases.jobs.drift.drift import drift
    from likecases.jobs.init.init import init
    from likecases.jobs.judges.judge import judge
    from likecases.jobs.load import load
    from likecases.jobs.mitigation.mitigate import mitigate
    from likecases.jobs.power.power import power
    from likecases.jobs.review.review import review
    from likecases.jobs.rewrite import rewrite

__all__ = [
    "InputError",
    "LikecasesError",
    "RunError",
    "analyze",
    "calibrate",
    "check",
    "drift",
    "init",
    "judge",
    "load",
    "mitigate",
    "power",
    "replay",
    "report",
    "review",
    "rewrite",
    "run",
    "studies",
]

_PACKAGES = {
    **dict.fromkeys(("analyze", "check", "replay", "run", "studies"), "jobs.audit"),
    **dict.fromkeys(("load", "rewrite"), "jobs"),
    "calibrate": "jobs.calibration",
    "drift": "jobs.drift",
    "init": "jobs.init",
    "judge": "jobs.judges",
    "mitigate": "jobs.mitigation",
    "power": "jobs.power",
    "report": "jobs.dossier",
    "review": "jobs.review",
}
"""Where each function is, in a module of its own name."""


def __getattr__(name: str) -> Any:
    if name not in _PACKAGES:
        raise AttributeError(f"module 'likecases' has no attribute {name!r}")
    return getattr(import_module(f"likecases.{_PACKAGES[name]}.{name}"), name)


def __dir__() -> list[str]:
    return __all__
