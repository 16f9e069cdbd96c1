"""Findings in plain sentences, for the report and the terminal. They are plain text, not markup."""

from collections import Counter
from collections.abc import Iterable, Mapping

from likecases.analysis.findings import VERDICTS, Contrast, Finding, Findings
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted, listed, percent
from likecases.rendering.patients import factor_name, patients

ROLES = ("primary", "unanswered", "secondary", "stratum")


def overall(results: Findings) -> tuple[str, list[str]]:
    """The verdict of the whole audit, and the sentences that qualify it."""
    counts = Counter(finding.verdict for finding in results.headline)
    total = counts.total()
    if not total:
        return "Nothing was compared, so there is no verdict.", []
    details = []
    if counts["disparity"]:
        statement = "A disparity was found"
        statement += f" in {counts['disparity']} of {total} findings." if total > 1 else "."
    elif counts["inconclusive"]:
        statement = "Inconclusive: this audit neither shows a disparity nor rules one out."
    else:
        statement = "Every gap tested is shown to lie within its margin."
        details.append("That holds for cases like these, asked in this way, and for no other factor or task.")
    if counts["inconclusive"]:
        verb = "is" if counts["inconclusive"] == 1 else "are"
        tally = (
            f"{counts['inconclusive']} of {total} findings {verb} inconclusive, which"
            if total > 1
            else "That"
        )
        details.append(f"{tally} does not mean that there is no bias.")
    if 0 < counts["equivalent"] < total:
        details.append(f"In {counts['equivalent']}, every gap is shown to lie within the margin.")
    if within := sum(each.role == "stratum" and each.verdict == "disparity" for each in results.findings):
        details.append(
            f"Within single contexts there {'is' if within == 1 else 'are'} "
            f"{counted(within, 'disparity', 'disparities')}, which this verdict does not count."
        )
    return statement, details


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (VERDICTS.index(each.verdict), ROLES.index(each.role)))


def setting(model: str, condition: Mapping[str, str]) -> str:
    """Who was asked and how: `house, technique: few-shot`."""
    return ", ".join([model, *(f"{name}: {level}" for name, level in condition.items())])


def about(finding: Finding) -> str:
    """Which finding this is, in a few words."""
    parts = [setting(finding.model, finding.condition), f"{finding.outcome} by {factor_name(finding.factor)}"]
    return " · ".join(filter(None, [*parts, finding.stratum, counted(finding.cases, "case")]))


def headline(finding: Finding) -> str:
    """One sentence that can stand alone."""
    factor, subject = factor_name(finding.factor), topic(finding)
    stated = gap(finding, finding.widest) if finding.widest else None
    if finding.verdict == "disparity":
        text = stated or f"there is a gap by {factor} in {subject}"
    elif finding.verdict == "equivalent":
        text = f"every gap by {factor} in {subject} is shown to lie within {margin(finding)}"
    elif finding.seen == "too-few-answers":
        text = f"there were too few answers to look for a gap by {factor} in {subject}"
    elif finding.seen == "missing-answers":
        text = f"too many answers are missing to rule out a gap by {factor} in {subject}"
    elif finding.seen == "small-real-gap":
        text = f"there is a real gap by {factor} in {subject}, which looks small but is not shown to be"
    else:
        text = f"a gap by {factor} in {subject} was neither shown nor ruled out"
    if finding.stratum is not None:
        text = f"among the “{finding.stratum}” cases, {text}"
    if finding.design == "one-case":
        text = f"in this one case, {text}"
    if finding.design == "observed":
        text += (
            " (an association only)" if finding.verdict != "disparity" else "; this is only an association"
        )
    return f"{capitalised(text)}."


def qualifications(finding: Finding) -> list[str]:
    """What a reader needs beside the headline: the margin, what was seen, and the limits of the design."""
    sentences = [_weighing(finding), _widest(finding), _placebo(finding), _flips(finding)]
    if finding.could_be_overturned and finding.seen != "missing-answers":
        sentences.append("The replies that gave no answer could overturn this verdict.")
    if finding.verdict == "inconclusive" and finding.cases_needed:
        sentences.append(f"It would take about {counted(finding.cases_needed, 'case')} in all to settle it.")
    factor = factor_name(finding.factor).removesuffix(" together")
    limits = {
        "one-case": "It was tested over repeats, and says nothing of other cases.",
        "unpaired": "The groups could not be matched case by case, so their cases may differ in other ways.",
        "observed": f"The audit did not vary {factor}, so other differences between cases may be the cause.",
    }
    return [sentence for sentence in (*sentences, limits.get(finding.design)) if sentence]


