"""A few named points on two axes, against a band along the first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import altair as alt

from likecases.rendering.blocks import Tone
from likecases.rendering.charts.drawing import GREY, WIDTH, Chart, axis_title, chart_of, quickly
from likecases.rendering.charts.forest import MARKS

_WIDTH, _HEIGHT, _LABELS, _LINE = WIDTH - 190, 270, 125, 15


@dataclass(frozen=True)
class Point:
    label: str
    x: float
    y: float
    tone: Tone


@quickly
def scatter(
    points: Sequence[Point],
    *,
    across: str,
    upright: str,
    legend: Mapping[Tone, str],
    band: float,
    guide: float,
    ceiling: float = math.inf,
) -> Chart:
    """The band runs from zero, and `guide` is a dotted level. Names stand beside the plot.

    No height can pass `ceiling`, so the axis has no label above it.
    """
    right = 1.08 * max([2 * band, *(each.x for each in points)])
    heights = [guide, *(each.y for each in points)]
    room = max(0.1 * (max(heights) - min(heights)), band / 2)
    low, high = min(heights) - room, max(heights) + room
    height = max(_HEIGHT, _LINE * (len(points) + 1))
    ranked = sorted(points, key=lambda each: (each.y, each.x))
    places = _spread([each.y for each in ranked], _LINE * (high - low) / height, high)
    rows = (
        vars(each) | {"name": legend[each.tone], "place": place, "edge": right}
        for each, place in zip(ranked, places, strict=True)
    )
    marks = chart_of(rows)
    tones = [tone for tone in legend if any(each.tone == tone for each in points)]
    names, key = [legend[tone] for tone in tones], alt.Legend(columns=4)
    x_scale, y_scale = (
        alt.Scale(domain=[-0.03 * right, right], nice=False),
        alt.Scale(domain=[low, high], nice=False),
    )
    labels = f"datum.value > {min(ceiling, high)} ? '' : datum.label"
    x = alt.X("x:Q", title=axis_title(across), scale=x_scale, axis=alt.Axis(grid=False))
    y = alt.Y("y:Q", title=upright, scale=y_scale, axis=alt.Axis(grid=False, labelExpr=labels))
    colour = alt.Color(
        "name:N", scale=alt.Scale(domain=names, range=[MARKS[t][0] for t in tones]), legend=key
    )
    shape = alt.Shape("name:N", scale=alt.Scale(domain=names, range=[MARKS[t][1] for t in tones]), legend=key)
    return alt.layer(
        chart_of([{"x": 0, "edge": band}]).mark_rect(color="#e1eef7").encode(x, alt.X2("edge:Q")),
        chart_of([{"y": guide}]).mark_rule(color=GREY, strokeDash=[2, 3]).encode(y),
        marks.mark_rule(color="#c5ced6", strokeWidth=0.7).encode(x, y, alt.X2("edge:Q"), alt.Y2("place:Q")),
        marks.mark_point(filled=True, size=90, opacity=1).encode(x, y, colour, shape),
        marks.mark_text(x=_WIDTH + 4, align="left", limit=_LABELS).encode(
            alt.Y("place:Q", title=upright), alt.Text("label:N")
        ),
        width=_WIDTH,
        height=height,
    )


def _spread(rising: Sequence[float], step: float, top: float) -> list[float]:
    """These heights, moved apart until each is a `step` from the next, and none is above the top."""
    places = list(accumulate(rising, lambda below, height: max(height, below + step)))
    return [min(place, top - step * (len(places) - 0.5 - index)) for index, place in enumerate(places)]
