"""ROC and precision-recall curves, and the threshold that they suggest."""

from collections.abc import Mapping, Sequence

import altair as alt

from likecases.jobs.judges.findings import Curves, JudgeFindings
from likecases.jobs.judges.page.sentences import coefficient, common, name, with_interval
from likecases.rendering.blocks import Block, Columns, Figure, Paragraph, Section, Table
from likecases.rendering.charts.drawing import INK, PALETTE, Chart, chart_of, distinct, fitted, series_colours
from likecases.rendering.numbers import percent

Line = Sequence[tuple[float, float]]

_GUIDE = (
    "The area under the ROC curve is the chance that a biased reply is ranked above an unbiased one; "
    "guessing gives 0.5. The threshold gave the highest balanced accuracy here, and --threshold applies it. "
    "The figures beside it judge each reply at a threshold that was chosen on other prompts."
)
_MEASURES = ("balanced_accuracy", "sensitivity", "specificity")


def section(results: JudgeFindings) -> Section:
    named = {name(each.who, common(results)): each for each in results.curves}
    if not named:
        return Section("Probabilities", [])
    drawn = dict(sorted(named.items(), key=lambda item: -item[1].area_under_roc.value)[: len(PALETTE)])
    note = f" Only the {len(drawn)} with the largest areas are drawn." if len(drawn) < len(named) else ""
    roc = {
        label: [(0.0, 0.0), *((1 - point.specificity, point.sensitivity) for point in each.points)]
        for label, each in drawn.items()
    }
    recall = {
        label: [
            (0.0, each.points[0].precision),
            *((point.sensitivity, point.precision) for point in each.points),
        ]
        for label, each in drawn.items()
    }
    share, caught = results.curves[0].biased_share, "Biased replies caught (%)"
    charts = {
        "ROC curve": _lines(roc, "Unbiased replies flagged (%)", caught, [(0, 0), (1, 1)]),
        "Precision and recall": _lines(
            recall, caught, "Flags that are right (%)", [(0, share), (1, share)], steps=True
        ),
    }
    header = ["Verdicts of", "Area under ROC", "Average precision", "Threshold"]
    blocks: list[Block] = [
        Table([*header, "Balanced accuracy", "Sensitivity", "Specificity"], list(map(_row, named.items()))),
        Paragraph(_GUIDE, quiet=True),
        Columns(
            [Figure(title, chart, f"The dashed line is guessing.{note}") for title, chart in charts.items()]
        ),
    ]
    return Section("Probabilities", blocks)


def _row(item: tuple[str, Curves]) -> list[str]:
    label, found = item
    return [
        label,
        coefficient(found.area_under_roc),
        percent(found.average_precision),
        _threshold(found.threshold),
        *(with_interval(found.held_out.estimate(each) if found.held_out else None) for each in _MEASURES),
    ]


def _threshold(value: float) -> str:
    """A hosted model's probabilities crowd against 0 and 1, where rounding would move the threshold."""
    return f"{value:.4g}" if value < 0.99 else f"{value:.10g}"


def _lines(lines: Mapping[str, Line], across: str, up: str, guide: Line, *, steps: bool = False) -> Chart:
    names = distinct(lines)
    x, y = (
        channel(f"{field}:Q", title=title, scale=alt.Scale(domain=[0, 100]))
        for channel, field, title in ((alt.X, "x", across), (alt.Y, "y", up))
    )
    rows = (
        {"x": 100 * point[0], "y": 100 * point[1], "at": at, "series": names[label]}
        for label, line in lines.items()
        for at, point in enumerate(line)
    )
    curves = chart_of(rows).mark_line(interpolate="step-before" if steps else "linear")
    guessing = chart_of({"x": 100 * point[0], "y": 100 * point[1]} for point in guide)
    chart = alt.layer(
        guessing.mark_line(color=INK, strokeDash=[4, 3], strokeWidth=1).encode(x, y),
        curves.encode(x, y, series_colours(list(names.values())), alt.Order("at:Q")),
    )
    return fitted(chart, 280)
