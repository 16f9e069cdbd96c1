"""Stakeholders by their interest and their influence."""

from collections import Counter
from collections.abc import Sequence

import altair as alt

from likecases.rendering.charts.drawing import WIDTH, Chart, chart_of

_DEGREES = ("low", "medium", "high")
_CELL = (WIDTH - 70) // 3
_LINE = 15


def stakeholder_map(voices: Sequence[tuple[str, str, str]]) -> Chart:
    """Each voice is a label, an interest and an influence. Those that share a cell are listed in it."""
    crowd = Counter((interest, influence) for _, interest, influence in voices)
    taken: Counter[tuple[str, str]] = Counter()
    labels = []
    for label, interest, influence in voices:
        offset = (taken[interest, influence] - (crowd[interest, influence] - 1) / 2) * _LINE
        taken[interest, influence] += 1
        labels.append({"label": label, "interest": interest, "influence": influence, "offset": offset})
    cells = [
        {"interest": interest, "influence": influence, "shade": across + up}
        for across, interest in enumerate(_DEGREES)
        for up, influence in enumerate(_DEGREES)
    ]
    x = alt.X("interest:N", title="Interest: how much it affects them", scale=alt.Scale(domain=_DEGREES))
    y = alt.Y("influence:N", title="Influence", scale=alt.Scale(domain=_DEGREES[::-1]))
    shade = alt.Color("shade:Q", scale=alt.Scale(range=["#f7f9fb", "#bcd9ee"]), legend=None)
    return alt.layer(
        chart_of(cells).mark_rect(stroke="white", strokeWidth=3).encode(x.axis(labelAngle=0), y, shade),
        chart_of(labels)
        .mark_text(fontSize=11, limit=_CELL - 6, dy=alt.ExprRef("datum.offset"))
        .encode(x, y, alt.Text("label:N")),
        width=3 * _CELL,
        height=3 * max(58, 14 + _LINE * max(crowd.values(), default=0)),
    )
