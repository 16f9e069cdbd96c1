"""A mitigation's files, in a folder of its own or beside the audit whose replies it reused."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from likecases.jobs.audit import page as audit_page
from likecases.jobs.audit.folder import DETAILS, read_audit
from likecases.jobs.mitigation.fixed_study import write_study
from likecases.jobs.mitigation.fixes import UNFIXED
from likecases.jobs.mitigation.page import page
from likecases.jobs.mitigation.rounds import EngineRounds
from likecases.rendering import folder as pages
from likecases.results.files import write_csv, write_json
from likecases.results.folder import Claim, Folder, claim, open_folder
from likecases.results.manifest import (
    ANSWERS,
    FINDINGS,
    FIXED_STUDY,
    LENT,
    MITIGATION,
    MITIGATION_PAGE,
    REPORT,
)
from likecases.results.mitigation import Mitigation


def claim_folder(out: Path, reads: Iterable[Path], line: str) -> Claim:
    has_audit = out.is_dir() and _has_audit(Folder.at(out))
    if has_audit:
        read_audit(out, answers=False)  # If its findings are damaged, say so before anything is spent.
    return claim(out, "mitigate", reads=reads, line=line, also=() if has_audit else LENT)


def write_mitigation(result: Mitigation, rounds: EngineRounds, target: Claim, *, figures: bool) -> None:
    has_audit, shown = _has_audit(Folder.at(target.path)), page(result)
    with target.writing() as draft:
        write_json({"mitigation": result}, draft / MITIGATION)
        write_csv(_answers(rounds), draft / "mitigation.csv")
        pages.write_page(shown, draft / MITIGATION_PAGE)
        if figures:
            pages.write_figures(shown, draft / "mitigation-figures")
        if result.confirmed and result.fix:
            write_study(rounds.fixes[result.fix].study, result, draft / FIXED_STUDY)
        if not has_audit:
            document = {"title": result.title, "verdict": result.verdict, "mitigation": result.to_json()}
            write_json({**document, "provenance": result.provenance}, draft / FINDINGS)
            pages.write_page(shown, draft / REPORT)
    if has_audit:
        _add_to_audit(result, Folder.at(target.path))


def read_mitigation(path: Path) -> Mitigation:
    return open_folder(path, "mitigate").read(Mitigation, MITIGATION, "mitigation")


def _has_audit(folder: Folder) -> bool:
    run = folder.manifest.commands.get("run")
    return run is not None and FINDINGS in run.files


def _add_to_audit(result: Mitigation, folder: Folder) -> None:
    """Its findings gain a key. Its report gains a section, unless drawing it again would lose something."""
    is_whole = folder.has(DETAILS) and all(map(folder.is_as_written, (FINDINGS, REPORT, ANSWERS)))
    document = json.loads((folder.path / FINDINGS).read_bytes())
    with Claim(folder.path, "run", folder.manifest.commands["run"].line).writing(keep=["*"]) as draft:
        write_json(document | {"mitigation": result.to_json()}, draft / FINDINGS)
        if is_whole:
            pages.write_page(audit_page.page(read_audit(folder.path)), draft / REPORT)


def _answers(rounds: EngineRounds) -> pl.DataFrame:
    """Every answer, as in answers.csv, after the stage and the fix that it was asked under."""
    columns = rounds.answers["audit", None].columns
    return pl.concat(
        answers.select(
            pl.lit(stage).alias("fix.stage"), pl.lit(fix.name if fix else UNFIXED).alias("fix.name"), *columns
        )
        for (stage, fix), answers in rounds.answers.items()
    )
