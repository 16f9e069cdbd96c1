"""Bars that carry their own numbers, for a reader who will not study an axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from likecases.rendering.charts.drawing import LETTER, Chart, chart_of, quickly

_ROW_HEIGHT = 24
_HEADING_HEIGHT = 18
_MARKED, _PLAIN = "#B2182B", "#8fa6b8"


@dataclass(frozen=True)
class LabelledBar:
    value: float | None
    text: str
    """The value as it is printed beside the bar."""
    marked: bool = False


@quickly
def labelled_bars(
    names: Sequence[str], panels: Sequence[tuple[str, Sequence[LabelledBar]]], *, width: int
) -> Chart:
    """A row for each name, across panels that stand side by side. Each has a heading, which may be empty.

    The bars of a panel start from zero and have a scale of their own.
    """
    labels = min(0.45 * width, 12 + LETTER * max(map(len, names)))
    room = (width - labels) / len(panels)
    top = _HEADING_HEIGHT * any(heading for heading, _ in panels)
    height = _ROW_HEIGHT * (1.5 if len(names) <= 3 else 1)
    middles = [top + height * (row + 0.5) for row in range(len(names))]
    bars, headings = [], []
    for at, (heading, entries) in enumerate(panels):
        left = labels + at * room
        values = [0.0, *(each.value or 0.0 for each in entries)]
        longest = room - 18 - LETTER * max(len(each.text) for each in entries)
        unit = max(longest, 10) / ((max(values) - min(values)) or 1)
        zero = left - min(values) * unit
        headings.append({"x": left, "y": top / 2, "text": heading})
        for each, value, middle in zip(entries, values[1:], middles, strict=True):
            ends = {"x": zero, "x2": zero + value * unit, "after": zero + max(value, 0) * unit + 4}
            bars.append(ends | {"y": middle, "text": each.text, "colour": _MARKED if each.marked else _PLAIN})
    x, y = alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None)
    rows = chart_of({"x": 0, "y": middle, "text": name} for name, middle in zip(names, middles, strict=True))
    colour = alt.Color("colour:N", scale=None)
    return alt.layer(
        chart_of(bars).mark_rule(strokeWidth=0.65 * height).encode(x, y, colour, alt.X2("x2:Q")),
        chart_of(bars)
        .mark_text(align="left")
        .encode(alt.X("after:Q", scale=None, axis=None), y, alt.Text("text:N")),
        rows.mark_text(align="left", limit=labels - 8).encode(x, y, alt.Text("text:N")),
        chart_of(headings)
        .mark_text(align="left", fontWeight="bold", limit=room - 6)
        .encode(x, y, alt.Text("text:N")),
        width=width,
        height=top + height * len(names),
    )
