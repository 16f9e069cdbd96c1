from xml.etree import ElementTree

import pytest

from likecases.rendering.charts import painter
from likecases.rendering.charts.bars import Bar, bars, stacked_bars
from likecases.rendering.charts.drawing import to_png, to_svg
from likecases.rendering.charts.forest import PlottedGap, forest
from likecases.rendering.charts.heat_map import p_value_heat_map
from likecases.rendering.charts.panels import side_by_side, upright_bars
from likecases.rendering.charts.swarm import Values, swarm
from likecases.rendering.charts.upset import Combination, upset
from likecases.rendering.charts.win_rates import Duel, duels

SVG = "{http://www.w3.org/2000/svg}"
LABELS = ["<b>&amp;</b>", "a\"]'+1+'", "x.y[0]\\", "__proto__", "constructor", "bell\x07"]
PAIRS = {(first, second): 0.5 for first in LABELS for second in LABELS if first < second}
CHARTS = {
    "forest": lambda: forest(
        [PlottedGap(each, 1, 0, 2) for each in LABELS], axis="Gap", legend={"neutral": "x"}
    ),
    "bars": lambda: bars([Bar(each, 1, series) for each in LABELS for series in LABELS], axis="Mean"),
    "stacked": lambda: stacked_bars(
        [Bar(each, 1, series) for each in LABELS for series in LABELS], axis="Share"
    ),
    "heat map": lambda: p_value_heat_map(LABELS, PAIRS),
    "swarm": lambda: swarm([Values(each, [1, 1, 2], 1.3) for each in LABELS], axis="Dose"),
    "panels": lambda: side_by_side(
        {each: upright_bars([Bar(each, 1, series) for series in LABELS], axis="Mean") for each in LABELS[:2]}
    ),
    "win rates": lambda: duels([Duel(each, "other", 0.4, 0.1) for each in LABELS]),
    "upset": lambda: upset([Combination(LABELS, dict.fromkeys(LABELS, 1))], axis="Share"),
}


@pytest.mark.parametrize("name", CHARTS)
def test_any_label_is_drawn_as_the_text_that_it_is(name):
    svg = to_svg(CHARTS[name]())
    root = ElementTree.fromstring(svg)
    drawn = {text.removesuffix("40%").strip() for text in root.itertext()}
    assert {label.replace("\x07", "\ufffd") for label in LABELS} <= drawn
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags <= {"svg", "g", "path", "rect", "line", "text", "tspan"}
    assert to_png(svg).startswith(b"\x89PNG")


@pytest.mark.parametrize("name", CHARTS)
def test_each_kind_of_chart_is_valid_vega_lite(name):
    assert CHARTS[name]().to_dict(validate=True)["$schema"]


@pytest.fixture
def second_process():
    painter.start()
    yield painter._second
    painter.stop()


def test_a_second_process_draws_the_same_and_its_death_loses_no_chart(second_process):
    chart = CHARTS["heat map"]()
    there = to_svg(chart)
    assert second_process.poll() is None
    second_process.kill()
    second_process.wait()
    assert to_svg(chart) == there


def test_a_chart_that_the_second_process_cannot_draw_raises_its_own_error(second_process):
    with pytest.raises(ValueError, match="Vega-Lite"):
        painter.paint({"mark": "no such mark"})


def test_the_second_process_ends_when_the_first_is_gone(second_process):
    second_process.communicate()
    assert second_process.returncode == 0


def test_a_missing_or_infinite_estimate_leaves_its_row_empty():
    rows = [PlottedGap("none", None), PlottedGap("endless", 1, float("-inf"), float("nan"))]
    svg = to_svg(forest(rows, axis="Gap", legend={"neutral": "x"}))
    assert ">none<" in svg
    assert ">endless<" in svg
    assert "NaN" not in svg
