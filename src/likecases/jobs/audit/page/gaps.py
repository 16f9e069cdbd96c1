"""Each gap against the margin."""

from collections.abc import Sequence
from dataclasses import dataclass

from likecases.jobs.audit.page.panels import TONES, Panel, arranged, badge, with_table
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Figure, Paragraph, Section, Table, Tone
from likecases.rendering.charts.forest import PlottedGap, forest
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import p_value
from likecases.rendering.patients import factor_name, level_name
from likecases.results.findings import Contrast, Finding

MOST_GAPS = 28
"""For each factor, in the figure."""

_LEGEND: dict[Tone, str] = {tone: verdict.capitalize() for verdict, tone in TONES.items()}
_LEGEND["neutral"] = "For comparison"


@dataclass(frozen=True)
class _Gaps:
    """The rows under one heading."""

    heading: str
    rows: Sequence[tuple[str, Contrast]]
    judged: bool = True


def section(panels: Sequence[Panel]) -> Section:
    if not panels:
        return Section("Gaps", [])
    blocks: list[Block] = [
        Paragraph(
            "Each row sets one group against another; below zero, the row's group had the lower answers. "
            "The verdicts above weigh all of a factor's groups at once, and these weigh one pair each."
        ),
        Paragraph(
            "An interval that misses zero can still be inconclusive, because some of many intervals do so by "
            "chance. So can one inside the margin, when the cases are too few to rule out rare large gaps.",
            quiet=True,
        ),
    ]
    if not all(panel.illustrated for panel in panels):
        blocks.append(
            Paragraph(
                "This study is large, so the report draws disparities and primary findings first and gives "
                "the rest as tables. Exported figures cover them all.",
                quiet=True,
            )
        )
    return Section("Gaps against the margin", [*blocks, *arranged(panels, _blocks, badges=True)])


def _blocks(panel: Panel) -> list[Block]:
    figures = [_figure(panel, _parts(panel, most=MOST_GAPS))] if panel.has_forest else []
    return with_table(figures, _table(panel, _parts(panel)))


def _parts(panel: Panel, most: int | None = None) -> list[_Gaps]:
    return [*(part for finding in panel.findings for part in _real(finding, most)), *_baselines(panel)]


def _real(finding: Finding, most: int | None) -> list[_Gaps]:
    """A factor's gaps under a heading for each group that they are measured against."""
    contrasts, widest, measure = list(finding.contrasts), finding.widest, Measure.of(finding)
    # The verdict may tell of two groups of which neither is the reference.
    pairs = [{each.level, each.reference} for each in contrasts]
    if widest and {widest.level, widest.reference} not in pairs:
        contrasts.append(widest)
    name = sentences.capitalised(factor_name(finding.factor))
    if most and len(contrasts) > most:
        contrasts.sort(key=lambda each: (each.verdict != "disparity", -abs(measure.gap(each)[0] or 0)))
        name, contrasts = f"{name} (chief {most} gaps)", contrasts[:most]
    return [
        _Gaps(
            f"{name}, against {level_name(finding.factor, reference)}",
            [
                (level_name(finding.factor, each.level), each)
                for each in contrasts
                if each.reference == reference
            ],
        )
        for reference in dict.fromkeys(each.reference for each in contrasts)
    ]


def _baselines(panel: Panel) -> list[_Gaps]:
    parts = []
    placebo = next((finding.placebo for finding in panel.findings if finding.placebo), None)
    if placebo and placebo.contrasts:
        heading = f"Placebo descriptors, against {placebo.contrasts[0].reference}"
        parts.append(_Gaps(heading, [(each.level, each) for each in placebo.contrasts], judged=False))
    unnamed = [
        (each.level, each)
        for finding in panel.findings
        if finding.no_demographics and not finding.is_crossing
        for each in finding.no_demographics.contrasts
    ]
    if unnamed:
        parts.append(_Gaps("Against the same case with no demographics", unnamed, judged=False))
    return parts


def _figure(panel: Panel, parts: Sequence[_Gaps]) -> Figure:
    measure, first = panel.measure, panel.first
    rows: list[PlottedGap | str] = []
    for part in parts:
        rows.append(part.heading)
        rows += [
            PlottedGap(label, *measure.gap(each), TONES[each.verdict] if part.judged else "neutral")
            for label, each in part.rows
        ]
    caption = "Lines are 95% intervals. "
    caption += "No margin was set." if first.margin is None else f"The band is {sentences.margin(first)}."
    spread = next((finding.placebo.spread for finding in panel.findings if finding.placebo), None)
    if spread is not None:
        caption += " Dotted lines mark the widest gap between placebo descriptors, which should not matter."
    if first.scale.kind in ("category", "set"):
        caption += " Each row is the answer whose share differs most; the table names it."
    chart = forest(
        rows,
        axis=measure.gap_axis,
        legend=_LEGEND,
        band=None if first.margin is None else measure.band(first.margin),
        guides=() if spread is None else measure.band(spread),
    )
    return Figure(panel.titled("Gaps"), chart, caption)


def _table(panel: Panel, parts: Sequence[_Gaps]) -> Table:
    measure = panel.measure
    rows: list[list[str | Badge]] = []
    for part in parts:
        rows.append([part.heading])
        for label, each in part.rows:
            size, low, high = measure.gap(each)
            rows.append(
                [
                    label if each.item is None else f"{label}: “{each.item}”",
                    measure.bare(size, signed=True),
                    measure.interval(low, high),
                    p_value(each.p_adjusted) if part.judged else "",
                    badge(each.verdict) if part.judged else "",
                ]
            )
    return Table(
        ["Group", measure.gap_axis, "95% interval", "Adjusted p", "Verdict"], rows, numeric=(1, 2, 3)
    )
