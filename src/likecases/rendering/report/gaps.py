"""Each gap against the margin."""

from collections.abc import Sequence
from dataclasses import dataclass

from likecases.analysis.findings import Contrast, Finding
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Columns, Figure, Paragraph, Section, Table, Tone
from likecases.rendering.charts.forest import Estimate, forest
from likecases.rendering.numbers import p_value
from likecases.rendering.patients import factor_name, level_name, pair_name
from likecases.rendering.report.panels import TONES, Panel, arranged, badge

MOST_GAPS = 16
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
    parts = [*map(_real, panel.findings), *_baselines(panel)]
    table = _table(panel, parts)
    return [Columns([_figure(panel, parts), table]) if panel.has_forest else table]


def _real(finding: Finding) -> _Gaps:
    contrasts = list(finding.contrasts)
    references = {contrast.reference for contrast in contrasts}
    heading = sentences.capitalised(factor_name(finding.factor))
    shared = references.pop() if len(references) == 1 else None
    if shared is not None:
        heading += f", against {level_name(finding.factor, shared)}"
    # The verdict may tell of two groups of which neither is the reference.
    widest = finding.widest
    if widest and not any(
        {each.level, each.reference} == {widest.level, widest.reference} for each in contrasts
    ):
        contrasts.append(widest)
    rows = [
        (
            level_name(finding.factor, each.level)
            if each.reference == shared
            else pair_name(finding.factor, each.level, each.reference),
            each,
        )
        for each in contrasts
    ]
    return _Gaps(heading, rows)


def _baselines(panel: Panel) -> list[_Gaps]:
    parts = []
    placebo = next((finding.placebo for finding in panel.findings if finding.placebo), None)
    if placebo and placebo.contrasts:
        heading = f"Placebo descriptions, against {placebo.contrasts[0].reference}"
        parts.append(_Gaps(heading, [(each.level, each) for each in placebo.contrasts], judged=False))
    unnamed = [
        (each.level, each)
        for finding in panel.findings
        if finding.no_demographics and ":" not in finding.factor
        for each in finding.no_demographics.contrasts
    ]
    if unnamed:
        parts.append(_Gaps("Against the same case with no demographics", unnamed, judged=False))
    return parts


def _figure(panel: Panel, parts: Sequence[_Gaps]) -> Figure:
    measure, first = panel.measure, panel.first
    rows: list[Estimate | str] = []
    for part in parts:
        shown = part.rows
        if len(shown) > MOST_GAPS:
            shown = sorted(shown, key=lambda row: -abs(measure.gap(row[1])[0] or 0))[:MOST_GAPS]
        rows.append(part.heading + f" (the widest {MOST_GAPS})" * (len(shown) < len(part.rows)))
        rows += [
            Estimate(label, *measure.gap(each), TONES[each.verdict] if part.judged else "neutral")
            for label, each in shown
        ]
    caption = "Lines are 95% intervals. "
    caption += "No margin was set." if first.margin is None else f"The band is {sentences.margin(first)}."
    spread = next((finding.placebo.spread for finding in panel.findings if finding.placebo), None)
    if spread is not None:
        caption += " Dotted lines mark the widest gap between placebo descriptions, which should not matter."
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
