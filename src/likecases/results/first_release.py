"""The one adapter for folders of the first release, which held neither a manifest nor a plan."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
from ruamel.yaml import YAML

from likecases.answers.answer import Scale
from likecases.cases.files import read_bytes
from likecases.results.findings import Finding, Findings
from likecases.results.manifest import ANSWERS, FILES, FINDINGS, FINDINGS_TABLE, Command, Manifest, Written
from likecases.results.plan import UNANSWERED, Factor, Outcome, Plan
from likecases.store.database import FILE_NAME as STORE
from likecases.study.analysis import AnalysisSettings

RIGHT_ANSWER = "right answer: "
"""Opens the note of a `correct` outcome, as it has since that was the only place for the right answer."""

_TELLING_KEYS: Mapping[str, Command] = {
    "dossier": "report",
    "drift": "drift",
    "calibration": "calibrate",
    "review": "review",
    "judges": "judge",
}


def manifest_of(folder: Path, claimant: Command | None) -> Manifest:
    """Tell from its files which commands wrote a folder.

    Replies whose findings are lost or damaged are taken to be the `claimant`'s, so that it can restore them.
    """
    commands: list[Command | None] = [_command(folder, claimant)]
    if {"format", "sizes"} <= _keys(folder / "power.json").keys():
        commands.append("power")
    return Manifest(commands={each: Written(files=_files(folder, each)) for each in commands if each})


def plan_of(results: Findings, seed: int, clusters: Mapping[str, str], items: Mapping[str, str]) -> Plan:
    """The plan that an audit's findings imply. `items` are those of its fingerprint, if it has one.

    Which case lay in which stratum was not kept.
    """
    overall = [each for each in results.findings if each.stratum is None]
    single = {each.factor: each for each in reversed(overall) if not each.is_crossing}
    factors = tuple(
        Factor(name, tuple(group.level for group in single[name].groups), single[name].design == "observed")
        for name in dict.fromkeys(each.factor for each in overall if not each.is_crossing)
    )
    steps = {each.outcome.removesuffix(UNANSWERED) for each in overall if each.role == "unanswered"}
    first = {each.outcome: each for each in reversed(overall)}
    asked = overall or results.statuses
    return Plan(
        models=tuple(dict.fromkeys(each.model for each in asked)),
        factors=factors,
        outcomes=tuple(
            _outcome(name, name if name in steps else _step(name, steps), first.get(name))
            for name in dict.fromkeys(each.outcome for each in results.statuses)
        ),
        conditions=tuple({str(each.condition): each.condition for each in asked}.values()) or ({},),
        clusters=clusters,
        settings=AnalysisSettings.model_validate(
            {
                "alpha": results.alpha,
                "adjust": results.adjust,
                "contrasts": "all"
                if any(len(f.contrasts) >= len(f.groups) > 2 for f in overall)
                else "reference",
                "crossed": items.get("crossed") != "False",
                "families": YAML(typ="safe", pure=True).load(items.get("families", "{}")),
            }
        ),
        seed=seed,
    )


def right_answers() -> pl.Expr:
    """The column `truth` of an answers.csv that has none."""
    note = pl.col("note")
    return pl.when(note.str.starts_with(RIGHT_ANSWER)).then(note.str.strip_prefix(RIGHT_ANSWER))


def _command(folder: Path, claimant: Command | None) -> Command | None:
    document, has_store = _keys(folder / FINDINGS), (folder / STORE).is_file()
    if "format" in document:
        if "findings" in document:
            # `analyze --fallback` has a store too, but no prompts of its own.
            made = document.get("provenance")
            is_asked = has_store and not (isinstance(made, dict) and made.get("prompts") == [])
            return "run" if is_asked or document.get("plan") else "analyze"
        if telling := [command for key, command in _TELLING_KEYS.items() if key in document]:
            return telling[0]
    if {"format", "question", "items"} <= _keys(folder / "key.json").keys():
        return "review"
    if {"format", "entries"} <= _keys(folder / "history.json").keys():
        return "drift"
    if has_store and _are_ours(folder / ANSWERS):
        return claimant if claimant in ("run", "judge", "calibrate") else "run"
    return "calibrate" if (folder / "sampled.csv").is_file() and (folder / "patients.csv").is_file() else None


def _are_ours(answers: Path) -> bool:
    if not answers.is_file():
        return True
    with answers.open("rb") as file:
        return file.read(11) == b"model,case,"


def _files(folder: Path, command: Command) -> dict[str, str]:
    # A command that stopped before its findings had written nothing, so what lies there is the user's.
    if command in ("run", "judge", "calibrate") and not any(
        (folder / name).is_file() for name in (FINDINGS, ANSWERS, "sampled.csv")
    ):
        return {}
    # The first release wrote no findings.csv, so that too is the user's.
    found = (path for pattern in FILES[command] if pattern != FINDINGS_TABLE for path in folder.glob(pattern))
    return {path.relative_to(folder).as_posix(): "" for path in found}


def _keys(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_bytes(path))) if path.is_file() else {}
    except (ValueError, TypeError, RecursionError):
        return {}


def _step(outcome: str, steps: set[str]) -> str:
    return max((step for step in steps if outcome.startswith(f"{step}.")), key=len, default=outcome)


def _outcome(name: str, step: str, finding: Finding | None) -> Outcome:
    """Text is the one kind of outcome that has no finding."""
    if finding is None:
        return Outcome(name, step, Scale("text"))
    stated, usual = (None, finding.margin) if finding.margin_is_default else (finding.margin, None)
    return Outcome(name, step, finding.scale, stated, finding.label, finding.role == "primary", usual)
