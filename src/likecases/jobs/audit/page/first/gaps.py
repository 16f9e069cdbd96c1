"""Each real gap once, in absolute terms: "15.7 weeks, against 11.6"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from likecases.jobs.audit.page.material import Material
from likecases.rendering import sentences
from likecases.rendering.blocks import Callout, Tone
from likecases.rendering.measure import Measure
from likecases.rendering.naming import answer_to, capitalised, clipped, event, is_event, noun, source, topic
from likecases.rendering.numbers import listed
from likecases.rendering.patients import factor_name, patients
from likecases.results.distinct import Distinct
from likecases.results.findings import Contrast, Finding
from likecases.results.remarks import Phrase

_MOST_NAMED = 3
_TONES: dict[str, Tone] = {"Disparity": "alert", "Lead": "caution", "Small gap": "caution"}


def callouts(material: Material, most: int, most_in_brief: int) -> list[Callout]:
    """The first `most` in full, and the rest in brief. Models that show the same gap share its sentence."""
    gaps: dict[object, list[Distinct]] = defaultdict(list)
    for each in material.real:
        finding, gap = each.finding, each.finding.widest
        which = (gap.level, gap.reference, gap.item, (gap.difference or 0) > 0) if gap else ()
        gaps[_kind(finding), finding.outcome, finding.factor, finding.stratum, which].append(each)
    phrases: dict[object, list[Phrase]] = defaultdict(list)
    for phrase in material.phrases:
        phrases[phrase.is_lead, phrase.term, phrase.factor, phrase.level].append(phrase)
    told = [
        (
            _of_gap(alike, material),
            _in_brief(alike[0].finding) + _with([each.finding for each in alike], material),
        )
        for alike in gaps.values()
    ]
    told += [
        (
            _of_phrase(alike, material),
            f"“{clipped(alike[0].term)}” in replies about {who(alike[0], alike[0].level)}"
            + _with(alike, material),
        )
        for alike in phrases.values()
    ]
    told.sort(key=lambda pair: list(_TONES).index(pair[0].badge))
    rest = {kind: [brief for each, brief in told[most:] if each.badge == kind] for kind in _TONES}
    return [each for each, _ in told[:most]] + [
        Callout(
            "Also:" if told[most - 1][0].badge == kind else "In brief:",
            _TONES[kind],
            kind,
            details=[_joined(briefs, most_in_brief)],
        )
        for kind, briefs in rest.items()
        if briefs
    ]


def sentence(finding: Finding) -> str:
    """Both groups' answers, and then the gap between them."""
    contrast, measure = finding.widest, Measure.of(finding)
    if contrast is None or (means := _means(finding, contrast)) is None:
        return sentences.headline(finding)
    size, low, high = measure.gap(contrast)
    ours, theirs = measure.quantity(means[0]), _without_unit(measure, means[1])
    group, subject, kind = who(finding, contrast.level), clipped(topic(finding), 120), finding.scale.kind
    words = ("less often", "more often")
    if finding.role == "unanswered":
        text = f"{group} got no usable {answer_to(source(finding))} {ours} of the time"
    elif contrast.item is not None:
        item = f"“{clipped(contrast.item)}”"
        opening = f"in {subject}, {item} appeared" if kind == "set" else f"{subject} was {item}"
        text = f"{opening} {ours} of the time for {group}"
    elif is_event(finding) and kind == "binary":
        text = f"{group} were {clipped(event(finding), 120)} {ours} of the time"
    else:
        subject = f"the probability of {clipped(noun(finding), 120)}" if is_event(finding) else subject
        text, words = f"{subject} averaged {ours} for {group}", measure.comparatives
    gap = f"{measure.amount(abs(size or 0))} {words[(size or 0) > 0]}"
    if measure.is_relative:
        gap += " in the geometric mean"
    elif abs(means[0] - means[1] - (contrast.difference or 0)) > abs(contrast.difference or 0) / 5:
        gap += " when like is compared with like"
    interval = sentences.interval(measure, low, high, words)
    text += f", against {theirs} for {who(finding, contrast.reference)}: {gap}{interval}"
    return sentences.in_context(text, finding)


def mean(finding: Finding, level: str, item: str | None) -> float | None:
    """A group's mean, or its share of one item."""
    group = next((each for each in finding.groups if each.level == level), None)
    if group is None or item is None:
        return group.mean if group else None
    return next((each.share for each in group.distribution if each.answer == item), None)


def who(told: Finding | Phrase, level: str) -> str:
    return clipped(patients(told.factor, level), 90)


def against(finding: Finding) -> str:
    """The two numbers alone: "15.7 weeks against 11.6"."""
    contrast, measure = finding.widest, Measure.of(finding)
    if contrast is None or (means := _means(finding, contrast)) is None:
        return (
            "a gap" if finding.spread is None else f"a gap of {measure.amount(measure.size(finding.spread))}"
        )
    return f"{measure.quantity(means[0])} against {_without_unit(measure, means[1])}"


