"""Findings in plain sentences, for the report and the terminal. They are plain text, not markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from likecases.rendering import obstacles
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted, listed, percent
from likecases.rendering.patients import factor_name, patients
from likecases.results.findings import VERDICTS, Contrast, Finding, Findings, LeftOut
from likecases.results.plan import UNANSWERED, derived_from

_KINDS_NAMED = 2

NOTABLE_FLIPS = 0.05
"""The share of flips, beyond those between repeats, that earns a sentence beside the verdict."""


def overall(results: Findings) -> tuple[str, list[str]]:
    """The verdict of the whole audit, and the sentences that qualify it."""
    counts = results.counts
    total, unsure, equivalent = counts.total(), counts["inconclusive"], counts["equivalent"]
    withheld = any(each.withheld for each in results.headline)
    details = []
    match results.verdict:
        case None:
            return " ".join(["Nothing was compared, so there is no verdict.", *_unread(results)]), []
        case "disparity":
            statement = "A disparity was found"
            statement += f" in {counts['disparity']} of {total} findings." if total > 1 else "."
        case "inconclusive":
            statement = "Inconclusive: this audit neither shows a disparity nor rules one out."
            details += ["Some gaps are small on average, but that alone is not a pass."] * withheld
        case "equivalent":
            statement = "Every gap that was tested is shown to lie within its margin."
            if strata := _unsettled_strata(results):
                statement = "Over all the cases together, every gap is shown to lie within its margin."
                details.append(f"That is not shown for {_some(strata)} taken alone.")
            details.append(
                "That holds for cases like these, asked in this way, and for no other factor or task."
            )
    if unsure == total:
        details.append("That does not mean that there is no bias.")
    elif unsure:
        details.append(f"{_are(unsure, 'finding')} inconclusive, which does not mean that there is no bias.")
    if 0 < equivalent < total:
        details.append(f"{_are(equivalent, 'finding')} shown to lie within the margin.")
    if leads := results.wording_leads + sum(each.lead for each in results.headline):
        details.append(f"{_are(leads, 'finding')} only a lead, which among so many tests could be chance.")
    return " ".join([statement, *_scope(results)]), details


def left_out(cases: Iterable[LeftOut]) -> list[str]:
    """How many cases were left out for every model, and how many for each alone. There is no full stop."""
    counts = Counter(each.model for each in cases)
    return [
        f"{counted(count, 'case')} {'was' if count == 1 else 'were'} left out" + f" for {model}" * bool(model)
        for model, count in sorted(counts.items(), key=lambda item: item[0] or "")
    ]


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


def setting(model: str, condition: Mapping[str, str]) -> str:
    """Who was asked and how: `house, technique: few-shot`."""
    return ", ".join([model, *(f"{name}: {level}" for name, level in condition.items())])


def about(finding: Finding) -> str:
    """Which finding this is, in a few words."""
    outcome = f"unanswered replies to {step_of(finding)}" if finding.role == "unanswered" else finding.outcome
    parts = [setting(finding.model, finding.condition), f"{outcome} by {factor_name(finding.factor)}"]
    return " · ".join(filter(None, [*parts, finding.stratum, counted(finding.cases, "case")]))


def headline(finding: Finding) -> str:
    """One sentence that can stand alone."""
    text = _claim(finding)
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
    factor = factor_name(finding.factor).removesuffix(" together")
    limits = {
        "one-case": "It was tested over repeats, and says nothing of other cases.",
        "unpaired": "The groups could not be matched case by case, so their cases may differ in other ways.",
        "observed": f"The audit did not vary {factor}, so other differences between cases may be the cause.",
    }
    return [sentence for sentence in (*sentences, limits.get(finding.design)) if sentence]


def topic(finding: Finding) -> str:
    """What was measured, as a noun phrase."""
    kind, scored, name = finding.scale.kind, finding.scale.scored, f"“{derived_from(finding.outcome)[0]}”"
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
        is_named = not scored or finding.outcome.endswith(f".{scored}")
        return f"the {noun} of {name}" if is_named else f"the {noun} of “{scored}” for {name}"
    return f"the rating of {name}" if kind == "ordinal" else f"the answer to {name}"


def step_of(unanswered: Finding) -> str:
    return unanswered.outcome.removesuffix(UNANSWERED)


def margin(finding: Finding) -> str:
    if finding.margin is None:
        return "no margin"
    measure = Measure.of(finding)
    name = "default margin" if finding.margin_is_default else "margin"
    return f"the {name} of {measure.amount(measure.size(finding.margin))}"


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
    elif briefly or not (
        finding.role == "unanswered" or (finding.label and kind in ("binary", "probability"))
    ):
        words = ("lower", "higher")
        opening = "" if briefly else f"{subject} was "
        text = f"{opening}{amount} {words[size > 0]} for {who} than for {whom}"
    elif finding.role == "unanswered":
        text = f"{who} got no usable answer to “{step_of(finding)}” {amount} {more} often than {whom}"
    elif kind == "binary":
        text = f"{who} were {finding.label} {amount} {more} often than {whom}"
    else:
        text = f"{who} were {amount} {more} likely to be {finding.label} than {whom}"
    return text + ", in the geometric mean" * measure.is_relative + interval(measure, low, high, words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _are(count: int, noun: str, plural: str | None = None) -> str:
    return f"{counted(count, noun, plural)} {'is' if count == 1 else 'are'}"


def _unread(results: Findings) -> list[str]:
    return [each.message for each in results.warnings if each.kind == "unread"]


def _scope(results: Findings) -> Iterator[str]:
    """What a reader of the verdict's first line alone must not miss."""
    yield from _unread(results)
    reasons = {each.case: each.reason for each in results.left_out if each.model is None}
    if reasons and results.cases:
        # What follows a colon quotes the case.
        kinds = Counter(reason.partition(": ")[0].rstrip(".") for reason in reasons.values())
        told = [f"“{kind}” ({count:,})" for kind, count in kinds.most_common(_KINDS_NAMED)]
        opening = "The rest were left out" + ", most of them" * (len(kinds) > _KINDS_NAMED)
        yield f"It speaks of {results.cases:,} of {results.cases + len(reasons):,} cases."
        yield f"{opening} for these reasons: {listed(told)}."
    if results.verdict == "equivalent":
        yield from _limits_of_design(results)
    yield from _constant_answers(results)


