"""Lines over periods."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from likecases.rendering.charts.drawing import Chart, axis_title, chart_of, distinct, fitted, series_colours


@dataclass(frozen=True)
class Point:
    period: str
    series: str
    value: float
    ringed: bool = False


def trend(points: Sequence[Point], *, periods: Sequence[str], axis: str, zero: bool = False) -> Chart:
    series = distinct(point.series for point in points)
    rows = [vars(point) | {"series": series[point.series]} for point in points]
    labels = alt.Axis(labelAngle=-45 if len(periods) > 5 else 0, labelOverlap=True)
    x = alt.X("period:O", title=None, scale=alt.Scale(domain=list(periods)), sort=list(periods), axis=labels)
    y = alt.Y("value:Q", title=axis_title(axis), scale=alt.Scale(zero=zero, padding=0 if zero else 12))
    colour = series_colours(list(series.values()))
    rings = chart_of(row for row in rows if row["ringed"])
    chart = alt.layer(
        chart_of(rows).mark_line(strokeWidth=2).encode(x, y, colour),
        chart_of(rows).mark_circle(size=45, opacity=1).encode(x, y, colour),
        rings.mark_point(size=220, color="#B2182B", strokeWidth=2, opacity=1).encode(x, y),
    )
    return fitted(chart, 170)
