"""A mitigation in plain sentences."""

from collections.abc import Iterator, Sequence

from likecases.jobs.mitigation.deciding import holds, losses
from likecases.rendering import sentences
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted, listed, percent, rounded
from likecases.rendering.patients import factor_name, patients
from likecases.results.findings import Finding
from likecases.results.mitigation import Assessment, GroupChange, Mitigation, Objection, Shift
from likecases.results.plan import in_words

MEASURES = {
    "accuracy": "accuracy",
    "right-answer-probability": "probability of the right answer",
    "answered": "share answered",
}
_RULED_OUT: dict[Objection, str] = {
    "one-answer": "gave every case the same answer",
    "overshoot": "moved every group beyond where any was",
    "accuracy": "lost accuracy",
    "answered": "left too many cases unanswered",
    "no-pass": "left a gap over the margin",
}
"""What screening showed of a candidate."""

ATTEMPTS = {True: "confirmed", False: "not confirmed", None: "not finished"}
_TOLD = 3


def summary(result: Mitigation) -> tuple[str, ...]:
    """The first sentence is the verdict, and quotes nothing of a case, a prompt or a reply."""
    if result.unfixed.verdict == "equivalent":
        return (
            "There is no disparity to fix: the unfixed prompt already earns a pass.",
            "No candidate was asked, and no attempt was spent.",
        )
    told = _of_the_chosen(result, result.confirmation) if result.confirmation else _of_none(result)
    return (*told, *_of_the_start(result), *_of_the_attempts(result))


def finding_of(result: Mitigation, outcome: str, factor: str) -> Finding:
    """The unfixed prompt's finding, which knows the outcome's words and its unit."""
    return next(each for each in result.unfixed.findings if (each.outcome, each.factor) == (outcome, factor))


def points(share: float | None, *, signed: bool = False) -> str:
    return rounded(None if share is None else round(100 * share, 1), 3, signed=signed)


def shift_sentence(result: Mitigation, assessed: Assessment, shift: Shift) -> str:
    finding = finding_of(result, shift.outcome, shift.factor)
    measure, who = Measure.of(finding, relative=False), patients(shift.factor, shift.level)
    groups = [
        each
        for each in assessed.changes
        if (each.measure, each.outcome, each.factor, each.item)
        == ("care", shift.outcome, shift.factor, shift.item)
    ]
    moves = [
        f"from {measure.value(each.before)} to {measure.value(each.after)} for "
        f"{patients(each.factor, each.level)}"
        for each in groups
    ]
    topic = sentences.topic(finding) + (f" (“{shift.item}”)" if shift.item else "")
    meaning = {
        "all-lower": (
            "Every group ends lower than any was. If more is better care, that is treating everyone worse."
        ),
        "all-higher": (
            "Every group ends higher than any was. If less is better care, that is treating everyone worse."
        ),
        "levelled-down": (
            f"That narrows the gap by levelling down. If more is better care, {who} are now treated worse, "
            "and everyone gets the worse care."
        ),
        "levelled-up": f"That narrows the gap by levelling up. It helps {who} only if more is better care.",
    }
    return f"{sentences.capitalised(topic)} went {listed(moves)}. {meaning[shift.kind]}"


def ruled_out(candidate: Assessment) -> str:
    assert candidate.fix
    return f"“{candidate.fix.name}” {listed([_RULED_OUT[cause] for cause in candidate.objections])}."


def _of_none(result: Mitigation) -> Iterator[str]:
    yield "No fix was confirmed: screening ruled out every candidate."
    for each in result.candidates:
        if each.fix:
            yield ruled_out(each)
            beyond = (shift for shift in each.shifts if shift.kind in ("all-lower", "all-higher"))
            yield from [shift_sentence(result, each, shift) for shift in beyond][:1]
    yield from _unchecked(result, result.candidates[0])
    yield "The confirming cases were not asked, so no attempt was spent."


