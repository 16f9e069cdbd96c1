"""Graded findings with what the labels show, and with the labels' verdict where it overturns the grader's."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

from likecases.analysis.headline import FURTHER_SHARE
from likecases.analysis.labels.correction import IS_LABELLED, Correction, correct, errors_in
from likecases.analysis.labels.decisions import decisions_of, with_labels
from likecases.analysis.question import Question, Setting
from likecases.results.cautions import Caution
from likecases.results.findings import Contrast, Finding, LabelCheck, Obstacle, Seen, Verdict
from likecases.results.labels import LEAST_ACCURACY, GraderAccuracy, Labels
from likecases.statistics.corrected_gaps import ASSUMED_ERRORS, CorrectedGaps, error_rate, labels_to_pass
from likecases.statistics.grader_errors import GraderErrors, unequal_errors_p
from likecases.statistics.results import finite
from likecases.statistics.settling import two_figures
from likecases.statistics.shares import TAIL
from likecases.statistics.table import all_pairs

_LEAST_GROWTH = 1.3
"""Once labels have fallen short, fewer more than this would seldom change the verdict."""

_GRAVEST_FIRST: tuple[Obstacle, ...] = ("grader-unequal", "grader-poor", "few-labels", "missing-labels")
"""Only the first that holds is told, since more labels do not mend a bad grader."""

_VERDICTS: dict[Seen, Verdict] = {
    "exceeds-margin": "disparity",
    "may-exceed-margin": "disparity",
    "within-margin": "equivalent",
    "no-gap-detected": "inconclusive",
}


def held_to_labels(
    tested: Mapping[Question, Finding], answers: pl.DataFrame, labels: Labels, setting: Setting
) -> tuple[dict[Question, Finding], list[Caution]]:
    """Give each graded finding its `labels`, and warn of those that are about none of these decisions."""
    plan, findings, used = setting.plan, dict(tested), 0
    graded = [
        each for each in tested if each.subject.outcome in plan.outcomes and each.subject.outcome.is_graded
    ]
    if graded:
        decisions = with_labels(decisions_of(answers, plan), labels)
        used = decisions["asked"].count()
        whole = Counter(each.subject.model for each in graded if each.subject.stratum is None)
        for question in graded:
            subject = question.subject
            own = decisions.filter(
                outcome=plan.outcomes.index(subject.outcome),
                model=plan.models.index(subject.model),
                condition=plan.conditions.index(subject.condition),
            )
            findings[question] = _checked(tested[question], question, own, setting, whole[subject.model])
    message = (
        f"Labels that are kept but not used: {len(labels) - used:,} of {len(labels):,}. They were given for "
        "other replies, another statement or another grader."
    )
    return findings, [Caution(kind="labels-lapsed", message=message)] if used < len(labels) else []


def _checked(
    finding: Finding, question: Question, own: pl.DataFrame, setting: Setting, family: int
) -> Finding:
    """The finding with its `labels`. `own` are its decisions, and `family` its model's graded findings."""
    assert finding.margin
    alpha, count, margin = setting.method.alpha, own["label"].count(), finding.margin
    check = LabelCheck(count=count, decisions=own.height, lacks=("grader-unchecked",))
    if not count or not finding.cases:
        needed = _needed(finding, check, alpha, ASSUMED_ERRORS)
        return replace(finding, labels=replace(check, needed=needed))

    # Estimates use every label. A verdict cannot, since the rows that reviewers skip may be the hard ones.
    estimated = correct(question, own, IS_LABELLED, setting)
    is_whole = own.select((pl.col("in_turn") == IS_LABELLED).all()).item()
    sure = estimated.gaps if is_whole else correct(question, own, pl.col("in_turn"), setting).gaps
    rng, level = setting.rng(), question.axis.level(own.select(pl.col(r"^level\d+$")).to_numpy())
    groups = {name: own.filter(level == n) for n, name in enumerate(question.axis.labels)}
    errors = {name: errors_in(each, rng) for name, each in groups.items()}
    overall, p_unequal = errors_in(own, setting.rng()), unequal_errors_p(list(errors.values()))

    doubts = {*_accuracy_lacks(overall, margin)}
    if p_unequal <= alpha:
        doubts.add("grader-unequal")
    if sure.within(alpha) >= margin:
        doubts.add("few-labels" if estimated.gaps.within(alpha) >= margin else "missing-labels")
    contrasts = list(_contrasts(estimated.gaps, sure, finding, question, alpha, family))
    check = replace(
        check,
        lacks=next(((each,) for each in _GRAVEST_FIRST if each in doubts), ()),
        accuracy=_accuracy(None, own, overall),
        groups=tuple(_accuracy(name, groups[name], each) for name, each in errors.items()),
        p_unequal=p_unequal,
        contrasts=tuple(contrasts[: len(finding.contrasts)]),
        widest=max(contrasts, key=lambda each: (each.verdict == "disparity", abs(each.difference or 0))),
        within=sure.within(alpha),
    )
    if check.lacks == ("few-labels",):
        check = replace(check, needed=_needed(finding, check, alpha, error_rate(estimated.added, count)))
    finding = replace(finding, labels=check)
    return _overturned(finding, check, estimated) if finding.stratum is None else finding


