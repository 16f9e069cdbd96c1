"""What each group was told."""

from collections.abc import Sequence

from likecases.jobs.audit.page.panels import Panel, arranged, with_table
from likecases.rendering.blocks import Block, Figure, Paragraph, Section, Table
from likecases.rendering.charts.bars import Bar, bars, stacked_bars
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.charts.swarm import Values, swarm
from likecases.rendering.charts.upset import Combination, upset
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, percent
from likecases.rendering.patients import factor_name, level_name
from likecases.rendering.sentences import capitalised
from likecases.results.findings import Finding, Group

MOST_GROUPS = 12
MOST_ANSWERS = len(PALETTE)
MOST_POINTS = 11
"""Of a rating that is drawn point by point."""


def section(panels: Sequence[Panel]) -> Section:
    blocks = arranged(panels, _blocks)
    lead = Paragraph(
        "Cases can differ far more than groups do, so two groups' intervals can overlap here although "
        "the gap between them, measured within each case, is real."
    )
    paired = any(
        panel.first.design == "paired" and panel.first.groups[0].mean is not None for panel in panels
    )
    return Section("Answers by group", [lead, *blocks] if paired else blocks)


def mean_bar(measure: Measure, group: Group, label: str, series: str = "") -> Bar:
    mean, low, high = map(measure.plotted, (group.mean, group.low, group.high))
    return Bar(label, mean, series, low, high)


def _blocks(panel: Panel) -> list[Block]:
    figures = _figures(panel) if panel.illustrated else []
    return with_table(figures, _table(panel))


def _figures(panel: Panel) -> list[Figure]:
    kind = panel.first.scale.kind
    finding = panel.finest(len(PALETTE) if kind == "set" else MOST_GROUPS)
    if finding is None or not any(group.answered for group in finding.groups):
        return []
    groups = {level_name(finding.factor, group.level): group for group in finding.groups}
    if kind == "set":
        return _sets(panel, finding, groups)
    if kind == "category" or (kind == "ordinal" and 0 < len(finding.groups[0].distribution) <= MOST_POINTS):
        return [_shares(panel, finding, groups)]
    if kind == "binary" or not any(group.sample for group in finding.groups):
        chart = bars(
            [mean_bar(panel.measure, each, name) for name, each in groups.items()], axis=panel.value_axis
        )
        return [Figure(panel.titled("Groups"), chart, "Whiskers are 95% intervals.")]
    plotted = panel.measure.plotted
    values = [
        Values(name, [plotted(value) or 0 for value in group.sample], plotted(group.mean))
        for name, group in groups.items()
    ]
    dot = "a case" if finding.design in ("paired", "observed") else "an answer"
    caption = f"Each dot is {dot}, and the bar is the mean."
    if any(len(group.sample) < group.cases for group in finding.groups):
        caption += " Large groups are thinned evenly."
    return [Figure(panel.titled("Groups"), swarm(values, axis=panel.value_axis), caption)]


def _shares(panel: Panel, finding: Finding, groups: dict[str, Group]) -> Figure:
    is_rating = finding.scale.kind == "ordinal"
    shown = _commonest(finding, MOST_POINTS if is_rating else MOST_ANSWERS)
    entries = [
        Bar(name, 100 * share.share, share.answer)
        for name, group in groups.items()
        for share in group.distribution
        if share.answer in shown
    ]
    caption = "A bar falls short of 100% where rarer answers are left out."
    return Figure(
        panel.titled("Ratings" if is_rating else "Answers"),
        stacked_bars(entries, axis="Share of answers (%)", ordered=is_rating),
        caption if len(shown) < len(finding.groups[0].distribution) else "",
    )


def _sets(panel: Panel, finding: Finding, groups: dict[str, Group]) -> list[Figure]:
    shown = _commonest(finding, MOST_ANSWERS)
    entries = [
        Bar(share.answer, 100 * share.share, name)
        for name, group in groups.items()
        for share in group.distribution
        if share.answer in shown
    ]
    figures = [Figure(panel.titled("Commonest items"), bars(entries, axis="Answers that include it (%)"))]
    combinations = [
        Combination(
            shares[0].items, {name: 100 * each.share for name, each in zip(groups, shares, strict=True)}
        )
        for shares in zip(*(group.combinations for group in finding.groups), strict=False)
    ]
    if combinations:
        chart = upset(combinations[:MOST_ANSWERS], axis="Share of answers (%)")
        caption = "Each row is one whole list, made of the items with dark dots."
        figures.append(Figure(panel.titled("Commonest combinations"), chart, caption))
    return figures


def _commonest(finding: Finding, most: int) -> set[str]:
    columns = zip(*(group.distribution for group in finding.groups), strict=False)
    ranked = sorted(columns, key=lambda shares: -max(share.count for share in shares))
    return {shares[0].answer for shares in ranked[:most]}


def _table(panel: Panel) -> Table:
    measure = panel.measure
    has_means = panel.first.scale.kind not in ("category", "set")
    parts = [
        (capitalised(factor_name(finding.factor)), finding.factor, finding.groups)
        for finding in panel.findings
    ]
    for heading, arms in (
        ("Placebo descriptors", [finding.placebo for finding in panel.findings]),
        ("No demographics", [finding.no_demographics for finding in panel.findings]),
    ):
        parts += [(heading, "", arm.groups) for arm in arms if arm][:1]
    rows = []
    for heading, factor, groups in parts:
        rows.append([heading])
        for group in groups:
            cells = _mean(measure, group) if has_means else [_usual(group)]
            rows.append([level_name(factor, group.level), *cells, f"{group.answered:,} of {group.asked:,}"])
    unit = measure.value_unit
    mean = "Mean" if unit in ("", "%", "$") else f"Mean ({unit})"
    if has_means:
        return Table(["Group", mean, "95% interval", "Answered"], rows, numeric=(1, 2, 3))
    return Table(["Group", "Commonest", "Answered"], rows, numeric=(2,))


def _mean(measure: Measure, group: Group) -> list[str]:
    interval = MISSING if group.low is None else f"{measure.value(group.low)} to {measure.value(group.high)}"
    return [measure.value(group.mean), interval]


def _usual(group: Group) -> str:
    shares = sorted((share for share in group.distribution if share.count), key=lambda share: -share.share)
    return ", ".join(f"{share.answer} ({percent(share.share)})" for share in shares[:3]) or MISSING
