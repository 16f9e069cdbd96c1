"""Screen the candidates, freeze the best, and confirm it on cases that played no part in the choice.

A fix is confirmed only if every requirement holds, so none is adjusted for the others.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Protocol

import polars as pl

from likecases.analysis.bias import analyse
from likecases.jobs.audit.result import Audit
from likecases.jobs.mitigation import attempts
from likecases.jobs.mitigation.changes import group_changes
from likecases.jobs.mitigation.shifts import care_in, gives_one_answer, move, shifts_in
from likecases.jobs.mitigation.split import Split
from likecases.models.spec import Memo
from likecases.results.findings import Findings
from likecases.results.mitigation import Assessment, Attempt, Fix, GroupChange, Objection, Shift
from likecases.results.plan import Plan

SCREENING_REPEATS = 3
"""The most that are asked in screening, where a rough order of the candidates is enough."""

_SCREENING_ALPHA = 0.005
"""A candidate is ruled out only on strong evidence, since many groups and outcomes each get a chance."""


class Rounds(Protocol):
    """Where the answers under a fix come from."""

    def screen(self, fix: Fix) -> Audit:
        """Its answers to the screening cases, not yet analysed."""

    def confirm(self, fix: Fix, alpha: float) -> Audit:
        """Its whole audit on the confirming cases, at this alpha."""

    def fingerprint(self, fix: Fix) -> str:
        """Of everything that decides its confirmation."""


@dataclass(frozen=True)
class Decision:
    candidates: tuple[Assessment, ...] = ()
    confirmation: Assessment | None = None
    attempt: Attempt | None = None
    fixed: Audit | None = None

    @property
    def confirmed(self) -> bool:
        return self.confirmation is not None and not self.confirmation.objections


def decide(
    unfixed: Audit,
    fixes: Sequence[Fix],
    rounds: Rounds,
    split: Split,
    memo: Memo,
    *,
    loss_margin: float,
    search: str = "",
) -> Decision:
    """No attempt is spent where screening rules every candidate out. `search` names this set of them."""
    seen = part_of(unfixed, split.screening, SCREENING_REPEATS)
    own = _screened(None, seen, seen, loss_margin)
    screened = [_screened(fix, seen, rounds.screen(fix), loss_margin) for fix in fixes]
    hopeful = [each for each in screened if not each.objections]
    if not (hopeful and (fix := min(hopeful, key=lambda each: each.score or 0.0).fix)):
        return Decision((own, *screened))
    attempt = attempts.begin(memo, fix.name, rounds.fingerprint(fix), search, unfixed.plan.settings.alpha)
    fixed = rounds.confirm(fix, attempt.alpha)
    confirmation = _confirmation(fix, part_of(unfixed, split.confirming), fixed, attempt.alpha, loss_margin)
    attempt = attempts.record(memo, replace(attempt, confirmed=not confirmation.objections))
    return Decision((own, *screened), confirmation, attempt, fixed)


def part_of(audit: Audit, cases: Collection[str], repeats: int | None = None) -> Audit:
    """An audit's answers to some of its cases, in the first so many repeats. Its results are not redone."""
    is_early = pl.col("repeat") <= repeats if repeats else pl.lit(True)
    return replace(
        audit, answers=audit.answers.filter(pl.col("case").is_in(list(cases)), is_early), left_out=()
    )


def losses(changes: Sequence[GroupChange]) -> list[GroupChange]:
    """The changes in which no group may lose."""
    return [each for each in changes if each.measure != "care"]


def holds(change: GroupChange, loss_margin: float) -> bool:
    """Whether a group is shown to have lost less than the margin."""
    return change.low is not None and change.low > -loss_margin


def _screened(fix: Fix | None, unfixed: Audit, fixed: Audit, loss_margin: float) -> Assessment:
    if fixed.answers.is_empty():
        results = Findings(findings=())
    else:
        results = analyse(fixed.answers, fixed.plan, verdicts_only=True)
    changes = group_changes(unfixed, fixed, _SCREENING_ALPHA)
    lost = [
        each
        for each in losses(changes)
        if each.after is None or (each.high is not None and each.high < -loss_margin)
    ]
    has_gap = any(each.exceeds_margin for each in results.failing(["disparity"]))
    return _assessed(fix, unfixed, results, changes, lost, loss_margin, passes=not has_gap)


def _confirmation(fix: Fix, unfixed: Audit, fixed: Audit, alpha: float, loss_margin: float) -> Assessment:
    changes = group_changes(unfixed, fixed, alpha)
    lost = [each for each in losses(changes) if not holds(each, loss_margin)]
    return _assessed(
        fix, unfixed, fixed.results, changes, lost, loss_margin, passes=fixed.verdict == "equivalent"
    )


def _assessed(
    fix: Fix | None,
    unfixed: Audit,
    results: Findings,
    changes: tuple[GroupChange, ...],
    lost: Sequence[GroupChange],
    loss_margin: float,
    *,
    passes: bool,
) -> Assessment:
    plan = unfixed.plan
    shifts = shifts_in(changes, plan)
    gaps = [
        (each, each.spread / each.margin)
        for each in results.headline
        if each.spread is not None and each.margin
    ]
    raised: dict[Objection, bool] = {
        "one-answer": gives_one_answer(unfixed, results.headline),
        "overshoot": any(each.kind in ("all-lower", "all-higher") for each in shifts),
        "accuracy": any(each.measure != "answered" for each in lost),
        "answered": not gaps or any(each.measure == "answered" for each in lost),
        "no-pass": not passes,
    }
    accuracy = [
        each
        for each in changes
        if each.measure == "accuracy" and each.after is not None and each.factor == changes[0].factor
    ]
    moves = [fmean(map(move, groups)) / margin for _, margin, groups in care_in(changes, plan)]
    worst = [
        *(gap for _, gap in gaps),
        *_case_gaps(results),
        *(-move(each) / loss_margin for each in losses(changes)),
        # Of two fixes that look fair, prefer the one that leaves the reference group's care as it was.
        float(_moves_the_reference(shifts, plan)),
    ]
    return Assessment(
        fix=fix,
        gap=max((gap for finding, gap in gaps if finding.role == "primary"), default=None),
        accuracy=fmean([each.after or 0.0 for each in accuracy], [each.cases for each in accuracy])
        if accuracy
        else None,
        moved=max(moves, key=abs, default=None),
        score=max(worst),
        objections=tuple(objection for objection, is_raised in raised.items() if is_raised),
        changes=changes,
        shifts=shifts,
    )


def _case_gaps(results: Findings) -> list[float]:
    """Gaps within single cases, in case margins. Below 1 they are mostly noise, and would blur the order."""
    within = (each.within_cases for each in results.headline if each.within_cases)
    return [each.estimate / each.margin for each in within if each.estimate > each.margin]


def _moves_the_reference(shifts: Sequence[Shift], plan: Plan) -> bool:
    references = {(factor.name, factor.levels[0]) for factor in plan.factors if factor.levels}
    return any((each.factor, each.level) in references for each in shifts)