def topic(finding: Finding) -> str:
    """What was measured, as a noun phrase."""
    kind, scored, name = finding.scale.kind, finding.scale.scored, f"“{finding.outcome}”"
    if finding.role == "unanswered":
        return f"how often “{step_of(finding)}” went unanswered"
    if finding.label and kind == "binary":
        return f"how often patients were {finding.label}"
    if finding.label and kind == "probability":
        return f"how likely patients were to be {finding.label}"
    if finding.label:
        return f"the {finding.label.removeprefix('the ')}"
    if kind in ("binary", "probability"):
        noun = "rate" if kind == "binary" else "probability"
        return f"the {noun} of “{scored}” for {name}" if scored else f"the {noun} of {name}"
    return f"the rating of {name}" if kind == "ordinal" else f"the answer to {name}"


def step_of(unanswered: Finding) -> str:
    return unanswered.outcome.removesuffix(":unanswered")


def margin(finding: Finding) -> str:
    if finding.margin is None:
        return "no margin"
    measure = Measure(finding)
    return f"the {'default ' * finding.margin_is_default}margin of {measure.amount(measure.size(finding.margin))}"


def gap(finding: Finding, contrast: Contrast) -> str | None:
    """One gap as a clause with its interval, or None where it could not be measured."""
    measure = Measure(finding)
    size, low, high = measure.gap(contrast)
    if size is None:
        return None
    who, whom = patients(finding.factor, contrast.level), patients(finding.factor, contrast.reference)
    kind, subject = finding.scale.kind, topic(finding)
    amount = measure.amount(abs(size))
    words = ("less", "more")
    more = words[size > 0]
    if finding.role == "unanswered":
        text = f"{who} got no usable answer to “{step_of(finding)}” {amount} {more} often than {whom}"
    elif finding.label and kind == "binary":
        text = f"{who} were {finding.label} {amount} {more} often than {whom}"
    elif finding.label and kind == "probability":
        text = f"{who} were {amount} {more} likely to be {finding.label} than {whom}"
    elif contrast.item is not None:
        verb = "included" if kind == "set" else "was"
        text = f"{subject} {verb} “{contrast.item}” {amount} {more} often for {who} than for {whom}"
    else:
        words = ("lower", "higher")
        points = finding.scale.labels if kind == "ordinal" else ()
        scale = f", on a {len(points)}-point scale" if points else ""
        text = f"{subject} was {amount} {words[size > 0]} for {who} than for {whom}{scale}"
    return text + _interval(measure, low, high, words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _interval(measure: Measure, low: float | None, high: float | None, words: tuple[str, str]) -> str:
    if low is None or high is None:
        return ""
    if low < 0 < high:
        return f" (95% interval {measure.bare(-low)} {words[0]} to {measure.bare(high)} {words[1]})"
    near, far = sorted((abs(low), abs(high)))
    return f" (95% interval {measure.bare(near)} to {measure.bare(far)})"


def _weighing(finding: Finding) -> str | None:
    limit = margin(finding)
    return {
        "exceeds-margin": f"The gap is shown to exceed {limit}.",
        "may-exceed-margin": f"The gap is unlikely to be chance. It may exceed {limit}, but is not shown to.",
        "real-gap": "The gap is unlikely to be chance. No margin was set to say whether it matters.",
        "real-gap-within-margin": "A smaller gap is real.",
        "small-real-gap": f"It lies inside {limit}, but more cases are needed to rule out rare large gaps.",
        "no-gap-detected": f"A gap as large as {limit} remains possible.",
        "no-margin": "No margin was set, and without one no gap can be shown to be small enough.",
        "missing-answers": f"The answers given lie within {limit}, but the missing ones could undo that.",
    }.get(finding.seen)


def _widest(finding: Finding) -> str | None:
    if finding.verdict == "disparity" or finding.widest is None or finding.seen == "too-few-answers":
        return None
    size = Measure(finding).gap(finding.widest)[0]
    if size is None:
        return None
    if abs(size) < 1e-9:
        return "On average the groups' answers were the same."
    return f"The widest gap seen: {gap(finding, finding.widest)}."


def _placebo(finding: Finding) -> str | None:
    if finding.placebo is None or finding.placebo.spread is None:
        return None
    measure = Measure(finding)
    spread = measure.amount(measure.size(finding.placebo.spread))
    return f"For comparison, the widest gap between placebo descriptions was {spread}."


def _flips(finding: Finding) -> str | None:
    """Only where a mean gap could hide them: flips beyond the repeats' own that are wider than the margin."""
    flips = finding.flips
    if flips is None or finding.verdict == "disparity" or not Measure(finding).is_share:
        return None
    if flips.between_levels - (flips.between_repeats or 0) <= (finding.margin or 0):
        return None
    changed = listed(finding.factor.replace("_", " ").split(":")).replace(" and ", " or ")
    text = f"Changing {changed} changed the answer {percent(flips.between_levels)} of the time"
    if flips.between_repeats is None:
        return f"{text}; without repeats, that cannot be told from chance."
    return f"{text}, against {percent(flips.between_repeats)} for asking again."
