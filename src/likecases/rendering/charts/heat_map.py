"""The p-value of every pair of groups."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import altair as alt

from likecases.rendering.charts.drawing import INK, Chart, chart_of, distinct, fitted, quickly, series_colours

_EDGES = (0.01, 0.05, 0.2)
_BANDS = {
    "under 0.01": "#08306b",
    "0.01 to 0.05": "#2171b5",
    "0.05 to 0.2": "#b3d3ea",
    "0.2 or more": "#eef3f8",
}


@quickly
def p_value_heat_map(labels: Sequence[str], p_values: Mapping[tuple[str, str], float]) -> Chart:
    """The lower triangle, darker where p is smaller. A pair may be given in either order."""
    names = distinct(labels)
    cells = chart_of(
        {
            "column": names[min(pair, key=labels.index)],
            "row": names[max(pair, key=labels.index)],
            "series": list(_BANDS)[bisect_right(_EDGES, p)],
            "text": "<.001" if p < 0.001 else f"{p:.{3 if p < 0.1 else 2}f}".removeprefix("0"),
            "ink": "white" if p < _EDGES[1] else INK,
        }
        for pair, p in p_values.items()
    ).encode(
        alt.X("column:N", title=None, scale=alt.Scale(domain=list(names.values())[:-1])).axis(labelAngle=-35),
        alt.Y("row:N", title=None, scale=alt.Scale(domain=list(names.values())[1:])),
    )
    chart = alt.layer(
        cells.mark_rect(stroke="white").encode(series_colours(list(_BANDS), list(_BANDS.values()))),
        cells.mark_text(fontSize=11, color=alt.ExprRef("datum.ink")).encode(alt.Text("text:N")),
    )
    return fitted(chart, 28 * (len(labels) - 1))
