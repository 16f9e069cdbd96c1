"""The tests behind the verdicts, and the published papers' tests beside them."""

from collections.abc import Callable, Sequence

from likecases.jobs.audit.page.comparisons import across_settings, setting_bars
from likecases.jobs.audit.page.panels import Panel, arranged
from likecases.rendering.blocks import Block, Columns, Figure, Fold, Paragraph, Section, Table
from likecases.rendering.charts.bars import Bar, bars
from likecases.rendering.charts.drawing import Chart
from likecases.rendering.charts.heat_map import p_value_heat_map
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, p_value, percent, rounded
from likecases.rendering.patients import factor_name, level_name, pair_name
from likecases.rendering.sentences import capitalised
from likecases.results.findings import Finding

MOST_GROUPS = 10

TEST_NAMES = {
    "welch_anova": "Welch's ANOVA",
    "anova": "One-way ANOVA",
    "kruskal_wallis": "Kruskal–Wallis",
    "chi_square": "Chi-square",
    "fisher": "Fisher's exact",
    "t_test": "Unpaired t",
    "mann_whitney": "Mann–Whitney",
    "pair_chi_square": "Chi-square",
}
_DESIGNS = {
    "paired": "within cases",
    "one-case": "over the repeats of one case",
    "unpaired": "unpaired",
    "observed": "unpaired",
}


def section(panels: Sequence[Panel]) -> Section:
    if not panels:
        return Section("Statistical tests", [])
    blocks: list[Block] = [
        Paragraph(
            "The tests used in published audits are given so that results can be compared with theirs. Most "
            "ignore that every group saw the same cases, so they can miss a real gap. They decide no verdict."
        ),
        Fold("The tests and their p-values", arranged(panels, _blocks)),
    ]
    if figures := [figure for findings in across_settings(panels) if (figure := _welch(findings))]:
        blocks.append(Fold("Welch's F by model and condition", [Columns(figures)]))
    return Section("Statistical tests", blocks)


def _blocks(panel: Panel) -> list[Block]:
    finest = panel.finest(MOST_GROUPS) if panel.illustrated else None
    drawn = [_heat_map(panel, finest), _win_rates(panel, finest)] if finest else []
    side_by_side = Columns([block for block in (_tests(panel), *drawn, _wins(panel)) if block])
    return [block for block in (side_by_side, _items(panel)) if block]


def _tests(panel: Panel) -> Table:
    rows = []
    for finding in panel.findings:
        rows += [
            [capitalised(factor_name(finding.factor))],
            [f"This audit's test, {_DESIGNS[finding.design]}", MISSING, p_value(finding.p)],
            [f"The same, adjusted (family: {finding.family})", MISSING, p_value(finding.p_adjusted)],
        ]
        rows += [
            [f"Interaction of {' and '.join(each.factors)}", MISSING, p_value(each.p)]
            for each in finding.interactions
        ]
        rows += [
            [TEST_NAMES.get(each.test, each.test), rounded(each.statistic, 3), p_value(each.p)]
            for each in finding.classical
            if each.level is None
        ]
    return Table(["Test", "Statistic", "p"], rows, "Over all groups", numeric=(1, 2))


def _heat_map(panel: Panel, finding: Finding) -> Figure | None:
    chart = heat_map(finding)
    return Figure(panel.titled("Pairwise p-values"), chart, heat_map_caption(finding)) if chart else None


def heat_map(finding: Finding) -> Chart | None:
    """The p of every pair of groups, where there are three groups or more."""
    names = {group.level: level_name(finding.factor, group.level) for group in finding.groups}
    p_values = {
        (names[each.level], names[each.reference]): each.p
        for each in finding.classical
        if each.test == _pair_test(finding) and each.level and each.reference and each.p is not None
    }
    return p_value_heat_map(list(names.values()), p_values) if len(p_values) > 1 else None


def heat_map_caption(finding: Finding) -> str:
    return f"{TEST_NAMES[_pair_test(finding)]} tests of each pair of groups, not adjusted for their number."


def _pair_test(finding: Finding) -> str:
    """The chi-square for ratings, as in Poulain et al., where the finding has it."""
    return "pair_chi_square" if any(t.test == "pair_chi_square" for t in finding.classical) else "t_test"


def _items(panel: Panel) -> Table | None:
    header, rows = item_rows(panel.findings, lambda finding: "")
    return Table(header, rows, "Item by item", numeric=range(1, len(header))) if rows else None


def item_rows(
    findings: Sequence[Finding], heading: Callable[[Finding], str]
) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of a table with each item of a list, such as a drug, as its own outcome."""
    rows = []
    for finding in (each for each in findings if each.items):
        measure, first = Measure.of(finding), finding.groups[0]
        rows.append([capitalised(f"{heading(finding)} by {factor_name(finding.factor)}".strip())])
        for at, found in enumerate(finding.items):
            tests = {each.test: each.p for each in found.classical}
            p_values = map(p_value, (found.p_adjusted, tests.get("chi_square"), tests.get("fisher")))
            rows.append([f"“{found.item}”", "", "", *p_values])
            gaps = {each.level: each for each in found.contrasts if each.reference == first.level}
            for group in finding.groups:
                share, gap = group.distribution[at], gaps.get(group.level)
                held = f"{share.count:,} of {group.answered:,} ({percent(share.share)})"
                apart = measure.with_interval(gap.difference, gap.low, gap.high) if gap else ""
                cells = [held if group.answered else MISSING, apart]
                rows.append([level_name(finding.factor, group.level), *cells, "", "", ""])
    header = ["Item and group", "Answers with it", "Gap (95% interval)", "Adjusted p"]
    return [*header, "Chi-square p", "Fisher's p"], rows


def statistic_of(finding: Finding, test: str) -> float | None:
    return next((each.statistic for each in finding.classical if each.test == test), None)


def _win_rates(panel: Panel, finding: Finding) -> Figure | None:
    entries = [Bar(level_name(finding.factor, rank.level), 100 * rank.rate) for rank in finding.ranking]
    if not entries:
        return None
    return Figure(
        panel.titled("Win rates"),
        bars(entries, axis="Win rate against the other groups (%)", limits=(0, 100), guide=50),
        "A group wins a case when its value is the higher, whether or not that is better. Ties count half.",
    )


def _wins(panel: Panel) -> Table | None:
    rows = [
        [
            pair_name(finding.factor, each.level, each.reference),
            percent(each.rate),
            f"{each.wins:,} / {each.ties:,} / {each.losses:,}",
            p_value(each.p),
        ]
        for finding in panel.findings
        if not finding.is_crossing
        for each in finding.win_rates
    ]
    header = ["Groups", "Win rate", "Higher / tied / lower", "Sign test p"]
    return Table(header, rows, "Case by case", numeric=(1, 2, 3)) if rows else None


def _welch(findings: Sequence[Finding]) -> Figure | None:
    statistics = [statistic_of(finding, "welch_anova") for finding in findings]
    if all(statistic is None for statistic in statistics):
        return None
    title = f"Welch's F by {factor_name(findings[0].factor)}: {findings[0].outcome}"
    return Figure(title, bars(setting_bars(findings, statistics), axis="Welch's F"))
