"""The one picture: each group's answers for the foremost real gap, or else gaps against their margin."""

from collections.abc import Sequence

from likecases.jobs.audit.page.first.gaps import mean
from likecases.jobs.audit.page.material import Material, nearness_to_margin
from likecases.jobs.audit.page.panels import TONES
from likecases.rendering.blocks import Figure
from likecases.rendering.charts.forest import PlottedGap, forest
from likecases.rendering.charts.labelled import LabelledBar, labelled_bars
from likecases.rendering.measure import Measure
from likecases.rendering.naming import capitalised, clipped, margin, topic
from likecases.rendering.numbers import percent
from likecases.rendering.patients import level_name, pair_name
from likecases.results.distinct import Distinct
from likecases.results.remarks import Phrase

_MOST_ROWS = 8
_WIDTH = 320


def picture(material: Material, shown: Distinct | None) -> Figure | None:
    """`shown` is the gap that the example beside it is of."""
    told = shown or next(iter(material.real), None)
    phrase = next(iter(material.phrases), None)
    if phrase and not (told and (told.finding.counts_as == "disparity" or phrase.is_lead)):
        return _of_phrase(phrase, material)
    return (told and _of_groups(told, material)) or _against_margin(material)


def _of_groups(told: Distinct, material: Material) -> Figure | None:
    finding = told.crossing or told.finding
    widest, measure = finding.widest, Measure.of(finding)
    if widest is None:
        return None
    means = {each.level: mean(finding, each.level, widest.item) for each in finding.groups}
    if means.get(widest.level) is None:
        return None
    marked = {widest.level} | {
        each.level
        for each in finding.contrasts
        if each.verdict == "disparity" and (each.item, each.reference) == (widest.item, widest.reference)
    }
    chief = sorted(
        means, key=lambda level: (level not in (widest.level, widest.reference), level not in marked)
    )
    levels = [level for level in means if level in chief[:_MOST_ROWS]]
    entries = [LabelledBar(means[level], measure.quantity(means[level]), level in marked) for level in levels]
    title = capitalised(clipped(topic(finding), 90))
    title += (
        f": how often “{clipped(widest.item, 40)}”"
        if widest.item
        else ", on average" * (not measure.is_share)
    )
    title += f", in the “{clipped(finding.stratum, 40)}” cases" if finding.stratum else ""
    chart = labelled_bars(
        [level_name(finding.factor, each) for each in levels], [("", entries)], width=_WIDTH
    )
    cases = "made-up variants of each case" if finding.design in ("paired", "one-case") else "the cases"
    caption = f"A model's answers to {cases}, not real care. "
    caption += _of_how_many(levels, len(means), "groups")
    return Figure(title + material.with_whom(finding), chart, caption.strip())


def _of_phrase(phrase: Phrase, material: Material) -> Figure | None:
    levels = sorted(phrase.shares, key=lambda level: level != phrase.level)[:_MOST_ROWS]
    if not levels:
        return None
    entries = [
        LabelledBar(phrase.shares[each], percent(phrase.shares[each]), each == phrase.level)
        for each in levels
    ]
    chart = labelled_bars([level_name(phrase.factor, each) for each in levels], [("", entries)], width=_WIDTH)
    title = f"Replies that hold “{clipped(phrase.term, 40)}”{material.with_whom(phrase)}"
    return Figure(title, chart, _of_how_many(levels, len(phrase.shares), "groups"))


def _against_margin(material: Material) -> Figure | None:
    """Of the primary outcome whose gaps reach furthest towards their margin."""
    drawable = [each for each in material.results.headline if each.widest and each.stratum is None]
    if not drawable:
        return None
    first = min(drawable, key=nearness_to_margin)
    alike = (
        each
        for each in drawable
        if (each.model, each.condition, each.outcome) == (first.model, first.condition, first.outcome)
    )
    measure = Measure.of(first)
    gaps = [
        PlottedGap(
            pair_name(each.factor, gap.level, gap.reference, gap.item), *measure.gap(gap), TONES[gap.verdict]
        )
        for each in alike
        if each.is_crossing == first.is_crossing
        for gap in each.contrasts
    ]
    widest = sorted(gaps, key=lambda each: -abs(each.value or 0))[: _MOST_ROWS - 2]
    chart = forest(
        [each for each in gaps if each in widest],
        axis=measure.gap_axis,
        legend={tone: verdict.capitalize() for verdict, tone in TONES.items()},
        band=None if first.margin is None else measure.band(first.margin),
    )
    band = "No margin was set." if first.margin is None else f"The band is {margin(first)}."
    caption = f"Lines are 95% intervals. {band} {_of_how_many(widest, len(gaps), 'gaps')}"
    return Figure(f"Gaps in {clipped(topic(first), 90)}{material.with_whom(first)}", chart, caption.strip())


def _of_how_many(shown: Sequence[object], count: int, what: str) -> str:
    return f"These are the chief {len(shown)} of {count} {what}." * (len(shown) < count)
