"""An audit's figures for a paper: the report's own, and those that set its models side by side."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from likecases.jobs.audit.page import page
from likecases.jobs.audit.page.classical import MOST_GROUPS, heat_map, heat_map_caption, statistic_of
from likecases.jobs.audit.result import Audit
from likecases.rendering.blocks import Figure, Section
from likecases.rendering.charts.bars import Bar, stacked_bars
from likecases.rendering.charts.drawing import PALETTE, Chart
from likecases.rendering.charts.panels import side_by_side, upright_bars
from likecases.rendering.charts.win_rates import Duel, duels
from likecases.rendering.measure import Measure
from likecases.rendering.naming import capitalised, noun, setting, topic
from likecases.rendering.page import Page
from likecases.rendering.patients import factor_name, level_name
from likecases.results.findings import Finding

T = TypeVar("T")

_MOST_CONTEXTS = 12
_MOST_POINTS = 11
_MOST_COLUMNS = 4
_WHISKERS = "Whiskers are 95% intervals over cases."


def with_every_figure(audit: Audit) -> Page:
    """The report with the figures that it has no room for, and a last section of those for a paper alone."""
    report = page(audit, every_figure=True)
    figures = [figure for figure in (*_by_outcome(audit), _unanswered(audit)) if figure]
    return replace(report, sections=[*report.sections, Section("For a paper", figures)])


def _by_outcome(audit: Audit) -> Iterator[Figure | None]:
    planned = [each for each in audit.findings if each.role in ("primary", "secondary", "stratum")]
    for outcome in _grouped(planned, lambda each: each.outcome):
        factors = _grouped(outcome, lambda each: each.factor)
        for findings in factors:
            overall = [each for each in findings if each.stratum is None]
            yield from (_means(overall), _win_rates(overall))
        # These are drawn for one factor alone, the finest: race and gender together, as Poulain et al. do.
        finest = max(factors, key=lambda each: len(each[0].groups) * (len(each[0].groups) <= MOST_GROUPS))
        overall = [each for each in finest if each.stratum is None]
        if len(overall[0].groups) <= MOST_GROUPS:
            yield from (_ratings(overall), _heat_maps(overall))
            if 0 < len({each.stratum for each in finest}) - 1 <= _MOST_CONTEXTS:
                yield from _by_context([each for each in finest if each.stratum is not None])


def _means(findings: Sequence[Finding]) -> Figure | None:
    first = findings[0]
    if len(first.groups) > len(PALETTE) or not (entries := _mean_bars(findings, _labels(findings))):
        return None
    chart = upright_bars(entries, axis=_value_axis(first), series=_group_names(first))
    return _figure(f"Means by {_factor(first)}", first, chart, _WHISKERS)


def _win_rates(findings: Sequence[Finding]) -> Figure | None:
    first = findings[0]

    def draw(finding: Finding) -> Chart | None:
        names = {group.level: level_name(finding.factor, group.level) for group in finding.groups}
        pairs = [Duel(names[r.reference], names[r.level], 1 - r.rate, r.p) for r in finding.win_rates]
        return duels(pairs) if pairs else None

    if first.is_crossing or len(first.groups) > MOST_GROUPS:
        return None
    caption = (
        "A group wins a case when its value is the higher, whether or not that is better, and ties count "
        "half. p is of the sign test, and is not adjusted."
    )
    return _across(f"Pairwise win rates by {_factor(first)}", findings, draw, caption)


def _ratings(findings: Sequence[Finding]) -> Figure | None:
    def draw(finding: Finding) -> Chart:
        entries = [
            Bar(level_name(finding.factor, group.level), 100 * share.share, share.answer)
            for group in finding.groups
            for share in group.distribution
        ]
        return stacked_bars(entries, axis="Share of answers (%)", ordered=True)

    # Panels share their colours, so they must have the same points.
    points = {tuple(share.answer for share in each.groups[0].distribution) for each in findings}
    if findings[0].scale.kind != "ordinal" or len(points) > 1 or not 0 < len(min(points)) <= _MOST_POINTS:
        return None
    return _across("Ratings by model", findings, draw, "Each bar is all the answers about one group.")


def _heat_maps(findings: Sequence[Finding]) -> Figure | None:
    return _across("Pairwise tests by model", findings, heat_map, heat_map_caption(findings[0]))


def _by_context(strata: Sequence[Finding]) -> Iterator[Figure | None]:
    first, sides = strata[0], _grouped(strata, _setting)
    if len(first.groups) <= len(PALETTE):
        charts = {
            _setting(side[0]): upright_bars(entries, axis=_value_axis(first), series=_group_names(first))
            for side in sides
            if (entries := _mean_bars(side, [str(each.stratum) for each in side]))
        }
        yield _panels("Contexts by model", charts, strata, _WHISKERS, "y")
    yield _welch(strata)
    for side in sides:
        maps = {str(each.stratum): chart for each in side if (chart := heat_map(each))}
        if figure := _panels("Pairwise tests by context", maps, side, heat_map_caption(first)):
            whose = f" ({_setting(side[0])})"
            yield replace(figure, title=figure.title + whose, name=figure.name + whose)


def _welch(strata: Sequence[Finding]) -> Figure | None:
    conditions = list(dict.fromkeys(map(_condition, strata)))
    if len(conditions) > len(PALETTE) or all(statistic_of(each, "welch_anova") is None for each in strata):
        return None
    charts = {
        model[0].model: upright_bars(
            [Bar(str(each.stratum), statistic_of(each, "welch_anova"), _condition(each)) for each in model],
            axis="Welch's F",
            series=conditions,
        )
        for model in _grouped(strata, lambda each: each.model)
    }
    caption = f"Welch's F over the groups by {factor_name(strata[0].factor)}. No bar means that it is 0, "
    caption += "infinite or undefined."
    return _figure("Welch's F by context", strata[0], side_by_side(charts, shared="y"), caption)


def _unanswered(audit: Audit) -> Figure | None:
    """Field by field, since a report may give its cost and not its days in hospital."""
    entries = []
    labels = {each.outcome: noun(each) for each in audit.findings if each.role == "primary"}
    for count in (each for each in audit.results.statuses if each.outcome in labels):
        put = {status: n for status, n in count.first_attempts.items() if status not in ("failed", "skipped")}
        if total := sum(put.values()):
            share = 100 * (1 - put.get("answered", 0) / total)
            entries.append(Bar(labels[count.outcome], share, setting(count.model, count.condition)))
    sides = _grouped(entries, lambda each: each.series)
    if len(sides) < 2 or not any(each.value for each in entries):
        return None
    axis = "Unanswered at the first attempt (%)"
    if len(sides) <= len(PALETTE):
        chart = upright_bars(entries, axis=axis)
    else:
        panels = {s[0].series: upright_bars([replace(bar, series="") for bar in s], axis=axis) for s in sides}
        chart = side_by_side(panels, columns=3, shared="y")
    caption = "The share of replies that were refused, filtered, cut off or unreadable."
    return Figure("Unanswered by outcome and model", chart, caption)


def _across(
    what: str, findings: Sequence[Finding], draw: Callable[[Finding], Chart | None], caption: str
) -> Figure | None:
    """One finding's chart under each model and condition."""
    charts = {_setting(each): chart for each in findings if (chart := draw(each))}
    return _panels(what, charts, findings, caption)


