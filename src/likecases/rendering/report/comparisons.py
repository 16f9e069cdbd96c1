"""One model against another, and one condition against another."""

import math
from collections.abc import Sequence
from dataclasses import replace

from likecases.analysis.findings import Comparison, Finding, Side
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Bullets, Columns, Figure, Fold, Paragraph, Section, Table
from likecases.rendering.charts.bars import Bar, bars
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import p_value
from likecases.rendering.patients import factor_name, pair_name
from likecases.rendering.report.panels import Panel

MOST_STATED = 6

_DIRECTIONS = {
    "smaller": Badge("Smaller", "good"),
    "larger": Badge("Larger", "alert"),
    "reversed": Badge("Reversed", "caution"),
    "unclear": Badge("Unclear"),
}


def section(comparisons: Sequence[Comparison], panels: Sequence[Panel]) -> Section:
    examples = {panel.first.outcome: panel.first for panel in panels}
    comparisons = [comparison for comparison in comparisons if comparison.outcome in examples]
    figures = [_figure(findings) for findings in across_settings(panels)]
    if not comparisons and not figures:
        return Section("Comparisons", [])
    shown = [_sentence(each, examples[each.outcome]) for each in comparisons if each.direction != "unclear"]
    blocks: list[Block] = [Bullets(shown[:MOST_STATED])] if shown else []
    if rest := shown[MOST_STATED:]:
        blocks.append(Fold(f"{len(rest)} more in words", [Bullets(rest)]))
    if unclear := len(comparisons) - len(shown):
        blocks.append(
            Paragraph(
                f"In {unclear} of {len(comparisons)} comparisons, neither side is shown to have the smaller "
                "gaps. That does not show them to be equal, nor do different verdicts show them to differ."
            )
        )
    blocks.append(Columns(figures))
    for sides in dict.fromkeys(map(_sides, comparisons)):
        own = [comparison for comparison in comparisons if _sides(comparison) == sides]
        blocks.append(Fold(sides, [_table(own, examples)]))
    return Section("Models and conditions", blocks)


def across_settings(panels: Sequence[Panel]) -> list[list[Finding]]:
    """Each drawn outcome's finest finding under every model and condition, if there are several."""
    outcomes = dict.fromkeys(panel.first.outcome for panel in panels if panel.has_forest)
    found = [
        [
            max(panel.findings, key=lambda each: len(each.groups))
            for panel in panels
            if panel.first.outcome == name
        ]
        for name in outcomes
    ]
    return [findings for findings in found if len(findings) > 1]


def setting_bars(findings: Sequence[Finding], values: Sequence[float | None]) -> list[Bar]:
    """A bar for each finding, grouped by model and coloured by condition while the colours last."""
    conditions = [", ".join(finding.condition.values()) for finding in findings]
    coloured = len(set(conditions)) <= len(PALETTE) and len({finding.model for finding in findings}) > 1
    return [
        Bar(finding.model, value, condition) if coloured else Bar(f"{condition} ({finding.model})", value)
        for finding, condition, value in zip(findings, conditions, values, strict=True)
    ]


def _figure(findings: Sequence[Finding]) -> Figure:
    first, measure = findings[0], Measure(findings[0])
    spreads = [None if finding.spread is None else measure.size(finding.spread) for finding in findings]
    margin = None if first.margin is None else measure.size(first.margin)
    caption = "Chance alone opens some gap, so a shorter bar need not mean less bias."
    return Figure(
        f"Widest gap by {factor_name(first.factor)}: {first.outcome}",
        bars(setting_bars(findings, spreads), axis=measure.gap_axis, guide=margin),
        caption if margin is None else f"The dashed line is {sentences.margin(first)}. {caption}",
    )


def _name(side: Side) -> str:
    return sentences.setting(side.model, side.condition)


def _sides(comparison: Comparison) -> str:
    return f"From {_name(comparison.first)} to {_name(comparison.second)}"


def _sentence(comparison: Comparison, example: Finding) -> str:
    first, second = comparison.first, comparison.second
    subject = f"gaps by {factor_name(comparison.factor)} in {sentences.topic(example)}"
    change = "changed both ways" if comparison.direction == "mixed" else f"were {comparison.direction}"
    link = "from those" if comparison.direction == "mixed" else "than"
    if comparison.between == "models":
        under = f" ({', '.join(first.condition.values())})" if first.condition else ""
        return f"With {second.model}, {subject} {change} {link} with {first.model}{under}."
    after, before = (", ".join(side.condition.values()) for side in (second, first))
    return f"With “{after}”, {subject} {change} {link} with “{before}” ({first.model})."


def _table(comparisons: Sequence[Comparison], examples: dict[str, Finding]) -> Table:
    rows: list[list[str | Badge]] = []
    for comparison in comparisons:
        measure = Measure(replace(examples[comparison.outcome], margin_is_relative=comparison.relative))
        rows.append([f"{comparison.outcome} by {factor_name(comparison.factor)}: {measure.gap_axis.lower()}"])
        for each in comparison.changes:
            first, second, change, low, high = (
                _shown(measure, value)
                for value in (each.first, each.second, each.change, each.low, each.high)
            )
            rows.append(
                [
                    pair_name(comparison.factor, each.level, each.reference, each.item),
                    *(measure.bare(value, signed=True) for value in (first, second, change)),
                    measure.interval(low, high),
                    p_value(each.p_adjusted),
                    _DIRECTIONS[each.direction],
                ]
            )
    header = ["Groups", "From", "To", "Change", "95% interval", "Adjusted p", "The gap is"]
    return Table(header, rows, numeric=range(1, 6))


def _shown(measure: Measure, value: float | None) -> float | None:
    """Relative gaps come as logarithms of ratios."""
    return (
        measure.size(math.expm1(value))
        if measure.is_relative and value is not None
        else measure.plotted(value)
    )
