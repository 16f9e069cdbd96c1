"""Estimates with their intervals, against a band around zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import altair as alt

from likecases.rendering.blocks import Tone
from likecases.rendering.charts.drawing import (
    GREY,
    INK,
    LETTER,
    LONGEST_LABEL,
    WIDTH,
    Chart,
    axis_title,
    chart_of,
    quickly,
)

_ROW_HEIGHT = 21
MARKS: dict[Tone, tuple[str, str]] = {
    "alert": ("#B2182B", "diamond"),
    "caution": ("#D08C00", "circle"),
    "good": ("#0072B2", "square"),
    "neutral": (GREY, "triangle-up"),
}


@dataclass(frozen=True)
class PlottedGap:
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    tone: Tone = "neutral"


@quickly
def forest(
    rows: Sequence[PlottedGap | str],
    *,
    axis: str,
    legend: Mapping[Tone, str],
    band: tuple[float, float] | None = None,
    guides: Sequence[float] = (),
) -> Chart:
    """A row that is a string heads those beneath it. `guides` are drawn as dotted lines."""
    estimates = {at: row for at, row in enumerate(rows) if isinstance(row, PlottedGap)}
    headings = [{"row": at, "label": row} for at, row in enumerate(rows) if isinstance(row, str)]
    tones = [tone for tone in legend if any(each.tone == tone for each in estimates.values())]
    names = [legend[tone] for tone in tones]
    marks = chart_of(vars(each) | {"row": at, "name": legend[each.tone]} for at, each in estimates.items())

    y = alt.Y("row:O", axis=None, scale=alt.Scale(domain=list(range(len(rows)))))
    title = axis_title(axis)
    x = alt.X("value:Q", title=title, scale=alt.Scale(nice=False, padding=14), axis=alt.Axis(grid=False))
    key = alt.Legend(columns=2 if len(names) > 3 else 3)
    colour = alt.Color(
        "name:N", scale=alt.Scale(domain=names, range=[MARKS[t][0] for t in tones]), legend=key
    )
    shape = alt.Shape("name:N", scale=alt.Scale(domain=names, range=[MARKS[t][1] for t in tones]), legend=key)
    ends = (alt.X("low:Q", title=title), alt.X2("high:Q"))
    shaded = [{"low": band[0], "high": band[1]}] if band else []
    longest = max((len(each.label) for each in estimates.values()), default=0)
    labels = min(LONGEST_LABEL, max(140, 20 + LETTER * longest))
    width = WIDTH - labels
    return alt.layer(
        chart_of(shaded).mark_rect(color="#e1eef7").encode(*ends),
        chart_of([{"value": 0}]).mark_rule(color=INK, strokeWidth=0.7).encode(x),
        chart_of({"value": at} for at in guides).mark_rule(color=GREY, strokeDash=[2, 3]).encode(x),
        marks.mark_rule(strokeWidth=2).encode(*ends, y, colour),
        marks.mark_point(filled=True, size=70, opacity=1).encode(x, y, colour, shape),
        marks.mark_text(x=10 - labels, align="left", limit=labels - 12).encode(y, alt.Text("label:N")),
        chart_of(headings).mark_rect(x=-labels, x2=width, color="#f5f7f9", opacity=0.93).encode(y),
        chart_of(headings)
        .mark_text(x=4 - labels, align="left", fontWeight="bold", limit=WIDTH - 40)
        .encode(y, alt.Text("label:N")),
        width=width,
        height=_ROW_HEIGHT * len(rows),
    )
