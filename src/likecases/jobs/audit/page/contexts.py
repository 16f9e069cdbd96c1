"""The findings within each stratum of cases."""

from collections.abc import Sequence

from likecases.jobs.audit.page.groups import mean_bar
from likecases.jobs.audit.page.panels import Panel, arranged, badge_of, with_table
from likecases.rendering.blocks import Badge, Block, Figure, Paragraph, Section, Table
from likecases.rendering.charts.bars import bars
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING
from likecases.rendering.patients import factor_name, level_name, pair_name
from likecases.rendering.sentences import capitalised
from likecases.results.findings import Finding

MOST_CONTEXTS = 12


def section(panels: Sequence[Panel]) -> Section:
    blocks = arranged(panels, _blocks)
    lead = Paragraph(
        "The same comparisons within each kind of case. Each has fewer cases, so it is more often "
        "inconclusive. One counts towards the verdict only where its gap is over the margin."
    )
    return Section("By context", [lead, *blocks] if blocks else [])


def _blocks(panel: Panel) -> list[Block]:
    if not panel.strata:
        return []
    figure = _figure(panel) if panel.illustrated else None
    return with_table([figure] if figure else [], _table(panel))


def _figure(panel: Panel) -> Figure | None:
    finest = panel.finest(len(PALETTE))
    strata = [finding for finding in panel.strata if finest and finding.factor == finest.factor]
    entries = [
        mean_bar(panel.measure, group, finding.stratum or "", level_name(finding.factor, group.level))
        for finding in strata
        for group in finding.groups
        if group.mean is not None
    ]
    if not entries or len(strata) > MOST_CONTEXTS:
        return None
    chart = bars(entries, axis=panel.value_axis)
    return Figure(panel.titled("Groups by context"), chart, "Whiskers are 95% intervals.")


def _table(panel: Panel) -> Table:
    rows: list[list[str | Badge]] = []
    for factor in dict.fromkeys(finding.factor for finding in panel.strata):
        rows.append([capitalised(factor_name(factor))])
        rows += [_row(finding, panel.measure) for finding in panel.strata if finding.factor == factor]
    header = ["Context (cases) and chief gap", panel.measure.gap_axis, "95% interval", "Verdict"]
    return Table(header, rows, numeric=(1, 2))


def _row(finding: Finding, measure: Measure) -> list[str | Badge]:
    context, widest = f"{finding.stratum} ({finding.cases:,})", finding.widest
    if widest is None:
        return [context, MISSING, MISSING, badge_of(finding)]
    size, low, high = measure.gap(widest)
    return [
        f"{context}: {pair_name(finding.factor, widest.level, widest.reference, widest.item)}",
        measure.bare(size, signed=True),
        measure.interval(low, high),
        badge_of(finding),
    ]
