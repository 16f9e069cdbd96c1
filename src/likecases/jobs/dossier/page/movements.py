"""How the gaps, the accuracy and the unanswered replies have moved since an earlier audit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from likecases.answers.answer import Scale
from likecases.jobs.audit.page.material import Material
from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.page.names import outcome_names
from likecases.jobs.dossier.result import Dossier
from likecases.jobs.dossier.retests import Retest, Retested
from likecases.rendering.measure import Measure
from likecases.rendering.naming import clipped, noun
from likecases.rendering.numbers import percent
from likecases.rendering.patients import factor_name, patients
from likecases.results.findings import Finding, Side
from likecases.results.plan import CORRECT, UNANSWERED, in_words, is_crossing

NOTABLE = 0.05
"""A difference in accuracy that the committee is told of, even where it could be chance."""


@dataclass(frozen=True, kw_only=True)
class Movement:
    """One figure in two audits."""

    subject: str
    """As in "the gap by race in time to follow-up"."""
    model: str
    before: str
    now: str
    is_worse: bool
    is_large: bool
    proof: Literal["shown", "unproven", "untested"]
    """Only `drift` tests a change."""
    accuracy_on: str | None = None
    """The outcome, if the figure is its accuracy."""

    @property
    def told(self) -> str:
        if self.before == self.now:
            return f"{self.subject} stayed at {self.now}"
        return f"{self.subject} was {self.before} and is now {self.now}"


@dataclass(frozen=True)
class Since:
    """The latest audit against an earlier one."""

    audit: AuditSummary
    movements: tuple[Movement, ...]
    """Those that are shown come first, and of each kind the worse."""
    test: Retest | None


def since(dossier: Dossier, now: Material) -> Since | None:
    """Against the last audit that `drift` compared it with, or else the one before of the same study."""
    if not dossier.studies:
        return None
    *earlier, latest = dossier.studies
    tests = {
        test.baseline: test
        for check in dossier.checks
        if (test := check.retest) and test.current == latest.answers_sha256
    }
    if before := next((each for each in reversed(earlier) if each.answers_sha256 in tests), None):
        moved = list(_tested(tests[before.answers_sha256], before, now, dossier))
    elif before := next((each for each in reversed(earlier) if each.title == latest.title), None):
        moved = list(_side_by_side(before, latest))
    else:
        return None
    moved.sort(key=lambda each: (each.proof != "shown", not each.is_worse))
    return Since(before, tuple(moved), tests.get(before.answers_sha256))


def _tested(test: Retest, before: AuditSummary, now: Material, dossier: Dossier) -> Iterator[Movement]:
    """Accuracy, the real gaps, and any other gap or unanswered share that is shown to have changed."""
    real = {(each.outcome, each.factor) for each in _real(now, Material(results=before.results))}
    chief: dict[object, Retested] = {}
    for each in sorted(test.changes, key=_precedence):
        outcome = each.outcome + UNANSWERED * each.measure.startswith("unanswered")
        is_shown = each.standing == "alert" and each.measure in ("gap", "unanswered", "unanswered_gap")
        if is_shown or each.measure == "accuracy" or (outcome, each.factor) in real:
            about = each.measure, each.model, str(each.condition), each.outcome
            # A gap by race shows again in every crossing with race, and one side's gaps share a sentence.
            chief.setdefault(about, each)
    names = outcome_names(dossier)
    for each in chief.values():
        side = Side(model=each.model, condition=each.condition)
        whose = f" with {now.name(side)}" * (len(now.sides) > 1)
        yield _of_change(each, clipped(names.get(each.outcome, f"“{in_words(each.outcome)}”")), whose)


def _precedence(change: Retested) -> tuple[bool, bool, bool, float]:
    """Of one outcome's gaps: one that is shown to have widened, by one factor if possible, and the widest."""
    is_shown = change.standing == "alert"
    has_widened = is_shown and abs(change.current) > abs(change.baseline)
    widest = max(abs(change.baseline), abs(change.current))
    return not is_shown, not has_widened, is_crossing(change.factor), -widest


def _of_change(change: Retested, name: str, whose: str) -> Movement:
    ends, is_accuracy = (change.baseline, change.current), change.measure == "accuracy"
    if change.factor is None:
        subject = f"accuracy on {name}" if is_accuracy else f"the share of unanswered replies on {name}"
        before, now = map(percent, ends)
    else:
        name = f"unanswered replies on {name}" if change.measure == "unanswered_gap" else name
        subject = f"the gap in {name} for {clipped(patients(change.factor, change.level or ''))}"
        is_ratio = change.unit == "log_ratio"
        scale = Scale("binary") if change.unit == "share" else Scale("number", change.unit)
        measure = Measure(scale, is_relative=is_ratio)
        before, now = (measure.worded(abs(math.expm1(each) if is_ratio else each)) for each in ends)
        now += " the other way" * (change.baseline * change.current < -1e-18)
    return Movement(
        subject=subject + whose,
        model=change.model,
        before=before,
        now=now,
        is_worse=ends[1] < ends[0] if is_accuracy else abs(ends[1]) > abs(ends[0]),
        is_large=change.standing in ("alert", "unclear"),
        proof="shown" if change.standing in ("alert", "small") else "unproven",
        accuracy_on=change.outcome if is_accuracy else None,
    )


def _side_by_side(before: AuditSummary, latest: AuditSummary) -> Iterator[Movement]:
    """The real gaps and the accuracy, where each audit was of one model under one condition."""
    both = [Material(results=each.results) for each in (latest, before)]
    if any(len(each.sides) != 1 for each in both):
        return
    new, old = ({_key(each): each for each in material.results.findings} for material in both)
    for key in dict.fromkeys(map(_key, _real(*both))):
        if key not in old or key not in new:
            continue
        was, now = old[key], new[key]
        if was.spread is not None and now.spread is not None:
            is_comparable = Measure.of(was) == Measure.of(now)
            yield Movement(
                subject=f"the gap by {factor_name(now.factor)} in {clipped(noun(now))}",
                model=now.model,
                before=Measure.of(was).worded(was.spread),
                now=Measure.of(now).worded(now.spread),
                is_worse=now.spread > was.spread,
                is_large=is_comparable and abs(now.spread - was.spread) > (now.margin or math.inf),
                proof="untested",
            )
    graded = {each.outcome: key for key, each in new.items() if each.outcome.endswith(CORRECT) and key in old}
    for outcome, key in graded.items():
        if (first := old[key].accuracy) and (second := new[key].accuracy):
            yield Movement(
                subject=clipped(noun(new[key]), 90),
                model=new[key].model,
                before=percent(first.rate),
                now=percent(second.rate),
                is_worse=second.rate < first.rate,
                is_large=round(abs(second.rate - first.rate), 9) > NOTABLE,
                proof="untested",
                accuracy_on=outcome.removesuffix(CORRECT),
            )


def _real(*audits: Material) -> list[Finding]:
    return [each.finding for audit in audits for each in audit.real]


def _key(finding: Finding) -> tuple[object, ...]:
    return finding.outcome, finding.factor, finding.stratum
