"""An UpSet plot: which items go together, and how often in each group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import altair as alt

from likecases.rendering.charts.drawing import (
    INK,
    Chart,
    axis_title,
    chart_of,
    distinct,
    quickly,
    series_colours,
)


@dataclass(frozen=True)
class Combination:
    items: Sequence[str]
    values: Mapping[str, float]
    """By series."""


@quickly
def upset(combinations: Sequence[Combination], *, axis: str) -> Chart:
    items = distinct(item for combination in combinations for item in combination.items)
    series = distinct(name for combination in combinations for name in combination.values)
    height = len(combinations) * (12 + 7 * len(series))
    rows = alt.Scale(domain=list(range(len(combinations))), type="band", paddingInner=0.25, paddingOuter=0.1)
    y = alt.Y("row:O", axis=None, scale=rows)
    names = alt.Axis(orient="top", labelAngle=-90, labelAlign="left", labelBaseline="middle", ticks=False)
    x = alt.X("item:N", title=None, scale=alt.Scale(domain=list(items.values())), axis=names)
    grid = chart_of({"row": row, "item": item} for row in range(len(combinations)) for item in items.values())
    held = chart_of(
        {"row": row, "item": items[item]} for row, each in enumerate(combinations) for item in each.items
    )
    matrix_width = min(260, 20 * max(1, len(items)))
    matrix = alt.layer(
        grid.mark_circle(size=80, color="#dce2e8", opacity=1).encode(x, y),
        held.mark_line(color=INK).encode(x, y, alt.Detail("row:O")),
        held.mark_circle(size=80, color=INK, opacity=1).encode(x, y),
        width=matrix_width,
        height=height,
    )
    shares = (
        chart_of(
            {"row": row, "series": series[name], "value": value}
            for row, each in enumerate(combinations)
            for name, value in each.values.items()
        )
        .mark_bar()
        .encode(
            alt.X("value:Q", title=axis_title(axis)),
            y,
            alt.YOffset("series:N", scale=alt.Scale(domain=list(series.values()))),
            series_colours(list(series.values())),
        )
        .properties(width=420 - matrix_width, height=height)
    )
    return alt.hconcat(matrix, shares, spacing=8)
