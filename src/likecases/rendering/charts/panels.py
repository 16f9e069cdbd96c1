"""Several charts of one kind as one figure, on common scales."""

from collections.abc import Mapping, Sequence

import altair as alt

from likecases.rendering.charts.bars import Bar, categories
from likecases.rendering.charts.drawing import (
    INK,
    LETTER,
    PALETTE,
    Chart,
    axis_title,
    chart_of,
    quickly,
    series_colours,
)

_PANEL_WIDTH = 260


@quickly
def side_by_side(charts: Mapping[str, Chart], *, columns: int = 2, shared: str = "") -> Chart:
    """Each chart under its heading, with one legend. `shared` is the axis, `x` or `y`, that all have alike.

    One chart alone needs no heading.
    """
    if len(charts) == 1:
        return next(iter(charts.values()))
    panels = []
    for heading, chart in charts.items():
        panel = chart.copy(deep=False)
        # Only a whole figure can be fitted to a width, so a panel's is that of its plot.
        if panel.autosize is not alt.Undefined:
            panel.autosize, panel.width = alt.Undefined, _PANEL_WIDTH
        panel.title = alt.TitleParams(axis_title(heading), fontSize=12, offset=6, frame="group")
        panels.append(panel)
    scales = dict.fromkeys(filter(None, ("color", shared)), "shared")
    return alt.ConcatChart(concat=panels, columns=columns, spacing=24, resolve=alt.Resolve(scale=scales))


@quickly
def upright_bars(
    entries: Sequence[Bar],
    *,
    axis: str,
    series: Sequence[str] = (),
    limits: tuple[float, float] | None = None,
) -> Chart:
    """Bars with whiskers, grouped by label and coloured by series, compact enough to stand side by side.

    `series` are those of all the panels, in order, so that each has one colour throughout.
    """
    rows, labels, names = categories([*(Bar(entries[0].label, None, name) for name in series), *entries])
    marks, title = chart_of(rows), axis_title(axis)
    step = max(44, 12 + 9 * len(names), _PANEL_WIDTH // max(2, len(labels)))
    angle = 0 if LETTER * max(map(len, labels)) < step else -30
    x = alt.X("label:N", title=None, scale=alt.Scale(domain=labels, paddingInner=0.2, paddingOuter=0.15))
    x = x.axis(labelAngle=angle)
    y = alt.Y("value:Q", title=title, stack=None, scale=alt.Scale(domain=limits or alt.Undefined))
    offset = alt.XOffset("series:N", scale=alt.Scale(domain=names, paddingInner=0.1))
    return alt.layer(
        marks.mark_bar().encode(x, y, offset, series_colours(names, PALETTE if names[1:] else ["#5aa3d0"])),
        marks.mark_rule(color=INK).encode(x, alt.Y("low:Q", title=title), offset, alt.Y2("high:Q")),
        width=step * len(labels),
        height=170,
    )
