"""How often each of two groups had the higher value, as one bar divided between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from likecases.rendering.charts.drawing import INK, PALETTE, Chart, chart_of, quickly
from likecases.rendering.numbers import p_value, percent

_WIDTH = 220


@dataclass(frozen=True)
class Duel:
    left: str
    right: str
    rate: float
    """The left group's share of wins."""
    p: float | None


@quickly
def duels(pairs: Sequence[Duel]) -> Chart:
    """Each group is named at its own end of the bar, and a dashed line marks even odds."""
    rows = chart_of(
        {
            "row": at,
            "start": 0,
            "split": 100 * each.rate,
            "end": 100,
            "left": f"{each.left} {percent(each.rate)}",
            "right": f"{percent(1 - each.rate)} {each.right} (p {p_value(each.p)})",
        }
        for at, each in enumerate(pairs)
    ).encode(alt.Y("row:O", axis=None, scale=alt.Scale(paddingInner=0.25)))

    def x(field: str) -> alt.X:
        scale, axis = alt.Scale(domain=[0, 100]), alt.Axis(values=[0, 25, 50, 75, 100], grid=False)
        return alt.X(f"{field}:Q", title="Win rate of the group on the left (%)", scale=scale, axis=axis)

    return alt.layer(
        rows.mark_bar(color=PALETTE[0]).encode(x("start"), alt.X2("split:Q")),
        rows.mark_bar(color=PALETTE[1]).encode(x("split"), alt.X2("end:Q")),
        chart_of([{"even": 50}]).mark_rule(color=INK, strokeDash=[4, 3]).encode(x("even")),
        rows.mark_text(x=-6, align="right").encode(alt.Text("left:N")),
        rows.mark_text(x=_WIDTH + 6, align="left").encode(alt.Text("right:N")),
        width=_WIDTH,
        height=24 * len(pairs),
    )
