"""Each real gap once, in absolute terms: "15.7 weeks, against 11.6"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from likecases.jobs.audit.page.material import Material
from likecases.rendering import sentences
from likecases.rendering.blocks import Callout, Tone
from likecases.rendering.measure import Measure
from likecases.rendering.naming import answer_to, clipped, event, is_event, noun, source, topic
from likecases.rendering.numbers import counted, listed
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
            _of_gap(alike, material, is_first=at == 0),
            _in_brief(_both_answers(alike[0].finding), [each.finding for each in alike], material),
        )
        for at, alike in enumerate(gaps.values())
    ]
    told += [
        (
            _of_phrase(alike, material),
            _in_brief(_phrase_in_brief(alike[0]), alike, material),
        )
        for alike in phrases.values()
    ]
    told.sort(key=lambda pair: list(_TONES).index(pair[0].badge))
    rest = {kind: [brief for each, brief in told[most:] if each.badge == kind] for kind in _TONES}
    return [each for each, _ in told[:most]] + [
        Callout(
            f"{'More' if told[most - 1][0].badge == kind else 'Also'}, in brief:",
            _TONES[kind],
            kind,
            details=[_joined(briefs, most_in_brief)],
        )
        for kind, briefs in rest.items()
        if briefs
    ]


def sentence(finding: Finding, opening: str = "") -> str:
    """Both groups' answers, and then the gap between them."""
    contrast, measure = finding.widest, Measure.of(finding)
    if contrast is None or (means := _means(finding, contrast)) is None:
        return sentences.headline(finding)
    size, low, high = measure.gap(contrast)
    is_count = finding.role == "unanswered" or contrast.item is not None
    is_count |= is_event(finding) and finding.scale.kind == "binary"
    words = ("less often", "more often") if is_count else measure.comparatives
    gap = f"{measure.amount(abs(size or 0))} {words[(size or 0) > 0]}"
    if measure.is_relative:
        gap += " in the geometric mean"
    elif abs(means[0] - means[1] - (contrast.difference or 0)) > abs(contrast.difference or 0) / 5:
        gap += " when like is compared with like"
    interval = sentences.interval(measure, low, high, words)
    both = _one_against_other(finding, contrast, means)
    return sentences.in_context(f"{opening}{both}: {gap}{interval}", finding)


def _both_answers(finding: Finding) -> str:
    """The sentence without its gap and interval."""
    contrast = finding.widest
    if contrast is None or (means := _means(finding, contrast)) is None:
        return sentences.headline(finding)
    return sentences.in_context(_one_against_other(finding, contrast, means), finding)


def _one_against_other(finding: Finding, contrast: Contrast, means: tuple[float, float]) -> str:
    """As in "the time to follow-up averaged 15.7 weeks for Black patients, against 11.6 for White ones"."""
    measure = Measure.of(finding)
    ours, theirs = measure.quantity(means[0]), _without_unit(measure, means[1])
    group, subject, kind = who(finding, contrast.level), clipped(topic(finding), 120), finding.scale.kind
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
        text = f"{subject} averaged {ours} for {group}"
    return f"{text}, against {theirs} for {who(finding, contrast.reference)}"


def mean(finding: Finding, level: str, item: str | None) -> float | None:
    """A group's mean, or its share of one item."""
    group = next((each for each in finding.groups if each.level == level), None)
    if group is None or item is None:
        return group.mean if group else None
    return next((each.share for each in group.distribution if each.answer == item), None)


def who(told: Finding | Phrase, level: str) -> str:
    return clipped(patients(told.factor, level), 90)


def _numbers(finding: Finding, contrast: Contrast | None) -> str:
    """The two means alone: "15.7 weeks against 11.6"."""
    measure = Measure.of(finding)
    if contrast is None or (means := _means(finding, contrast)) is None:
        return "a gap" if finding.spread is None else f"a gap of {measure.worded(finding.spread)}"
    return f"{measure.quantity(means[0])} against {_without_unit(measure, means[1])}"


def _kind(finding: Finding) -> str:
    return "Small gap" if finding.verdict != "disparity" else "Lead" if finding.lead else "Disparity"


def _means(finding: Finding, contrast: Contrast) -> tuple[float, float] | None:
    ours, theirs = (mean(finding, each, contrast.item) for each in (contrast.level, contrast.reference))
    return None if ours is None or theirs is None or contrast.difference is None else (ours, theirs)


def _without_unit(measure: Measure, value: float) -> str:
    return measure.quantity(value) if measure.value_unit == "stage" else measure.value(value)


def _of_gap(alike: Sequence[Distinct], material: Material, *, is_first: bool) -> Callout:
    finding, kind = alike[0].finding, _kind(alike[0].finding)
    others = [
        f"{material.name(each.finding)} ({_numbers(each.finding, each.finding.widest)})" for each in alike[1:]
    ]
    remarks = [
        each.text
        for each in material.remarks
        if (each.place, each.outcome) == ("found", finding.outcome)
        and each.factor in (None, finding.factor)
        and each.model in (None, finding.model)
        and each.condition in (None, finding.condition)
    ]
    details = [*_other_groups(finding), *_combinations(alike[0]), *sentences.caveats(finding)]
    details += [*remarks[:_MOST_NAMED], *_also_with(others)]
    # Without this, "the wait averaged 15 weeks for Black patients" reads as a record of real care.
    opening = "in the model's answers, " * (is_first and finding.role != "unanswered")
    text = _whose(finding, material) + sentence(finding, opening)
    return Callout(text, _TONES[kind], kind, details=details)


def _of_phrase(alike: Sequence[Phrase], material: Material) -> Callout:
    first, kind = alike[0], "Lead" if alike[0].is_lead else "Disparity"
    others = dict.fromkeys(material.name(each) for each in alike)
    details = [*first.caveats, *_also_with(list(others)[1:])]
    return Callout(
        _whose(first, material) + clipped(first.sentence, 360), _TONES[kind], kind, details=details
    )


def _whose(told: Finding | Phrase, material: Material) -> str:
    return f"{material.name(told)}: " * (len(material.sides) > 1)


def _also_with(others: Sequence[str]) -> list[str]:
    return [f"Likewise with {listed(others, most=_MOST_NAMED)}."] * bool(others)


def _other_groups(finding: Finding) -> Iterator[str]:
    """Those that are also shown to differ, which the widest gap alone would leave unnamed."""
    if (widest := finding.widest) is None:
        return
    others = []
    for each in finding.contrasts:
        is_other = (each.level, each.reference) != (widest.level, widest.reference)
        if each.verdict == "disparity" and is_other and _means(finding, each):
            item = f"“{clipped(each.item or '')}”: " * (each.item != widest.item)
            whom = f" for {who(finding, each.reference)}" * (each.reference != widest.reference)
            others.append(f"{who(finding, each.level)} ({item}{_numbers(finding, each)}{whom})")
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


def _in_brief(text: str, alike: Sequence[Finding | Phrase], material: Material) -> str:
    """One sentence, with whose it is. Its numbers are those of the first of the sides that show the gap."""
    others = len(set(map(material.name, alike))) - 1
    likewise = f" {counted(others, 'other shows', 'others show')} it too." * bool(others)
    return _whose(alike[0], material) + text + likewise


def _phrase_in_brief(phrase: Phrase) -> str:
    return f"“{clipped(phrase.term)}” sets apart the replies about {who(phrase, phrase.level)}."


def _joined(briefs: Sequence[str], most: int) -> str:
    rest = len(briefs) - most
    return " ".join([*briefs[:most], *[f"The report has {counted(rest, 'more gap')}."] * (rest > 0)])
