"""Bars: plain, grouped and stacked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from likecases.rendering.charts.drawing import (
    INK,
    PALETTE,
    Chart,
    axis_title,
    chart_of,
    distinct,
    fitted,
    quickly,
    series_colours,
)


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    series: str = ""
    low: float | None = None
    high: float | None = None


@quickly
def bars(
    entries: Sequence[Bar],
    *,
    axis: str,
    limits: tuple[float, float] | None = None,
    guide: float | None = None,
) -> Chart:
    """Bars with whiskers, grouped by label and coloured by series. `guide` is drawn as a dashed line."""
    rows, labels, series = categories(entries)
    marks = chart_of(rows)
    title = axis_title(axis)
    x = alt.X("value:Q", title=title, stack=None, scale=alt.Scale(domain=limits or alt.Undefined))
    y = alt.Y("label:N", title=None, scale=alt.Scale(domain=labels, paddingInner=0.25))
    offset = alt.YOffset("series:N", scale=alt.Scale(domain=series, paddingInner=0.1))
    colours = PALETTE if len(series) > 1 else ["#5aa3d0"]
    guides = chart_of([] if guide is None else [{"value": guide}])
    chart = alt.layer(
        marks.mark_bar().encode(x, y, offset, series_colours(series, colours)),
        marks.mark_rule(color=INK).encode(alt.X("low:Q", title=title), y, offset, alt.X2("high:Q")),
        guides.mark_rule(color=INK, strokeDash=[4, 3]).encode(x),
    )
    return fitted(chart, len(labels) * (15 + 9 * len(series)))


@quickly
def stacked_bars(entries: Sequence[Bar], *, axis: str, ordered: bool = False) -> Chart:
    """Percentages that add up to at most 100. `ordered` series, like a rating's, run from orange to blue."""
    rows, labels, series = categories(entries)
    colour = series_colours(series)
    if ordered:
        colour = colour.scale(domain=series, scheme=alt.SchemeParams(name="blueorange", extent=[0.95, 0.05]))
    chart = (
        chart_of(row | {"rank": series.index(row["series"])} for row in rows)
        .mark_bar(stroke="#9aa5b0" if ordered else "white", strokeWidth=0.5)
        .encode(
            alt.X("value:Q", title=axis_title(axis), scale=alt.Scale(domain=[0, 100])),
            alt.Y("label:N", title=None, scale=alt.Scale(domain=labels, paddingInner=0.25)),
            colour,
            alt.Order("rank:Q"),
        )
    )
    return fitted(chart, 26 * len(labels))


def categories(entries: Sequence[Bar]) -> tuple[list[dict[str, Any]], list[str], list[str]]:
    """The bars as rows of data, and their labels and series in order."""
    labels = distinct(entry.label for entry in entries)
    series = distinct(entry.series for entry in entries)
    rows = [vars(entry) | {"label": labels[entry.label], "series": series[entry.series]} for entry in entries]
    return rows, list(labels.values()), list(series.values())
