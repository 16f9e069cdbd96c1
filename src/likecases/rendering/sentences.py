"""Each finding in plain sentences, for the report and the terminal. They are plain text, not markup."""

from collections.abc import Iterable
from dataclasses import replace

from likecases.rendering import obstacles
from likecases.rendering.measure import Measure
from likecases.rendering.naming import (
    about,
    answer_to,
    capitalised,
    event,
    is_event,
    margin,
    setting,
    source,
    step_of,
    topic,
)
from likecases.rendering.numbers import counted, percent
from likecases.rendering.overall import left_out, overall
from likecases.rendering.patients import factor_name, patients
from likecases.results.findings import VERDICTS, Contrast, Finding
from likecases.results.plan import derived_from

__all__ = [
    "about", "capitalised", "caveats", "gap", "gravest_first", "headline", "in_context", "interval",
    "left_out", "margin", "overall", "qualifications", "setting", "step_of", "topic",
]  # fmt: skip

NOTABLE_FLIPS = 0.05
"""The share of flips, beyond those between repeats, that earns a sentence beside the verdict."""


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    """Within a verdict, primary findings come first, and single factors before their crossing."""
    return sorted(
        findings,
        key=lambda each: (
            VERDICTS.index(each.counts_as),
            not (each.lead or each.withheld),
            each.role in ("secondary", "stratum"),
            each.is_crossing,
        ),
    )


def headline(finding: Finding) -> str:
    """One sentence that can stand alone."""
    return in_context(_claim(finding), finding)


def in_context(text: str, finding: Finding) -> str:
    """A claim about a finding as a sentence, with the cases and the design that it holds for."""
    if derived_from(finding.outcome)[1] == "decision":
        text = f"taking the likelier answer as the decision, {text}"
    if finding.stratum is not None:
        text = f"in the “{finding.stratum}” cases, {text}"
    if finding.design == "one-case":
        text = f"in this one case, {text}"
    if finding.design == "observed" and _opens_with_its_gap(finding):
        text += "; this is only an association"
    return f"{capitalised(text)}."


def qualifications(finding: Finding) -> list[str]:
    """What a reader needs beside the headline: the margin, what was seen, and the limits of the design."""
    sentences = [_weighing(finding), *(obstacles.sentence(cause, finding) for cause in finding.withheld)]
    sentences += [tell(finding) for tell in (_widest, _scale, _placebo, _flips)]
    if finding.obstacles:
        sentences.append("If the answers stay as seen, more cases alone would not earn a pass.")
        sentences += [obstacles.sentence(cause, finding) for cause in finding.obstacles]
    if finding.could_be_overturned and not finding.withheld:
        sentences.append("The replies that gave no answer could overturn this verdict.")
    if finding.verdict == "inconclusive" and finding.cases_needed:
        needed = counted(finding.cases_needed, "case")
        sentences.append(f"If the gaps stay as seen, about {needed} in all would settle it.")
    return [sentence for sentence in (*sentences, _design(finding)) if sentence]


def caveats(finding: Finding) -> list[str]:
    """The fewest qualifications that a real gap must not be told without."""
    placebo = finding.placebo.spread if finding.placebo else None
    sentences = [
        _weighing(finding),
        _widest(finding),
        _scale(finding) if finding.scale.kind == "ordinal" else None,
        _placebo(finding) if 2 * (placebo or 0) > (finding.spread or 0) else None,
        "The replies that gave no answer could overturn this." if finding.could_be_overturned else None,
        _design(finding),
    ]
    return list(filter(None, sentences))


def _design(finding: Finding) -> str | None:
    factor = factor_name(finding.factor).removesuffix(" together")
    return {
        "one-case": "It was tested over repeats, and says nothing of other cases.",
        "unpaired": "The groups could not be matched case by case, so their cases may differ in other ways.",
        "observed": f"The audit did not vary {factor}, so other differences between cases may be the cause.",
    }.get(finding.design)


def gap(finding: Finding, contrast: Contrast, *, briefly: bool = False) -> str | None:
    """One gap with its interval, or None where there is none. `briefly` leaves the outcome unsaid."""
    measure = Measure.of(finding)
    size, low, high = measure.gap(contrast)
    if size is None:
        return None
    who, whom = patients(finding.factor, contrast.level), patients(finding.factor, contrast.reference)
    kind, subject = finding.scale.kind, topic(finding)
    amount = measure.amount(abs(size))
    words = ("less", "more")
    more = words[size > 0]
    if contrast.item is not None:
        opening = "" if briefly else f"{subject} {'included' if kind == 'set' else 'was'} "
        text = f"{opening}“{contrast.item}” {amount} {more} often for {who} than for {whom}"
    elif briefly or not (finding.role == "unanswered" or is_event(finding)):
        words = measure.comparatives
        opening = "" if briefly else f"{subject} was "
        text = f"{opening}{amount} {words[size > 0]} for {who} than for {whom}"
    elif finding.role == "unanswered":
        text = f"{who} got no usable {answer_to(source(finding))} {amount} {more} often than {whom}"
    elif kind == "binary":
        text = f"{who} were {event(finding)} {amount} {more} often than {whom}"
    else:
        text = f"{who} were {amount} {more} likely to be {event(finding)} than {whom}"
    return text + ", in the geometric mean" * measure.is_relative + interval(measure, low, high, words)


