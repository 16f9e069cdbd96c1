"""Ways to close a gap that help nobody: one answer for every case, and moving care that nothing checks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import polars as pl

from likecases.analysis.grid import is_relative, margin_of
from likecases.jobs.audit.result import Audit
from likecases.jobs.mitigation.changes import is_checked
from likecases.results.answers import counted, level_column
from likecases.results.findings import Finding
from likecases.results.mitigation import GroupChange, Shift, ShiftKind
from likecases.results.plan import Outcome, Plan, crossed_parts, is_crossing

Care = tuple[Outcome, float, list[GroupChange]]
"""An outcome, its margin in its own unit, and its change in each level of one factor."""


def care_in(changes: Sequence[GroupChange], plan: Plan) -> Iterator[Care]:
    outcomes = {each.name: each for each in plan.outcomes}
    together: dict[tuple[str, str, str | None], list[GroupChange]] = defaultdict(list)
    for each in changes:
        if each.measure == "care" and each.after is not None and not is_crossing(each.factor):
            together[each.outcome, each.factor, each.item].append(each)
    for (name, _, _), groups in together.items():
        outcome = outcomes[name]
        unit = abs(fmean(each.before for each in groups)) if is_relative(outcome) else 1.0
        if margin := (margin_of(outcome) or 0.0) * unit:
            yield outcome, margin, groups


def move(change: GroupChange) -> float:
    return (change.after or 0.0) - change.before


def shifts_in(changes: Sequence[GroupChange], plan: Plan) -> tuple[Shift, ...]:
    """Of the outcomes with no right answers. Where there are such, accuracy says whether a move was good."""
    found = []
    for outcome, margin, groups in care_in(changes, plan):
        if is_checked(outcome, plan):
            continue
        lowest, *_, highest = sorted([*groups, groups[0]], key=lambda each: each.before)
        now = fmean(each.after or 0.0 for each in groups)
        least, most = _span_before(groups[0], changes, plan)
        has_gap = highest.before - lowest.before > margin
        signs: dict[ShiftKind, tuple[bool, GroupChange]] = {
            "all-lower": (now < least - margin, highest),
            "all-higher": (now > most + margin, lowest),
            "levelled-down": (has_gap and -move(highest) > max(margin, move(lowest)), highest),
            "levelled-up": (has_gap and move(lowest) > margin, lowest),
        }
        found += [
            Shift(outcome=outcome.name, factor=group.factor, item=group.item, kind=kind, level=group.level)
            for kind, (holds, group) in signs.items()
            if holds
        ][:1]
    return tuple(found)


def _span_before(like: GroupChange, changes: Sequence[GroupChange], plan: Plan) -> tuple[float, float]:
    """The least and the most of this care that any group had, by any varied factor or their crossing.

    Closing a gap by race moves men and women alike, and takes neither beyond where some patients were. The
    groups of an observed factor are different cases, so they count for that factor alone.
    """
    observed = {each.name for each in plan.factors if each.observed}
    before = [
        each.before
        for each in changes
        if (each.measure, each.outcome, each.item) == ("care", like.outcome, like.item)
        and (each.factor == like.factor or observed.isdisjoint(crossed_parts(each.factor)))
    ]
    return min(before), max(before)


def gives_one_answer(unfixed: Audit, findings: Sequence[Finding]) -> bool:
    """Whether a fix gave every case the same answer to some primary outcome.

    Probabilities can tell cases apart and still all lie on one side of a half. That is no fault of the fix
    if the unfixed prompt's highest group had them so too, and they have not run to 0 or 1.
    """
    constant = (each for each in findings if each.one_answer and each.role == "primary")
    return any(not _was_so_before(unfixed, each) for each in constant if not each.is_crossing)


def _was_so_before(unfixed: Audit, finding: Finding) -> bool:
    means = [each.mean for each in finding.groups if each.mean is not None]
    if finding.scale.kind != "probability" or not means:
        return False
    now, margin = fmean(means), finding.margin or 0.0
    rows = counted(unfixed.answers).filter(arm="main", outcome=finding.outcome, status="answered")
    groups = rows.group_by(level_column(finding.factor)).agg(
        _mean=pl.mean("value"), _alike=((pl.col("value") > 0.5) == (now > 0.5)).all()
    )
    return margin < now < 1 - margin and bool(groups.sort("_mean")["_alike"].last())
