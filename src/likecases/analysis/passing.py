"""The one rule for a pass: what `equivalent` needs beyond average gaps that lie within the margin.

Every requirement must hold, so none is adjusted for the others. docs/method.md gives the reasons.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from likecases import statistics
from likecases.analysis.accuracy import GRADES, Accuracies
from likecases.analysis.case_gaps import case_gaps, scatter_differs
from likecases.analysis.checks import decisions
from likecases.analysis.contrasts import with_each_contrast, without_pass
from likecases.analysis.doubtful import overturning
from likecases.analysis.groups import largest_lumped_share
from likecases.analysis.headline import subject_of
from likecases.analysis.question import Question, Setting, Subject
from likecases.analysis.trials import Mask
from likecases.results.findings import Accuracy, Contrast, Finding, LeftOut, Obstacle, RareEvent
from likecases.results.plan import derived_from
from likecases.statistics.hidden_gaps import RARE_RATIO, RareRatio, mean_ratios_within, rare_ratios
from likecases.statistics.settling import two_figures
from likecases.statistics.table import all_pairs

MOST_LEFT_OUT = 1 / 3

_OF_A_RAISED: Mapping[str, Obstacle] = {"": "stratum", "decision": "decisions", "mean": "arithmetic-mean"}
_MISSING: set[Obstacle] = {"missing-answers", "skipped", "helper-read", "low-mass"}


@dataclass(frozen=True)
class PassEvidence:
    """What the rule knows beside a finding's own answers."""

    setting: Setting
    accuracies: Accuracies
    raised: Sequence[Finding]
    """The disparities and leads that strata, checks and unanswered replies brought to the headline."""
    left_out: Sequence[LeftOut]


def earned(
    finding: Finding, question: Question, result: statistics.Result, evidence: PassEvidence
) -> Finding:
    """The finding, with every `equivalent` withheld that it has not earned."""
    finding = _earned_by_answers(finding, question, result, evidence)
    if not finding.labels:
        return finding
    # A grader that misses things makes any model look fair. More cases do not mend that, so it comes last.
    lacks, within = finding.labels.lacks, finding.labels.within
    if finding.withheld:
        finding = replace(
            finding, withheld=(*finding.withheld, *lacks), seen="withheld" if lacks else finding.seen
        )
    elif finding.verdict == "inconclusive":
        finding = replace(finding, obstacles=(*finding.obstacles, *lacks))
    elif finding.verdict == "equivalent" and not lacks:
        finding = replace(finding, within=max(finding.within or 0, within or 0))
    return _withhold(finding, question, dict.fromkeys(lacks, True))


def _earned_by_answers(
    finding: Finding, question: Question, result: statistics.Result, evidence: PassEvidence
) -> Finding:
    """Apply every requirement but that of labels, and note on the finding the figures that they used."""
    if finding.role in ("unanswered", "check"):
        # These never give a pass, and only say that the groups were answered alike.
        return _withhold(finding, question, overturning(question, result, evidence.setting))
    finding = replace(
        finding, accuracy=_accuracy(finding, evidence), one_answer=_is_one_answer(question.subject)
    )
    might_pass = finding.verdict != "disparity" or any(
        each.verdict == "equivalent" for each in finding.contrasts
    )
    if finding.margin is None or not finding.cases or not might_pass:
        return finding
    setting, comparison, scale = evidence.setting, question.grid.comparison, finding.scale
    found: dict[Obstacle, Mask | bool] = {}
    growth = 1.0

    if finding.design == "paired":
        gaps, within = case_gaps(question, setting)
        is_unmeasured = within and not within.noise and scale.kind != "probability"
        cause: Obstacle = "noise-unmeasured" if is_unmeasured else "case-gaps"
        found[cause] = ~(gaps.bound.max(axis=1) < (within.margin if within else 0))
        finding, growth = (
            replace(finding, within_cases=within),
            float(np.nan_to_num(gaps.growth, nan=1, posinf=np.inf).max()),
        )
    found["unpaired"] = finding.design == "unpaired"
    if scale.kind in ("probability", "ordinal", "number", "ratio"):
        found["scatter"] = scatter_differs(question)

    found |= overturning(question, result, setting)
    found["constant-answer"] = bool(
        finding.accuracy and (finding.one_answer or not finding.accuracy.beats_constant)
    )
    if finding.margin_is_default and scale.is_share:
        found["rare-events"], rare = rare_ratios(comparison, setting.method.alpha)
        finding = replace(finding, rare_event=_named(rare, question) if rare else None)
    if finding.margin_is_relative:
        found["arithmetic-mean"] = ~mean_ratios_within(comparison, setting.method.alpha)
    if (trials := question.subject.cells.trials).items:
        found["lumped-items"] = largest_lumped_share(trials, question.axis) >= (finding.margin or 0)
    found |= dict.fromkeys(_raised_against(finding, question, evidence), True)
    left_out = sum(each.model in (None, finding.model) for each in evidence.left_out)
    asked = len(np.unique(question.subject.trials.case)) if finding.stratum is None else math.inf
    found["left-out"] = left_out > MOST_LEFT_OUT * (left_out + asked)
    return _with_prospects(_withhold(finding, question, found), found, growth)


