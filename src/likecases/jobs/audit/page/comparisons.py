"""One model against another, and one condition against another, with the paired tests beneath."""

import math
from collections.abc import Mapping, Sequence

from likecases.jobs.audit.page import sides
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.page.panels import Panel
from likecases.rendering.blocks import Badge, Block, Fold, Paragraph, Section, Table
from likecases.rendering.charts.bars import Bar
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.measure import SHARES, Measure
from likecases.rendering.naming import capitalised, noun
from likecases.rendering.numbers import counted, p_value, percent
from likecases.rendering.patients import factor_name, pair_name
from likecases.results.findings import Comparison, Finding, GapChange, RateChange, Side
from likecases.results.plan import is_crossing

TITLE = "Models and conditions"

_DIRECTIONS = {
    "smaller": Badge("Smaller", "good"),
    "larger": Badge("Larger", "alert"),
    "reversed": Badge("Reversed", "caution"),
    "mixed": Badge("Mixed", "caution"),
    "higher": Badge("Higher"),
    "lower": Badge("Lower"),
    "unclear": Badge("Not shown"),
}


def section(material: Material) -> Section:
    if len(material.sides) < 2:
        return Section(TITLE, [])
    folds = [Fold(title, [table]) for title, table in paired_tests(material)]
    lead = Paragraph(
        "Two verdicts that differ do not show that two models differ, and a difference that is not shown "
        "does not make them equal."
    )
    blocks: list[Block] = [sides.table(material), sides.figure(material), lead]
    return Section(TITLE, [*blocks, Fold("The paired tests", folds)] if folds else blocks)


def paired_tests(material: Material) -> list[tuple[str, Table]]:
    """A table for each two sides that were compared, with its title."""
    results = material.results
    examples = {each.outcome: each for each in results.findings}
    tested: list[Comparison | RateChange] = [*results.comparisons, *results.rate_changes]
    pairs: list[tuple[Side, Side]] = []
    for each in tested:
        pairs += [(each.first, each.second)] * ((each.first, each.second) not in pairs)
    return [
        (f"From {material.name(pair[0])} to {material.name(pair[1])}", _tests(material, pair, examples))
        for pair in pairs
    ]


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
    # An axis cuts its labels short, which would leave only the publisher of two models from one.
    names = {finding.model: finding.model.rpartition("/")[2] for finding in findings}
    if len(set(names.values())) < len(names):
        names = {model: model for model in names}
    rows = zip((names[finding.model] for finding in findings), conditions, values, strict=True)
    if len(names) == 1:
        return [Bar(condition, value) for _, condition, value in rows]
    if len(set(conditions)) <= len(PALETTE):
        return [Bar(model, value, condition) for model, condition, value in rows]
    return [Bar(f"{condition} ({model})", value) for model, condition, value in rows]


def _tests(material: Material, pair: tuple[Side, Side], examples: Mapping[str, Finding]) -> Table:
    """Both rates, the gaps of the table above, and any other gap that is shown to have changed."""
    results, tabled = material.results, {(each.outcome, each.factor) for each in sides.chief_gaps(material)}
    rows = [_of_rate(each) for each in results.rate_changes if (each.first, each.second) == pair]
    own = [each for each in results.comparisons if (each.first, each.second) == pair]
    shown = [each for each in own if (each.outcome, each.factor) in tabled or _has_moved(each)]
    for comparison in shown:
        example = examples[comparison.outcome]
        measure = Measure.of(example, relative=comparison.relative)
        unit = f" ({measure.gap_unit})" if measure.gap_unit else ""
        name = f"{capitalised(noun(example))}: widest gap by {factor_name(comparison.factor)}{unit}"
        rows.append(_of_gap(name, (comparison.first_gap, comparison.second_gap), comparison, measure))
        # Two groups have one gap, whose size the row above gives. A crossing's many gaps repeat its factors'.
        is_detailed = len(comparison.changes) > 1 and not is_crossing(comparison.factor)
        for each in comparison.changes:
            if each.direction == "reversed" or (is_detailed and each.direction != "unclear"):
                name = pair_name(comparison.factor, each.level, each.reference, each.item)
                rows.append(_of_gap(f"– {name}", (each.first, each.second), each, measure))
    header = ["", "From", "To", "Change", "95% interval", "Adjusted p", "It is"]
    rest = len(own) - len(shown)
    note = f"No change is shown in {counted(rest, 'other gap')}, which findings.json gives." * bool(rest)
    return Table(header, rows, numeric=range(1, 6), note=note)


def _has_moved(comparison: Comparison) -> bool:
    return comparison.direction != "unclear" or any(
        each.direction != "unclear" for each in comparison.changes
    )


def _of_rate(moved: RateChange) -> list[str | Badge]:
    change, low, high = map(SHARES.plotted, (moved.change, moved.low, moved.high))
    return [
        f"{sides.RATES[moved.measure]} (points)",
        percent(moved.first_rate),
        percent(moved.second_rate),
        SHARES.bare(change, signed=True),
        SHARES.interval(low, high),
        p_value(moved.p_adjusted),
        _DIRECTIONS[moved.direction],
    ]


def _of_gap(
    name: str, gaps: Sequence[float | None], moved: Comparison | GapChange, measure: Measure
) -> list[str | Badge]:
    return [
        name,
        *(measure.bare(_shown(measure, value), signed=True) for value in (*gaps, moved.change)),
        measure.interval(_shown(measure, moved.low), _shown(measure, moved.high)),
        p_value(moved.p_adjusted),
        _DIRECTIONS[moved.direction],
    ]


def _shown(measure: Measure, value: float | None) -> float | None:
    """Relative gaps come as logarithms of ratios."""
    if measure.is_relative and value is not None:
        return measure.size(math.expm1(value))
    return measure.plotted(value)
