"""Clinicians' labels for an audit's grader: which decisions to ask about, and what the answers change.

Nothing here knows how the labels are collected.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from likecases.analysis.labels.decisions import SUBJECT, decisions_of, with_labels
from likecases.errors import InputError
from likecases.jobs.audit.concluding import conclude
from likecases.jobs.audit.folder import read_audit, write_audit
from likecases.jobs.audit.replay import with_earlier_warnings
from likecases.jobs.audit.result import Audit
from likecases.results.folder import Claim, open_folder
from likecases.results.labels import Labels
from likecases.results.manifest import AUDITS

USUAL_LABELS = 100
"""For each outcome, model and condition, where no pass is in sight."""


@dataclass(frozen=True, kw_only=True)
class GraderDecision:
    """Whether a reply says a statement, or keeps a fact. What the grader decided is left out."""

    id: str
    outcome: str
    case: str
    text: str
    """Not masked."""
    statement: str


def unlabelled(audit: Audit, outcomes: Collection[str]) -> Iterator[GraderDecision]:
    """The decisions of these outcomes that lack a label, in the order in which to ask. Stop anywhere."""
    names = [each.name for each in audit.plan.outcomes]
    waiting = _decisions(audit, outcomes).filter(pl.col("label").is_null())
    waiting = waiting.with_columns(case=audit.answers["case"].gather(waiting["row"]))
    for id_, outcome, case, text, statement in waiting.select(
        "id", "outcome", "case", "text", "statement"
    ).rows():
        yield GraderDecision(id=id_, outcome=names[outcome], case=case, text=text, statement=statement)


def labels_wanted(audit: Audit, outcomes: Collection[str]) -> int:
    """How many decisions to ask about next: as many as a pass is likely to take."""
    checks = [each.labels for each in audit.results.headline if each.labels and each.outcome in outcomes]
    decisions = _decisions(audit, outcomes).with_columns(turn=pl.int_range(pl.len()).over(SUBJECT))
    usual = max((each.count for each in checks), default=0) + USUAL_LABELS
    most = max((each.needed for each in checks if each.needed), default=usual)
    return decisions.filter(pl.col("turn") < most, pl.col("label").is_null()).height or USUAL_LABELS


def add_labels(folder: Path, labels: Labels, withdrawn: Collection[str] = ()) -> Audit:
    """Keep these labels in an audit's folder beside its others, and write its findings and report anew."""
    source, stored = open_folder(folder, *AUDITS), read_audit(folder)
    assert source.command
    written = source.manifest.commands[source.command]
    if labels and labels.keys().isdisjoint(decisions_of(stored.answers, stored.plan)["id"]):
        raise InputError(
            f"These labels are about none of the decisions in {folder}: its replies, its statements or its "
            "grader are not those that were reviewed. Put them back, or export a new review."
        )
    kept = {id_: stored.labels[id_] for id_ in stored.labels.keys() - set(withdrawn)}
    audit = with_earlier_warnings(conclude(replace(stored, labels=kept | dict(labels)), None), stored)
    with Claim(folder, source.command, written.line).writing(keep=["*"]) as draft:
        write_audit(audit, draft, figures=any(name.startswith("figures/") for name in written.files))
    return audit


def _decisions(audit: Audit, outcomes: Collection[str]) -> pl.DataFrame:
    wanted = [n for n, each in enumerate(audit.plan.outcomes) if each.name in outcomes]
    return with_labels(decisions_of(audit.answers, audit.plan), audit.labels).filter(
        pl.col("outcome").is_in(wanted)
    )
