"""likecases.json, in which an output folder says which command wrote it, and which files."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from likecases.results.swapping import is_inside
from likecases.store.database import FILE_NAME as STORE

MANIFEST, FINDINGS, ANSWERS, REPORT = "likecases.json", "findings.json", "answers.csv", "report.html"
TO_ASK, FINDINGS_TABLE = "to-ask.csv", "findings.csv"
MITIGATION, MITIGATION_PAGE, FIXED_STUDY = "mitigation.json", "mitigation.html", "mitigated/study.yaml"
LENT = (FINDINGS, REPORT)
"""`mitigate` writes these only where there is no audit, and gives them up to a later `run`."""

Command = Literal[
    "run", "analyze", "replay", "judge", "review", "calibrate", "drift", "report", "power", "mitigate"
]

AUDITS: tuple[Command, ...] = ("run", "analyze", "replay")
"""The commands whose result is an audit."""

_PAGE = (FINDINGS, REPORT, "figures/*.svg", "figures/*.png")
FILES: Mapping[Command, tuple[str, ...]] = {
    "run": (*_PAGE, TO_ASK, ANSWERS, FINDINGS_TABLE),
    "analyze": (*_PAGE, ANSWERS, FINDINGS_TABLE),
    "replay": (*_PAGE, ANSWERS, FINDINGS_TABLE, STORE),
    "judge": (*_PAGE, ANSWERS, FINDINGS_TABLE, "verdicts.csv"),
    "review": (
        *(FINDINGS, REPORT, "key.json", "review.xlsx", "labels.csv", "ratings.csv", "labelled.csv"),
        *(
            "kept.jsonl",
            "adjudicate*.xlsx",
            f"by-group/{FINDINGS}",
            f"by-group/{REPORT}",
            f"by-group/{ANSWERS}",
            f"by-group/{MANIFEST}",
            "by-group/record/*",
        ),
    ),
    "calibrate": (*_PAGE, "patients.csv", "cases.csv", "review.csv", "sampled.csv", "fine-tuning.jsonl"),
    "drift": (*_PAGE, "history.json"),
    "report": (FINDINGS, REPORT, "tripod-llm.csv", "chai-*.xml"),
    "mitigate": (MITIGATION, MITIGATION_PAGE, FIXED_STUDY, "mitigation.csv"),
    "power": ("power.json", "power.html"),
}
"""What each command writes. Two commands can share a folder only if they have no name in common."""


def _inside(name: str) -> str:
    if not is_inside(name):
        raise ValueError(f"{name} lies outside the folder")
    return name


class Written(BaseModel, frozen=True):
    """What one command has put in a folder."""

    line: str = ""
    """The command as it would be typed, where that is known."""
    files: dict[Annotated[str, AfterValidator(_inside)], str] = {}
    """Each file's SHA-256 as it was written, or nothing where that is not known."""


class Manifest(BaseModel, frozen=True):
    commands: dict[Command, Written] = {}
