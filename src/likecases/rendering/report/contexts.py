"""The findings within each stratum of cases."""

from collections.abc import Sequence

from likecases.rendering.blocks import Badge, Block, Columns, Figure, Paragraph, Section, Table
from likecases.rendering.charts.bars import bars
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.numbers import counted
from likecases.rendering.patients import factor_name, level_name
from likecases.rendering.report.gaps import widest_cells
from likecases.rendering.report.groups import mean_bar
from likecases.rendering.report.panels import Panel, arranged, badge
from likecases.rendering.sentences import capitalised

MOST_CONTEXTS = 12


def section(panels: Sequence[Panel]) -> Section:
    blocks = arranged(panels, _blocks)
    lead = Paragraph(
        "The same comparisons within each kind of case. Each has fewer cases, so it is more often "
        "inconclusive, and none counts towards the verdict."
    )
    return Section("By context", [lead, *blocks] if blocks else [])


def _blocks(panel: Panel) -> list[Block]:
    if not panel.strata:
        return []
    figure = _figure(panel) if panel.illustrated else None
    return [Columns([figure, _table(panel)]) if figure else _table(panel)]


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
    for stratum in dict.fromkeys(finding.stratum for finding in panel.strata):
        findings = [finding for finding in panel.strata if finding.stratum == stratum]
        rows.append([f"{stratum} ({counted(findings[0].cases, 'case')})"])
        rows += [
            [capitalised(factor_name(finding.factor)), *widest_cells(finding), badge(finding.verdict)]
            for finding in findings
        ]
    return Table(
        ["Factor", "Widest gap", panel.measure.gap_axis, "95% interval", "Verdict"], rows, numeric=(2, 3)
    )
