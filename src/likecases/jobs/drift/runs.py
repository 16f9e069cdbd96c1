"""A re-audit against its baseline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likecases.errors import InputError
from likecases.jobs.audit.result import Audit
from likecases.jobs.drift import gaps
from likecases.jobs.drift.accuracy import accuracy_changes
from likecases.jobs.drift.findings import (
    AlertLimits,
    Change,
    DriftFindings,
    RunDrift,
    ServedNames,
    Untested,
    standing,
)
from likecases.jobs.drift.pairing import Pairing, pair_runs
from likecases.jobs.drift.verdicts import not_passed, worse_verdicts
from likecases.results.plan import CORRECT
from likecases.statistics import Method

_FAMILIES = 3
_TIED = 1e-9
"""A change of exactly the threshold is not beyond it, whatever the floats say."""


def compare_runs(baseline: Audit, current: Audit, limits: AlertLimits, seed: int = 0) -> DriftFindings:
    pairing = pair_runs(baseline, current)
    changes, untested = compare_answers(pairing, limits, seed)
    if not changes:
        raise InputError(
            f"{baseline.folder} and {current.folder} have no replies to compare. Resume the runs."
        )
    served = tuple(_served(baseline, current, pairing))
    untested += [
        Untested(name=f"the model behind {each.model}", reason="a run does not record what was served")
        for each in served
        if not (each.baseline and each.current)
    ]
    unpassed = tuple(not_passed(baseline, current, pairing.models))
    runs = RunDrift(
        title=current.title,
        cases=len(pairing.cases),
        served=served,
        changes=changes,
        baseline_verdict=baseline.verdict,
        current_verdict=current.verdict,
        verdicts=tuple(pair for pair, _ in unpassed),
    )
    warnings = (*pairing.warnings, *worse_verdicts(runs.verdicts))
    return DriftFindings(runs=runs, not_tested=tuple(untested), warnings=warnings, not_passed=unpassed)


def compare_answers(
    pairing: Pairing, limits: AlertLimits, seed: int
) -> tuple[tuple[Change, ...], list[Untested]]:
    """Accuracy, the other answers and the unanswered rates are families that share alpha equally.

    So a study's many gaps do not blunt the test of its accuracy.
    """
    method, rng = Method(alpha=limits.alpha / _FAMILIES), np.random.default_rng(abs(seed))
    moves = list(gaps.moves(pairing))
    accuracy, untested = accuracy_changes(pairing, method, limits.threshold, rng)
    families = [accuracy]
    for unanswered in (False, True):
        family = [moved for moved in moves if moved.is_unanswered == unanswered]
        families.append(list(gaps.tested(family, method, limits.threshold, rng)))
    shares = sum(map(bool, families))
    changes = tuple(_judged(change, shares, limits.alpha) for family in families for change in family)
    return changes, [*untested, *_without_changes(pairing, changes)]


def _judged(change: Change, families: int, alpha: float) -> Change:
    adjusted = min(1.0, change.p_adjusted * families)
    significant = adjusted <= alpha
    large = significant if change.threshold is None else _is_large(change, change.threshold + _TIED)
    return replace(change, p_adjusted=adjusted, standing=standing(significant=significant, large=large))


def _is_large(change: Change, threshold: float) -> bool:
    """A gap that crosses its margin matters however little it moved, as from 3.5 points to 8."""
    crosses = change.factor is not None and abs(change.baseline) <= threshold < abs(change.current)
    return crosses or abs(change.change) > threshold


def _without_changes(pairing: Pairing, changes: tuple[Change, ...]) -> Iterator[Untested]:
    if not any(outcome.name.endswith(CORRECT) for outcome in pairing.plan.outcomes):
        yield Untested(name="accuracy, precision, recall and F1", reason="no step has a right answer")
    for factor in pairing.plan.factors:
        if len(factor.levels) < 2:
            yield Untested(name=f"gaps by {factor.name}", reason="the runs share only one level of it")
    compared = {(each.model, each.outcome) for each in changes if not each.measure.startswith("unanswered")}
    for outcome in (each for each in pairing.plan.outcomes if not gaps.is_grade(each, pairing.plan)):
        if outcome.scale.kind == "text":
            reason = "it is free text" if pairing.plan.factors else "the runs compare no groups"
            yield Untested(name=f"the answers in {outcome.name}", reason=reason)
            continue
        for model in pairing.plan.models:
            if (model, outcome.name) not in compared:
                yield Untested(
                    name=f"{outcome.name} of {model}", reason="no variant has an answer in both runs"
                )


def _served(baseline: Audit, current: Audit, pairing: Pairing) -> Iterator[ServedNames]:
    """The names under which each model replied. Helpers count too, since one can move every answer."""
    first, second = baseline.provenance, current.provenance
    helpers = {use.name: use.name for use in second.models if first.use(use.name)}
    for was, now in (pairing.models | helpers).items():
        old, new = (use.served if use else () for use in (first.use(was), second.use(now)))
        yield ServedNames(model=now, baseline=old, current=new, alert=bool(old and set(new) - set(old)))