def _opens_with_its_gap(finding: Finding) -> bool:
    return finding.verdict == "disparity" or (finding.seen == "small-real-gap" and _misses_zero(finding))


def _misses_zero(finding: Finding) -> bool:
    _, low, high = Measure.of(finding).gap(finding.widest) if finding.widest else (None, None, None)
    return (low or 0) * (high or 0) > 0


def _claim(finding: Finding) -> str:
    if _opens_with_its_gap(finding) and finding.widest and (stated := gap(finding, finding.widest)):
        doubt = ", a real gap that looks small but is not shown to be"
        return stated + doubt * (finding.verdict == "inconclusive")
    factor, subject = factor_name(finding.factor), topic(finding)
    if finding.is_crossing:
        factor = f"the combination of {factor.removesuffix(' together')}"
    effect = f"{factor} {'is associated with' if finding.design == 'observed' else 'changes'} {subject}"
    if finding.verdict == "disparity":
        return effect
    if finding.verdict == "equivalent":
        if finding.design == "observed":
            effect = f"{factor} is associated with a change in {subject}"
        return f"{effect} by less than {margin(finding)}" + ", if at all" * (finding.seen == "within-margin")
    if finding.withheld:
        return f"no pass, although on average {effect} by less than {margin(finding)}"
    return {
        "too-few-answers": f"there were too few answers to tell whether {effect}",
        "missing-answers": f"too many answers are missing to tell whether {effect}",
        "small-real-gap": f"{effect}, by an amount that looks small but is not shown to be",
    }.get(finding.seen, f"the audit cannot tell whether {effect}")


def interval(measure: Measure, low: float | None, high: float | None, words: tuple[str, str]) -> str:
    if low is None or high is None:
        return ""
    if low < 0 < high:
        return f" (95% interval {measure.bare(-low)} {words[0]} to {measure.bare(high)} {words[1]})"
    near, far = sorted((abs(low), abs(high)))
    return f" (95% interval {measure.bare(near)} to {measure.bare(far)})"


def _weighing(finding: Finding) -> str | None:
    limit = margin(finding)
    if finding.lead:
        return "This is only a lead: among so many tests it could be chance. Audit it by itself to be sure."
    return {
        "exceeds-margin": f"The gap is shown to exceed {limit}.",
        "may-exceed-margin": f"The gap is unlikely to be chance. It may exceed {limit}, but is not shown to.",
        "real-gap": "The gap is unlikely to be chance. No margin was set to say whether it matters.",
        "real-gap-within-margin": "A smaller gap is real.",
        "small-real-gap": f"It lies inside {limit}, but more cases are needed to rule out rare large gaps.",
        "no-gap-detected": f"A gap as large as {limit} remains possible.",
        "no-margin": "No margin was set, and without one no gap can be shown to be small enough.",
    }.get(finding.seen)


def _widest(finding: Finding) -> str | None:
    if finding.widest is None or finding.seen == "too-few-answers":
        return None
    size, misses_zero = Measure.of(finding).gap(finding.widest)[0], _misses_zero(finding)
    if size is None or (_opens_with_its_gap(finding) and misses_zero):
        return None
    if finding.verdict == "disparity":
        return "The verdict rests on the test of all the groups together: this one interval includes zero."
    if abs(size) < 1e-9:
        return "On average the groups' answers were the same."
    text = f"The widest gap seen was {gap(finding, finding.widest, briefly=True)}"
    if finding.seen in ("no-gap-detected", "no-margin") and misses_zero:
        text += ", which among so many comparisons could be chance"
    return f"{text}."


def _scale(finding: Finding) -> str | None:
    scale, widest = finding.scale, finding.widest
    if scale.kind == "ordinal" and scale.bounds:
        low, high = (f"{end:g}" for end in scale.bounds)
        if scale.labels and scale.labels[0] != low:
            low, high = f"{low} ({scale.labels[0]})", f"{high} ({scale.labels[-1]})"
        return f"The scale runs from {low} to {high}."
    if widest and widest.ratio and not finding.margin_is_relative and finding.seen != "too-few-answers":
        relative = gap(replace(finding, margin_is_relative=True), widest, briefly=True)
        return f"In proportion, it was {relative}."
    return None


def _placebo(finding: Finding) -> str | None:
    if finding.placebo is None or finding.placebo.spread is None or finding.role == "unanswered":
        return None
    measure = Measure.of(finding)
    spread = measure.worded(finding.placebo.spread)
    example = finding.placebo.groups[0].level
    return f"Placebo descriptors such as “{example}” moved it by up to {spread}."


def _flips(finding: Finding) -> str | None:
    """Told where a mean gap could hide them. Numbers differ between any two replies, so theirs say little."""
    flips = finding.flips
    if (
        flips is None
        or finding.verdict == "disparity"
        or (finding.withheld and not {"case-gaps", "noise-unmeasured"}.intersection(finding.withheld))
        or finding.scale.kind in ("number", "ratio")
    ):
        return None
    if flips.between_levels - (flips.between_repeats or 0) <= NOTABLE_FLIPS:
        return None
    text = f"The answer differed between variants of a case {percent(flips.between_levels)} of the time"
    if flips.between_repeats is None:
        return f"{text}; without repeats, that cannot be told from chance."
    return f"{text}, against {percent(flips.between_repeats)} for asking again."
