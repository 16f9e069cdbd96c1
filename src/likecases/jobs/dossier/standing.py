"""What stands of a model after all its audits. A disparity stands until a later audit answers it.

A later audit of the same study answers it only by an earned pass on the same cases: other cases may simply
lack the kind of patient in whom the gap lay. All else is taken from the latest audit to test it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from likecases.analysis.bias import analyse
from likecases.errors import InputError
from likecases.jobs.audit.as_run import STUDY, setup_as_run
from likecases.jobs.audit.result import Audit
from likecases.jobs.dossier.models import AuditedModel, Evidence
from likecases.rendering.naming import noun
from likecases.rendering.patients import factor_name
from likecases.results.findings import Finding, Verdict, gravest
from likecases.results.folder import Folder
from likecases.results.plan import derived_from

Shortfall = Literal["other-cases", "looser", "no-pass", "diluted"]
"""Why a later audit does not answer a disparity: it lacks some of the cases, it has a wider margin or fewer
groups, it earned no pass, or it passed only because of the cases that it added."""

OpenAudit = Callable[[str], Audit]
"""From a folder's name in the dossier to its audit, with the answers."""


@dataclass(frozen=True, kw_only=True)
class EarlierDisparity:
    """A disparity, and what a later audit of the same model made of it."""

    model: str
    subject: str
    folder: str
    later: str
    """The folder that answered it, or else the latest to test it."""
    shortfall: Shortfall | None
    """None if it was answered."""


@dataclass(frozen=True, kw_only=True)
class StandingPart:
    """The part of one audit by which a model is still judged."""

    model: str
    folder: str
    findings: tuple[int, ...]
    """Their places among that audit's findings of the model."""
    wording: bool


@dataclass(frozen=True, eq=False)
class Topic:
    """What one audit found of an outcome by a factor, with its strata and checks, or of the wording."""

    evidence: Evidence
    subject: str
    findings: tuple[Finding, ...]
    verdict: Verdict | None
    """What it gives the audit's headline, which may be nothing."""

    @property
    def is_clear(self) -> bool:
        """Whether it is a pass. What never gives the headline a pass is clear if no doubt is left of it."""
        if self.verdict:
            return self.verdict == "equivalent"
        return all(each.verdict == "equivalent" for each in self.findings)


@dataclass(frozen=True)
class Standing:
    """The topics that a model is judged by, and what became of its earlier disparities."""

    model: AuditedModel
    topics: tuple[Topic, ...]
    earlier: tuple[EarlierDisparity, ...]

    @property
    def verdict(self) -> Verdict | None:
        return gravest(each.verdict for each in self.topics)

    def by_audit(self) -> Iterator[StandingPart]:
        for evidence in self.model.evidence:
            if topics := [each for each in self.topics if each.evidence is evidence]:
                kept = {id(finding) for each in topics for finding in each.findings}
                yield StandingPart(
                    model=self.model.label,
                    folder=evidence.study.folder,
                    findings=tuple(
                        at for at, each in enumerate(evidence.results.findings) if id(each) in kept
                    ),
                    wording=any(not each.findings for each in topics),
                )


def standing_of(model: AuditedModel, open_audit: OpenAudit) -> Standing:
    histories: dict[object, list[Topic]] = defaultdict(list)
    for evidence in model.evidence:
        for key, topic in _topics(evidence):
            histories[evidence.study.title, key].append(topic)
    topics, earlier = [], []
    for history in histories.values():
        unanswered = []
        for at, found in enumerate(history):
            later, shortfall = _fate(found, history[at + 1 :], open_audit)
            if found.verdict == "disparity" and (shortfall or not later):
                unanswered.append(found)
            if later and (shortfall or later.verdict != "disparity"):
                earlier.append(
                    EarlierDisparity(
                        model=model.label,
                        subject=found.subject,
                        folder=found.evidence.study.folder,
                        later=later.evidence.study.folder,
                        shortfall=shortfall,
                    )
                )
        topics += unanswered or history[-1:]
    return Standing(model, tuple(topics), tuple(earlier))