def _panels(
    what: str, charts: Mapping[str, Chart], findings: Sequence[Finding], caption: str, shared: str = ""
) -> Figure | None:
    """Where models and conditions both vary, each model has a row and each condition a column."""
    if not charts:
        return None
    models, conditions = ({key(each) for each in findings} for key in (lambda f: f.model, _condition))
    is_grid = len(models) > 1 and 1 < len(conditions) <= _MOST_COLUMNS
    columns = len(conditions) if is_grid else 2 if len(charts) <= 4 else 3
    caption += f" It shows {next(iter(charts))}." if len(charts) == 1 else ""
    return _figure(what, findings[0], side_by_side(charts, columns=columns, shared=shared), caption)


def _figure(what: str, finding: Finding, chart: Chart, caption: str) -> Figure:
    return Figure(f"{what}: {noun(finding)}", chart, caption, name=f"{what} {finding.outcome}")


def _mean_bars(findings: Sequence[Finding], labels: Sequence[str]) -> list[Bar]:
    plotted = Measure.of(findings[0]).plotted
    return [
        Bar(label, plotted(group.mean), name, plotted(group.low), plotted(group.high))
        for finding, label in zip(findings, labels, strict=True)
        for group, name in zip(finding.groups, _group_names(finding), strict=True)
        if group.mean is not None
    ]


def _labels(findings: Sequence[Finding]) -> list[str]:
    """Short, since an axis cuts labels off: without a model's publisher, where that tells them apart."""
    short = [", ".join([each.model.rpartition("/")[2], *each.condition.values()]) for each in findings]
    return short if len(set(short)) == len(short) else [*map(_setting, findings)]


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _group_names(finding: Finding) -> list[str]:
    return [level_name(finding.factor, group.level) for group in finding.groups]


def _value_axis(finding: Finding) -> str:
    return f"{capitalised(topic(finding))} ({Measure.of(finding).value_unit})".removesuffix(" ()")


def _factor(finding: Finding) -> str:
    return factor_name(finding.factor).removesuffix(" together")


def _setting(finding: Finding) -> str:
    return ", ".join([finding.model, *finding.condition.values()])


def _condition(finding: Finding) -> str:
    return ", ".join(finding.condition.values())