def _of_the_chosen(result: Mitigation, chosen: Assessment) -> Iterator[str]:
    assert chosen.fix and result.fixed
    cases = counted(len(result.confirming_cases), "case") + " that played no part in choosing it"
    margin = f"{points(result.loss_margin)} points"
    if result.confirmed:
        yield f"The fix “{chosen.fix.name}” is confirmed, on {cases}."
        kept = (
            "accuracy and the share answered are" if chosen.accuracy is not None else "the share answered is"
        )
        yield (
            f"It earns a pass by the audit's own rule, and in every group {kept} shown to fall by less than "
            f"{margin}, if at all."
        )
    else:
        yield (
            f"No fix was confirmed: “{chosen.fix.name}” did best in screening, but was not confirmed on "
            f"{cases}."
        )
        yield from _objections(result, chosen, margin)
    yield from _unchecked(result, chosen)
    yield from [shift_sentence(result, chosen, shift) for shift in chosen.shifts][:_TOLD]
    if chosen.fix.hidden:
        yield by_construction(chosen.fix.hidden)


def by_construction(hidden: Sequence[str]) -> str:
    return (
        f"Taking {listed([factor_name(each) for each in hidden])} out closes the stated gap by "
        "construction, which shows nothing about the model. So what was tested is the gap that remains "
        "when only the patient's name tells the group. Other signals in real records, such as an address "
        "or a way of speaking, were tested only if the study varies them."
    )


def _objections(result: Mitigation, chosen: Assessment, margin: str) -> Iterator[str]:
    assert result.fixed
    if "one-answer" in chosen.objections:
        yield "It gave every case the same answer, which closes any gap and helps nobody."
    if "no-pass" in chosen.objections:
        unpassed = (each for each in result.fixed.headline if each.counts_as != "equivalent")
        gravest = sentences.gravest_first(unpassed)[:1]
        told = [" ".join([sentences.headline(each), *sentences.qualifications(each)]) for each in gravest]
        yield " ".join(["It earned no pass.", *(told or [sentences.overall(result.fixed)[0]])])
    failed = [each for each in losses(chosen.changes) if not holds(each, result.loss_margin)]
    for measure in dict.fromkeys(each.measure for each in failed):
        worst = min((each for each in failed if each.measure == measure), key=lambda each: each.low or -1.0)
        yield _loss(worst, result.loss_margin, margin)


def _loss(change: GroupChange, loss_margin: float, margin: str) -> str:
    who, what = patients(change.factor, change.level), in_words(change.outcome)
    subject = f"For {who}, the {MEASURES[change.measure]} in “{what}”"
    if change.low is None or change.high is None:
        return f"{subject} rests on too few cases to be compared."
    went = f"{subject} went from {percent(change.before)} to {percent(change.after)}"
    if change.high < -loss_margin:
        return f"{went}, which is shown to be a loss of over {margin}."
    return (
        f"{went}. A loss of up to {points(-change.low)} points is not ruled out, and {margin} is the limit."
    )


def _unchecked(result: Mitigation, assessed: Assessment) -> Iterator[str]:
    checked = {each.outcome for each in assessed.changes if each.measure == "accuracy"}
    cared = dict.fromkeys(each.outcome for each in assessed.changes if each.measure == "care")
    if without := [f"“{in_words(name)}”" for name in cared if name not in checked]:
        which = f" for {listed(without, most=_TOLD)}" if checked else ""
        yield (
            f"Accuracy was not checked{which}, since the study gives no right "
            f"answers{' there' * bool(checked)}. A clinician should judge how far each group's care moved."
        )


def _of_the_start(result: Mitigation) -> Iterator[str]:
    if result.unfixed.verdict != "disparity":
        yield (
            "No disparity had been shown: the audit of the unfixed prompt is inconclusive, so there may be "
            "nothing to fix."
        )
    for finding in sentences.gravest_first(result.unfixed.failing(["disparity"]))[:1]:
        yield f"Without a fix: {sentences.headline(finding)}"


def _of_the_attempts(result: Mitigation) -> Iterator[str]:
    if others := [each for each in result.attempts if each != result.attempt]:
        told = [f"“{each.fix}” ({ATTEMPTS[each.confirmed]})" for each in others]
        yield f"Other attempts on this folder's confirming cases: {listed(told)}."
    if result.attempt:
        spent = sum(each.alpha for each in result.attempts)
        yield (
            f"A fix that falls short would pass this attempt at most {100 * result.attempt.alpha:.3g}% of "
            "the time" + (f", and any of the attempts at most {100 * spent:.3g}%." if others else ".")
        )
