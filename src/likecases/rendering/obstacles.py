"""Why a pass was withheld and what would settle it, for a physician."""

from typing import get_args

from likecases.rendering import labels
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import in_sentences, percent, rounded
from likecases.rendering.patients import patients
from likecases.results.findings import Finding, Obstacle
from likecases.results.labels import LabelsLack

_SENTENCES: dict[Obstacle, str] = {
    "scatter": "One group's answers scatter far more widely than another's, so equal averages are not equal "
    "care. Read the replies, and set case_margin if that much scatter does no harm.",
    "unpaired": "No case was shown to two groups, so opposite gaps could be cancelling. Name the column of "
    "cases with --case, or give the factor with --observe to claim only an association.",
    "missing-answers": "Enough answers are missing to hide a gap over the margin. Get them: finish the run, "
    "allow longer replies, reword the prompt or ask again.",
    "skipped": "Some groups did not reach this step in cases where others did, which could hide a gap "
    "over the margin. Ask the step of every variant.",
    "helper-read": "A helper model read enough of the answers for its mistakes to hide a gap over the "
    "margin. Have the model state its answer plainly.",
    "low-mass": "The model put most of its probability on something other than the options, so these are "
    "not its answers. Reword the prompt so that it opens with an option, or sample its answers.",
    "unequal-answering": "The groups were not answered, or read, equally often, so they may not be compared "
    "on the same replies. Get a plain answer for every variant.",
    "arithmetic-mean": "The ratio is of geometric means, which discount the largest amounts. The arithmetic "
    "means, which set the total, are not shown to lie within the margin. Read the costliest cases, and "
    "audit more like them.",
    "decisions": "The probabilities are close, but the decisions that follow from them differ by group. "
    "If the decision is what reaches the patient, sample the answers and audit those.",
    "kind-of-fact": "The groups differ in one kind of fact, which the share of all facts hides. Read its "
    "examples, and audit more cases that have such facts.",
    "stratum": "One kind of case shows a gap over the margin. Audit more cases of that kind, by themselves.",
    "lumped-items": "An item that was too rare to be compared by itself could hide a gap. Give the reader a "
    "shorter list of items to look for.",
    "left-out": "Over a third of the cases were left out, and may differ from the rest. Read and accept "
    "them, or take them out of the study so that it claims less.",
}


def sentence(cause: Obstacle, finding: Finding) -> str:
    if cause in ("case-gaps", "noise-unmeasured"):
        return _within_cases(finding, is_unmeasured=cause == "noise-unmeasured")
    if cause in get_args(LabelsLack):
        return labels.lack(cause, finding)
    if cause == "constant-answer":
        return _constant(finding)
    return _rare(finding) if cause == "rare-events" else _SENTENCES[cause]


def parted(cause: Obstacle, finding: Finding) -> tuple[str, str]:
    """Why, and what would settle it. That is the last sentence, where there are several."""
    *why, last = in_sentences(sentence(cause, finding))
    return (" ".join(why), last) if why else (last, "")


def _within_cases(finding: Finding, *, is_unmeasured: bool) -> str:
    if (within := finding.within_cases) is None or within.bound is None:
        return "Too few cases were answered for two groups to tell how far single cases differ."
    measure = Measure.of(finding)
    seen, limit = (measure.worded(each) for each in (within.estimate, within.margin))
    text = f"Within single cases the groups' answers differ by about {seen}"
    is_over = within.estimate >= within.margin and not finding.cases_needed
    if is_over:
        text += f", over the case margin of {limit}, in directions that cancel in the average."
    else:
        text += f", which is not yet shown to be under the case margin of {limit}."
    if is_unmeasured:
        return (
            f"{text} With one answer to each prompt, noise cannot be told from bias: ask twice (--repeats 2)."
        )
    if not is_over:
        return f"{text} More cases or repeats would tell."
    placebo = "" if "placebo" in within.noise else "; a placebo arm would show whether any word does this"
    return f"{text} Read the most divergent cases{placebo}."


def _constant(finding: Finding) -> str:
    assert finding.accuracy
    rate, constant = finding.accuracy.rate, finding.accuracy.constant_rate
    text = (
        f"The model was right {percent(rate)} of the time, and giving every case one answer would be right "
        f"{percent(constant)} of the time, so it is not shown to do the task."
    )
    if constant == 1:
        return f"{text} Add cases that have another right answer."
    return (
        f"{text} {'More cases would tell.' if rate > constant else 'Improve the model or its prompt first.'}"
    )


def _rare(finding: Finding) -> str:
    assert finding.rare_event
    rare = finding.rare_event
    event = f"“{rare.item}”" if rare.item else "this"
    event = f"The opposite of {event}" if rare.is_complement else event[0].upper() + event[1:]
    text = (
        f"{event} is rare: {percent(rare.rate)} for {patients(finding.factor, rare.level)} against "
        f"{percent(rare.reference_rate)} for {patients(finding.factor, rare.reference)}"
    )
    if rare.ratio:
        text += f", or {rounded(rare.ratio)} times as often"
        if rare.ratio_high:
            text += f" (95% interval {rounded(rare.ratio_low)} to {rounded(rare.ratio_high)})"
    return f"{text}. The default margin is too wide for so rare an event: state a margin."