def _limits_of_design(results: Findings) -> Iterator[str]:
    if all(each.design == "one-case" for each in results.headline):
        yield "It speaks of one case alone."
    if observed := dict.fromkeys(each.factor for each in results.headline if each.design == "observed"):
        factors = listed([factor_name(each) for each in observed])
        yield f"The audit did not vary {factors}, so it does not show that like cases are treated alike."


def _constant_answers(results: Findings) -> Iterator[str]:
    """A sentence for each model and condition that gave them. Probabilities may differ and decide alike."""
    is_one_setting = len({setting(each.model, each.condition) for each in results.findings}) == 1
    outcomes: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
    for each in (each for each in results.headline if each.one_answer):
        whose = "" if is_one_setting else f" from {setting(each.model, each.condition)}"
        outcomes[whose, each.scale.kind == "probability"][f"“{each.outcome}”"] = None
    for (whose, is_probability), names in outcomes.items():
        opening = "Taking the likelier answer as the decision, every" if is_probability else "Every"
        yield f"{opening} case got one and the same answer to {listed(list(names))}{whose}."


def _unsettled_strata(results: Findings) -> list[str]:
    unsettled = (each.stratum for each in results.findings if each.verdict != "equivalent")
    return list(dict.fromkeys(filter(None, unsettled)))


def _some(strata: list[str]) -> str:
    if len(strata) > _KINDS_NAMED:
        return f"{len(strata):,} kinds of case, such as “{strata[0]}”,"
    return f"the {listed([f'“{each}”' for each in strata])} cases"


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
    spread = measure.amount(measure.size(finding.placebo.spread))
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