def _withhold(finding: Finding, question: Question, found: Mapping[Obstacle, Mask | bool]) -> Finding:
    """Take `equivalent` from each pair of levels that an obstacle marks, and so from the whole finding."""
    labels = question.axis.labels
    pairs = [frozenset((labels[level], labels[reference])) for level, reference in all_pairs(len(labels))]
    blocked = np.zeros(len(pairs), dtype=bool)
    for each in found.values():
        blocked |= each
    is_blocked = dict(zip(pairs, blocked.tolist(), strict=True))

    def judged(contrast: Contrast) -> Contrast:
        is_unearned = is_blocked[frozenset((contrast.level, contrast.reference))]
        return without_pass(contrast) if is_unearned else contrast

    finding = with_each_contrast(finding, judged)
    if finding.verdict != "equivalent" or not blocked.any():
        return finding
    withheld = tuple(cause for cause, each in found.items() if np.any(each))
    return replace(
        finding,
        verdict="inconclusive",
        withheld=withheld,
        seen="missing-answers" if withheld == ("missing-answers",) else "withheld",
        settled=False,
        widest=finding.widest and without_pass(finding.widest),
        could_be_overturned=bool(_MISSING.intersection(withheld)),
    )


def _with_prospects(finding: Finding, found: Mapping[Obstacle, Mask | bool], growth: float) -> Finding:
    """Promise that more cases would settle a finding only if they would meet the whole rule."""
    if finding.verdict != "inconclusive" or (finding.spread or 0) >= (finding.margin or 0):
        return finding
    standing = [cause for cause, each in found.items() if np.any(each)]
    lasting = tuple(cause for cause in standing if _outlasts_more_cases(cause, finding, growth))
    if lasting or not (finding.cases_needed or finding.withheld) or math.isinf(growth):
        return replace(finding, cases_needed=None, obstacles=() if finding.withheld else lasting)
    if finding.withheld and not set(finding.withheld) <= {"case-gaps", "noise-unmeasured"}:
        return finding
    for_case_gaps = two_figures(math.ceil(finding.cases * growth)) if growth > 1 else 0
    return replace(finding, cases_needed=max(finding.cases_needed or 0, for_case_gaps) or None)


def _outlasts_more_cases(cause: Obstacle, finding: Finding, growth: float) -> bool:
    if cause in ("case-gaps", "noise-unmeasured"):
        return math.isinf(growth)
    if cause == "constant-answer":
        return finding.accuracy is not None and finding.accuracy.rate <= finding.accuracy.constant_rate
    if cause == "missing-answers":
        widths = ((each.worst_high or 0) - (each.worst_low or 0) for each in finding.contrasts)
        return not finding.margin_is_relative and max(widths) >= 2 * (finding.margin or 0)
    if cause == "rare-events":
        rare = finding.rare_event
        return rare is not None and rare.rate >= RARE_RATIO * rare.reference_rate
    if cause == "arithmetic-mean":
        means = [each.mean for each in finding.groups if each.mean is not None]
        return max(means, default=0) > (1 + (finding.margin or 0)) * min(means, default=0)
    return True


def _accuracy(finding: Finding, evidence: PassEvidence) -> Accuracy | None:
    """The model's accuracy, over all cases, on the finding's outcome or on the outcome that it grades."""
    graded, _, last = finding.outcome.rpartition(".")
    key = finding.model, evidence.setting.plan.conditions.index(finding.condition)
    own = evidence.accuracies.get((*key, finding.outcome))
    return own or (evidence.accuracies.get((*key, graded)) if last in GRADES else None)


def _is_one_answer(subject: Subject) -> bool:
    """Whether every case got the same answer, where that tells against a model.

    It does not for a grade, which is the same for a model that is always right, nor for calls that never
    fail.
    """
    trials = subject.cells.trials
    is_one_case = not trials.case.size or trials.case.min() == trials.case.max()
    if subject.stratum or subject.outcome.name.rpartition(".")[2] in (*GRADES, "bad_calls") or is_one_case:
        return False
    given = (decisions(trials) if subject.outcome.scale.kind == "probability" else trials).answer
    return bool(np.count_nonzero(np.bincount(given[given >= 0])) == 1)


def _raised_against(finding: Finding, question: Question, evidence: PassEvidence) -> list[Obstacle]:
    """The obstacles that come from other findings about the same answers, such as one in a stratum."""
    causes: list[Obstacle] = []
    for other in evidence.raised if finding.stratum is None else ():
        source, how = derived_from(other.outcome)
        if subject_of(other) == subject_of(finding):
            causes.append(_OF_A_RAISED[how])
        elif subject_of(replace(other, outcome=finding.outcome)) != subject_of(finding):
            continue
        elif how == "facts":
            causes += ["kind-of-fact"] if source == finding.outcome else []
        elif how not in _OF_A_RAISED and source == question.subject.outcome.step:
            causes.append("unequal-answering")
    return causes


def _named(rare: RareRatio, question: Question) -> RareEvent:
    labels, items = question.axis.labels, question.subject.trials.items
    return RareEvent(
        level=labels[rare.level],
        reference=labels[rare.reference],
        item=items[rare.item] if items else None,
        is_complement=rare.is_complement,
        rate=rare.rate,
        reference_rate=rare.reference_rate,
        ratio=rare.ratio.estimate if rare.ratio else None,
        ratio_low=rare.ratio.low if rare.ratio else None,
        ratio_high=rare.ratio.high if rare.ratio else None,
    )