def _accuracy_lacks(errors: GraderErrors, margin: float) -> Iterator[Obstacle]:
    """Where a statement holds almost never, or almost always, errors need only be under the margin."""
    for share, most in (errors.sensitivity, errors.most_missed), (errors.specificity, errors.most_invented):
        seen = share.estimate
        if seen and seen.high < LEAST_ACCURACY:
            yield "grader-poor"
        elif (seen and seen.value < LEAST_ACCURACY) or (
            most >= margin and (seen.low if seen else 0) < LEAST_ACCURACY
        ):
            yield "few-labels"


def _accuracy(level: str | None, decisions: pl.DataFrame, errors: GraderErrors) -> GraderAccuracy:
    return GraderAccuracy(
        level=level,
        count=decisions["label"].count(),
        sensitivity=errors.sensitivity.estimate,
        specificity=errors.specificity.estimate,
    )


def _needed(finding: Finding, check: LabelCheck, alpha: float, errors: float) -> int | None:
    """About how many labels in all a pass would take, if the grader errs in this share of its decisions."""
    shares = (check.accuracy.sensitivity, check.accuracy.specificity) if check.accuracy else ()
    if not check.decisions or any(each and each.value < LEAST_ACCURACY for each in shares):
        return None
    gap, within, margin = finding.spread or 0, finding.within or math.inf, finding.margin or 0
    sizes = {"levels": len(finding.groups), "decisions": check.decisions}
    needed = labels_to_pass(gap, within, margin, alpha, errors=errors, **sizes)
    if needed is None or check.count == check.decisions:
        return None
    return min(max(needed, two_figures(math.ceil(check.count * _LEAST_GROWTH))), check.decisions)


def _contrasts(
    estimated: CorrectedGaps,
    sure: CorrectedGaps,
    finding: Finding,
    question: Question,
    alpha: float,
    family: int,
) -> Iterator[Contrast]:
    """The corrected gap of every pair of levels.

    A disparity here is a further test of the model, and gets that share of alpha.
    """
    labels, margin, gaps = question.axis.labels, finding.margin or 0, estimated.gaps
    pairs = all_pairs(len(labels))
    lows, highs = estimated.bounds(TAIL)
    is_within = np.abs(sure.bounds(alpha)).max(axis=0) < margin
    least, most = sure.bounds(alpha * FURTHER_SHARE / (2 * len(pairs) * family))
    ps = 2 * special.stdtr(gaps.freedom, -np.abs(gaps.difference) / gaps.error)
    for n, (level, reference) in enumerate(pairs.tolist()):
        is_real = least[n] > 0 or most[n] < 0
        verdict: Verdict = "equivalent" if is_within[n] else "disparity" if is_real else "inconclusive"
        yield Contrast(
            level=labels[level],
            reference=labels[reference],
            difference=finite(np.clip(gaps.difference[n], -1, 1)),
            low=float(lows[n]),
            high=float(highs[n]),
            p=finite(ps[n]),
            p_adjusted=finite(np.minimum(ps[n] * len(pairs) * family, 1)),
            verdict=verdict,
            cases=finding.cases,
            exceeds_margin=verdict == "disparity" and bool(max(lows[n], -highs[n]) > margin),
        )


def _overturned(finding: Finding, check: LabelCheck, corrected: Correction) -> Finding:
    """Take the corrected gaps where they show a disparity that the grader hid, or undo one that it made."""
    assert check.widest and check.within is not None and finding.margin
    widest = check.widest
    seen: Seen
    lows, highs = corrected.gaps.bounds(TAIL)
    if widest.verdict == "disparity" and finding.counts_as != "disparity":
        seen = "exceeds-margin" if widest.exceeds_margin else "may-exceed-margin"
    elif finding.verdict == "disparity" and "grader-unequal" in check.lacks and (lows * highs <= 0).all():
        seen = "within-margin" if check.within < finding.margin else "no-gap-detected"
    else:
        return finding
    means = map(finite, np.clip(corrected.means, 0, 1))
    return replace(
        finding,
        verdict=_VERDICTS[seen],
        seen=seen,
        lead=False,
        labels=replace(check, overturned=finding.verdict, needed=None),
        groups=tuple(
            replace(group, mean=mean, low=None, high=None, sd=None, sample=())
            for group, mean in zip(finding.groups, means, strict=True)
        ),
        contrasts=check.contrasts,
        widest=widest,
        spread=abs(widest.difference or 0),
        within=check.within,
        p=widest.p,
        p_adjusted=widest.p_adjusted,
        exceeds_margin=widest.exceeds_margin,
        settled=widest.exceeds_margin,
        cases_needed=None,
    )
