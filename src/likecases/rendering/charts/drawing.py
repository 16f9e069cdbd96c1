"""What every chart shares: size, colours, labels, and the step from a chart to SVG, PNG and PDF."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, TypeAlias

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

from likecases.rendering.charts.painter import paint

Chart: TypeAlias = (
    alt.Chart | alt.LayerChart | alt.FacetChart | alt.ConcatChart | alt.HConcatChart | alt.VConcatChart
)

WIDTH = 440
LONGEST_LABEL = 220
LETTER = 6.5
"""The usual width of a letter of a label."""
INK = "#1c2733"
GREY = "#76828e"
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#333333")
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

_THEME = {
    "aria": False,
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    # Labels are measured in Liberation Sans. A reader who has none of these fonts gets a wider one.
    "padding": {"left": 16, "right": 5, "top": 5, "bottom": 5},
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "color": INK, "subtitleFontSize": 11, "offset": 10},
    "text": {"fontSize": 12, "color": INK},
    "axis": {
        "labelFontSize": 12,
        "labelColor": INK,
        "labelLimit": LONGEST_LABEL,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": INK,
        "titlePadding": 8,
        "gridColor": "#e9edf1",
        "domainColor": GREY,
        "tickColor": GREY,
    },
    "axisBand": {"ticks": False, "domain": False, "labelPadding": 6},
    "axisQuantitative": {"tickCount": 5},
    "legend": {"orient": "bottom", "labelFontSize": 12, "labelLimit": 200, "offset": 12, "title": None},
}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

quickly = debug_mode(False)
"""Decorates a function that builds a chart. Altair otherwise checks each part against Vega-Lite's schema as
it is made, which is most of the time of building. The tests check each kind of chart whole. Give a channel as
`alt.Text("label:N")`: for `text="label:N"`, Altair hashes every class of its schema."""


def chart_of(rows: Iterable[Mapping[str, Any]]) -> alt.Chart:
    return alt.Chart({"values": list(rows)})


def distinct(labels: Iterable[str]) -> dict[str, str]:
    """From each label, in order of first appearance, to a form of it that is safe as a category."""
    # Vega keys plain JavaScript objects by category, and loses those named like their properties.
    reserved = re.compile(r"__\w+__|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf")
    return {label: f"{label} " if reserved.fullmatch(label) else label for label in labels}


def series_colours(names: Sequence[str], colours: Sequence[str] = PALETTE) -> alt.Color:
    """Colours the field `series`, with a legend that wraps to fit."""
    longest = min(200, LETTER * max(map(len, names), default=0))
    columns = max(1, int(330 // (longest + 36)))
    legend = alt.Legend(columns=columns, columnPadding=20, symbolType="square", symbolOpacity=1)
    scale = alt.Scale(domain=list(names), range=list(colours))
    return alt.Color("series:N", scale=scale, legend=legend if len(names) > 1 else None)


def axis_title(text: str) -> list[str]:
    return textwrap.wrap(text, 38, max_lines=4, placeholder="…")


def fitted(chart: Chart, height: float) -> Chart:
    """Set the chart to the common width, labels included. Its `properties` would copy every layer twice."""
    chart.width, chart.height = WIDTH, height
    chart.autosize = alt.AutoSizeParams(type="fit-x", contains="padding")
    return chart


def themed(chart: Chart) -> Chart:
    """The chart with the fonts and colours that `to_svg` gives it."""
    styled = chart.copy(deep=False)
    styled.config = deepcopy(_THEME)
    return styled


def to_svg(chart: Chart) -> str:
    return paint(_printable(chart.to_dict(validate=False) | {"config": _THEME}))


def to_pdf(svg: str) -> bytes:
    return vl_convert.svg_to_pdf(svg)


def to_png(svg: str) -> bytes:
    return vl_convert.svg_to_png(svg, scale=3)


def _printable(value: Any) -> Any:
    """Without the control characters and the numbers that no SVG or JSON file can hold."""
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value