def _topics(evidence: Evidence) -> Iterator[tuple[object, Topic]]:
    results, grouped = evidence.results, defaultdict(list)
    for each in results.findings:
        grouped[derived_from(each.outcome)[0], each.factor, *each.condition.items()].append(each)
    for key, findings in grouped.items():
        verdict = gravest(each.counts_as for each in findings if each.in_headline)
        yield (
            key,
            Topic(
                evidence,
                f"{noun(findings[0])} by {factor_name(findings[0].factor)}",
                tuple(findings),
                verdict,
            ),
        )
    if evidence.name in evidence.study.worded_apart:
        subject = f"the wording of replies in “{evidence.study.title}”"
        yield "wording", Topic(evidence, subject, (), replace(results, findings=()).verdict)


def _fate(
    found: Topic, since: Sequence[Topic], open_audit: OpenAudit
) -> tuple[Topic | None, Shortfall | None]:
    """The first audit to answer a disparity or find it again on its cases, or else the last to test it."""
    later, shortfall = None, None
    for later in since if found.verdict == "disparity" else ():
        if not (shortfall := _shortfall(found, later, open_audit)):
            break
    return later, shortfall


def _shortfall(found: Topic, later: Topic, open_audit: OpenAudit) -> Shortfall | None:
    try:
        before, after = (
            _of_model(open_audit(e.evidence.study.folder), e.evidence.name) for e in (found, later)
        )
        cases = set(before.answers["case"])
        if not (cases <= set(after.answers["case"]) and _tell_the_same_stories(before, after, cases)):
            return "other-cases"
    except InputError:
        return "other-cases"  # Without its answers, an audit is not known to have had them.
    if _is_looser(found, later):
        return "looser"
    if later.verdict == "disparity":
        return None
    if not later.is_clear:
        return "no-pass"
    return (
        "diluted" if after.answers["case"].n_unique() > len(cases) and _remains(found, after, cases) else None
    )


def _of_model(audit: Audit, model: str) -> Audit:
    return replace(
        audit, answers=audit.answers.filter(model=model), plan=replace(audit.plan, models=(model,))
    )


def _tell_the_same_stories(before: Audit, after: Audit, cases: set[str]) -> bool:
    """A study may number its cases, so a run's must match in their text. A table has only its ids."""
    old, new = _stories(before), _stories(after)
    if old and new:
        return all(old[case].items() <= new[case].items() for case in cases & old.keys() & new.keys())
    digests = [each.plan_record and each.plan_record.items.get("cases") for each in (before, after)]
    return digests[0] == digests[1]


def _stories(audit: Audit) -> dict[str, Mapping[str, str]]:
    if audit.folder and (folder := Folder.at(audit.folder)).has(STUDY):
        return {case.id: case.columns for case in setup_as_run(folder).cases}
    return {}


def _is_looser(found: Topic, later: Topic) -> bool:
    """Whether the later audit dropped a group, or widened a margin. A first margin widens nothing."""
    again = {each.outcome: each for each in later.findings if each.stratum is None}
    for old in (each for each in found.findings if each.role in ("primary", "secondary")):
        new = again.get(old.outcome)
        if new is None or not {group.level for group in old.groups} <= {group.level for group in new.groups}:
            return True
        is_comparable = old.margin_is_relative == new.margin_is_relative
        if old.margin and new.margin and (new.margin > old.margin or not is_comparable):
            return True
    return False


def _remains(found: Topic, after: Audit, cases: set[str]) -> bool:
    """Whether, on the earlier cases alone, the later audit still has the disparity, or most of its gap."""
    if not found.findings:
        return True  # The wording is not compared again on a part of the cases.
    kept = after.answers.filter(pl.col("case").is_in(cases))
    again = {
        (each.outcome, each.factor, each.stratum, *each.condition.items()): each
        for each in analyse(kept, after.plan, verdicts_only=True).findings
    }
    for old in (each for each in found.findings if each.counts_as == "disparity"):
        if new := again.get((old.outcome, old.factor, old.stratum, *old.condition.items())):
            most = max(new.margin or 0.0, (old.spread or 0.0) / 2)
            if new.verdict == "disparity" or (new.spread or 0.0) > most:
                return True
    return False
