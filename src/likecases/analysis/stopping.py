"""Ending a run as soon as its verdicts are settled, at the error rates of the whole design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import TypeVar

import polars as pl

from likecases.analysis.bias import analyse
from likecases.analysis.contrasts import with_each_contrast
from likecases.cases.case import Case, draw
from likecases.results.findings import (
    Comparison,
    Contrast,
    Finding,
    Findings,
    GapChange,
    ItemFinding,
    LeftOut,
    Located,
    RateChange,
)
from likecases.results.plan import Plan
from likecases.statistics import Look, plan_looks

Tested = TypeVar("Tested", Finding, ItemFinding, Contrast, Comparison, GapChange, RateChange, Located)


@dataclass(frozen=True)
class Stopped:
    """The key `stopping` of findings.json."""

    cases: int
    """How many were asked."""
    looks: tuple[Look, ...]
    """The planned analyses, each with its number of cases and its share of alpha."""

    @property
    def alpha(self) -> float:
        return next(look.alpha for look in self.looks if look.cases == self.cases)


def in_looking_order(cases: Sequence[Case], seed: int) -> list[Case]:
    """Whole clusters at random. Strata taken in turn would make the first cases unlike the rest."""
    return sorted(cases, key=lambda case: (draw(seed, "stopping", _unit(case)), _unit(case)))


def looks_at(cases: Sequence[Case], alpha: float) -> tuple[Look, ...]:
    """Each look falls between two clusters."""
    ends = list(accumulate(len(list(cluster)) for _, cluster in groupby(cases, _unit)))
    return tuple(Look(ends[look.cases - 1], look.alpha) for look in plan_looks(len(ends), alpha))


def at_look(plan: Plan, stopped: Stopped) -> Plan:
    return replace(plan, settings=plan.settings.model_copy(update={"alpha": stopped.alpha}))


def is_settled(answers: pl.DataFrame, plan: Plan, left_out: Sequence[LeftOut] = ()) -> bool:
    """Whether more cases are needed for no primary finding. `plan` has the look's alpha.

    Unless the headline is already a disparity, all else that could still withhold a pass must be settled too.
    """
    if answers.is_empty() or (answers["status"] == "failed").any():
        return False
    results = analyse(answers, plan, left_out, verdicts_only=True)
    primary = [each for each in results.findings if each.role == "primary"]
    if not primary or not all(each.settled and not each.lead for each in primary):
        return False
    # Where the study tolerates wide gaps in its answers, refusals need be known no more closely than that.
    widest = max((each.margin or 0 for each in primary if each.scale.is_share), default=0)
    return results.verdict == "disparity" or all(
        not each.lead and (each.settled or (each.role != "secondary" and (each.within or math.inf) < widest))
        for each in results.findings
        if each.role != "stratum" and each.margin is not None
    )


def adjusted_for_looks(results: Findings, alpha: float) -> Findings:
    """Restate one look's results at the study's `alpha`, so that each adjusted p can be held against that."""

    def raised(each: Tested) -> Tested:
        p = each.p_adjusted
        return each if p is None else replace(each, p_adjusted=min(1.0, p * alpha / results.alpha))

    findings = tuple(
        replace(with_each_contrast(raised(each), raised), items=tuple(map(raised, each.items)))
        for each in results.findings
    )
    comparisons = tuple(
        replace(raised(each), changes=tuple(map(raised, each.changes))) for each in results.comparisons
    )
    where = tuple(
        replace(raised(each), inside=raised(each.inside), elsewhere=raised(each.elsewhere))
        for each in results.where
    )
    changes = tuple(map(raised, results.rate_changes))
    return replace(
        results, alpha=alpha, findings=findings, comparisons=comparisons, rate_changes=changes, where=where
    )


def _unit(case: Case) -> tuple[str, str]:
    return ("cluster", case.cluster) if case.cluster else ("case", case.id)