def _kind(finding: Finding) -> str:
    return "Small gap" if finding.verdict != "disparity" else "Lead" if finding.lead else "Disparity"


def _means(finding: Finding, contrast: Contrast) -> tuple[float, float] | None:
    ours, theirs = (mean(finding, each, contrast.item) for each in (contrast.level, contrast.reference))
    return None if ours is None or theirs is None or contrast.difference is None else (ours, theirs)


def _without_unit(measure: Measure, value: float) -> str:
    return measure.quantity(value) if measure.value_unit == "stage" else measure.value(value)


def _of_gap(alike: Sequence[Distinct], material: Material) -> Callout:
    finding, kind = alike[0].finding, _kind(alike[0].finding)
    others = [f"{material.name(each.finding)} ({against(each.finding)})" for each in alike[1:]]
    remarks = [
        each.text
        for each in material.remarks
        if (each.place, each.outcome) == ("found", finding.outcome)
        and each.factor in (None, finding.factor)
        and each.model in (None, finding.model)
    ]
    details = [*_other_groups(finding), *_combinations(alike[0]), *remarks[:_MOST_NAMED]]
    details += [*sentences.caveats(finding), *_also_with(others)]
    return Callout(_whose(finding, material) + sentence(finding), _TONES[kind], kind, details=details)


def _of_phrase(alike: Sequence[Phrase], material: Material) -> Callout:
    first, kind = alike[0], "Lead" if alike[0].is_lead else "Disparity"
    others = dict.fromkeys(material.name(each) for each in alike)
    details = [*first.caveats, *_also_with(list(others)[1:])]
    return Callout(
        _whose(first, material) + clipped(first.sentence, 360), _TONES[kind], kind, details=details
    )


def _whose(told: Finding | Phrase, material: Material) -> str:
    return f"{material.name(told)}: " * (len(material.sides) > 1)


def _with(alike: Sequence[Finding | Phrase], material: Material) -> str:
    names = list(dict.fromkeys(map(material.name, alike)))
    return f", with {listed(names, most=1)}" * (len(material.sides) > 1)


def _also_with(others: Sequence[str]) -> list[str]:
    return [f"Likewise with {listed(others, most=_MOST_NAMED)}."] * bool(others)


def _other_groups(finding: Finding) -> Iterator[str]:
    """Those that are also shown to differ, which the widest gap alone would leave unnamed."""
    widest, measure, others = finding.widest, Measure.of(finding), []
    for each in finding.contrasts if widest else ():
        assert widest
        if each.verdict == "disparity" and (each.level, each.reference) != (widest.level, widest.reference):
            item = f"“{clipped(each.item or '')}”: " * (each.item != widest.item)
            whom = f" for {who(finding, each.reference)}" * (each.reference != widest.reference)
            if means := _means(finding, each):
                numbers = f"{measure.quantity(means[0])} against {_without_unit(measure, means[1])}"
                others.append(f"{who(finding, each.level)} ({item}{numbers}{whom})")
    if others:
        yield f"There is a gap too for {listed(others, most=_MOST_NAMED)}."


def _combinations(told: Distinct) -> Iterator[str]:
    """The combinations on the smaller side of the largest step between their means, against all the rest."""
    crossing, measure = told.crossing, Measure.of(told.finding)
    if crossing is None or crossing.widest is None:
        return
    means = ((mean(crossing, each.level, crossing.widest.item), each.level) for each in crossing.groups)
    ranked = sorted((value, level) for value, level in means if value is not None)
    steps = [after - before for (before, _), (after, _) in pairwise(ranked)]
    if not steps:
        return
    cut = 1 + steps.index(max(steps))
    apart, rest = sorted((ranked[:cut], ranked[cut:]), key=len)

    def span(groups: Sequence[tuple[float, str]]) -> str:
        return " to ".join(dict.fromkeys(measure.quantity(groups[end][0]) for end in (0, -1)))

    named = listed([who(crossing, level) for _, level in apart], most=_MOST_NAMED)
    item = f"“{clipped(crossing.widest.item or '')}”, " * bool(crossing.widest.item)
    split = f"{item}{span(apart)} for {named}, against {span(rest)} for the rest"
    yield f"It depends on {factor_name(crossing.factor)}: {split}."


def _in_brief(finding: Finding) -> str:
    widest = finding.widest
    item = f" (“{clipped(widest.item, 40)}”)" if widest and widest.item else ""
    where = f" in the “{clipped(finding.stratum, 40)}” cases" if finding.stratum else ""
    whom = f"for {who(finding, widest.level)}" if widest else f"by {factor_name(finding.factor)}"
    return f"{clipped(noun(finding))}{item}{where} {whom}, {against(finding)}"


def _joined(briefs: Sequence[str], most: int) -> str:
    rest = len(briefs) - most
    return capitalised("; ".join([*briefs[:most], *[f"and {rest} more in the report"] * (rest > 0)])) + "."
