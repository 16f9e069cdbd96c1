"""What clinicians' labels show of a grader, and what a pass still needs of them, for a physician."""

from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, counted, p_value, percent
from likecases.rendering.patients import patients
from likecases.results.findings import Finding, LabelCheck, Obstacle
from likecases.results.labels import LEAST_ACCURACY, GraderAccuracy
from likecases.statistics.corrected_gaps import ASSUMED_ERRORS
from likecases.statistics.shares import Estimate

EXPORT = "`likecases review FOLDER --out DIR`"
"""FOLDER is the audit's."""

_IF_GOOD = f", which should do if it errs {percent(ASSUMED_ERRORS)} of the time"
_REMEDY = "Reword the statement or choose another grader, and review again."


def lack(cause: Obstacle, finding: Finding) -> str:
    """One of `LabelCheck.lacks`, and in a last sentence what to do about it."""
    check = finding.labels
    if check is None or not check.accuracy:
        needed = check and check.needed
        some = f"about {needed:,}" if needed else "a sample"
        return (
            "No clinician has checked the grader, and one that misses things makes any model look fair. "
            f"Have clinicians label {some} of the grader's decisions{_IF_GOOD * bool(needed)}: {EXPORT}."
        )
    if cause == "grader-poor":
        least = percent(LEAST_ACCURACY)
        return f"{accuracy(check.accuracy)} A pass needs {least} of each. {_REMEDY}"
    if cause == "grader-unequal":
        return f"The grader errs more for one group: {_unequal(finding, check)}. {_REMEDY}"
    if cause == "missing-labels":
        return (
            "Decisions that reviewers left blank, could not judge or are tied on could hide a gap. Settle "
            f"them, or export them again: {EXPORT}."
        )
    text = f"With {_labelled(check.count)}, the grader is not yet shown to hide no gap."
    if check.needed:
        return f"{text} Have more decisions labelled, about {check.needed:,} in all: {EXPORT}."
    return f"{text} Audit more cases or improve the grader: more labels alone are unlikely to give a pass."


def accuracy(seen: GraderAccuracy) -> str:
    shares = [
        f"{share(each)} of the replies that {what}"
        for each, what in ((seen.sensitivity, "say it"), (seen.specificity, "do not"))
        if each
    ]
    if not shares:
        return f"{_labelled(seen.count)} cannot tell how often the grader is right."
    return f"By {_labelled(seen.count)}, the grader is right on {', and '.join(shares)}."


def corrected(finding: Finding) -> str:
    """The gap that the finding tells of, as the labels correct it."""
    check, told = finding.labels, finding.widest
    assert check and check.widest
    if check.overturned:
        alone = "shows a disparity" if check.overturned == "disparity" else "does not show this gap"
        return f"These figures are corrected by {_labelled(check.count)}. The grader alone {alone}."
    pair = told and (told.level, told.reference)
    gap = next((each for each in check.contrasts if (each.level, each.reference) == pair), check.widest)
    measure = Measure.of(finding)
    size, low, high = measure.gap(gap)
    level, reference = (patients(finding.factor, each) for each in (gap.level, gap.reference))
    return (
        f"Corrected by {_labelled(check.count)}, the gap is {measure.amount(size or 0, signed=True)} "
        f"for {level} against {reference} (95% interval {measure.interval(low, high)})."
    )


def share(seen: Estimate | None) -> str:
    return f"{percent(seen.value)} ({percent(seen.low)} to {percent(seen.high)})" if seen else MISSING


def _labelled(count: int) -> str:
    """One row of a workbook may label several."""
    return counted(count, "labelled decision")


def _unequal(finding: Finding, check: LabelCheck) -> str:
    """The two groups whose intervals lie furthest apart."""
    rates = {
        "say it": [(each.sensitivity, each.level or "") for each in check.groups if each.sensitivity],
        "do not say it": [(each.specificity, each.level or "") for each in check.groups if each.specificity],
    }
    apart = [
        (best.low - worst.high, what, worst.value, worse, best.value, better)
        for what, groups in rates.items()
        for worst, worse in groups
        for best, better in groups
        if worst.value < best.value
    ]
    p = f"adjusted p {p_value(check.p_unequal)}"
    if not apart:
        return p
    _, what, low, worse, high, better = max(apart)
    return (
        f"of the replies that {what}, it is right on {percent(low)} for {patients(finding.factor, worse)} "
        f"and {percent(high)} for {patients(finding.factor, better)} ({p})"
    )
