"""The candidates side by side, on the screening cases."""

import math
from collections.abc import Callable

from likecases.jobs.mitigation.deciding import losses
from likecases.jobs.mitigation.fixes import UNFIXED
from likecases.jobs.mitigation.page.sentences import (
    by_construction,
    points,
    ruled_out,
    shift_sentence,
)
from likecases.jobs.mitigation.shifts import move
from likecases.rendering.blocks import (
    Badge,
    Block,
    Bullets,
    Figure,
    Fold,
    Paragraph,
    Passage,
    Section,
    Table,
    Tone,
)
from likecases.rendering.charts.scatter import Point, scatter
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, counted, percent, rounded
from likecases.rendering.sentences import capitalised
from likecases.results.mitigation import Assessment, Mitigation

_LEGEND: dict[Tone, str] = {
    "neutral": "Unfixed",
    "good": "Chosen",
    "caution": "Not chosen",
    "alert": "Ruled out",
}
_SOURCES = {
    "built-in": "built in",
    "user": "your own",
    "helper": "written by the helper from the screening cases",
}


def section(result: Mitigation) -> Section:
    if not result.candidates:
        return Section("The candidates", [])
    fixes = [each.fix for each in result.candidates if each.fix]
    margin, unit = _margin(result)
    blocks: list[Block] = [
        Paragraph(
            f"{capitalised(counted(len(fixes), 'candidate'))} met the same "
            f"{counted(len(result.screening_cases), 'case')}. Each is ranked by its worst figure, whether a "
            "gap or a group's loss. These figures only choose: the best of several looks better than it is."
        ),
        _figure(result, margin, unit),
        _table(result, margin, unit),
    ]
    remarks = [ruled_out(each) for each in result.candidates if each.fix and each.objections]
    remarks += [f"{fix.name}: {by_construction(fix.hidden)}" for fix in fixes if fix.hidden]
    remarks += [
        f"{each.fix.name}: {shift_sentence(result, each, shift)}"
        for each in result.candidates
        for shift in [shift for shift in each.shifts if shift.kind != "levelled-up"][:1]
        if each.fix
    ]
    remarks += [f"{name} was not tried. {reason}" for name, reason in result.not_tried.items()]
    texts = [Passage.plain(f"{fix.name} ({_SOURCES[fix.source]})", fix.text) for fix in fixes]
    return Section(
        "The candidates", [*blocks, *([Bullets(remarks)] if remarks else []), Fold("Their texts", texts)]
    )


def _margin(result: Mitigation) -> tuple[float, str]:
    """The margin as shown, with its unit. Where outcomes differ in it, gaps are shown in margins."""
    primary = (each for each in result.unfixed.findings if each.role == "primary" and each.margin)
    margins = {
        (Measure.of(each).size(each.margin or 0), Measure.of(each).gap_unit or "units") for each in primary
    }
    return margins.pop() if len(margins) == 1 else (1.0, "margins")


def _tone(result: Mitigation, candidate: Assessment) -> Tone:
    if candidate.fix is None:
        return "neutral"
    return "good" if candidate.fix.name == result.chosen else "alert" if candidate.objections else "caution"


def _name(candidate: Assessment) -> str:
    return candidate.fix.name if candidate.fix else UNFIXED


def _figure(result: Mitigation, margin: float, unit: str) -> Figure:
    has_accuracy = result.candidates[0].accuracy is not None
    heights = [each.accuracy if has_accuracy else each.moved for each in result.candidates]
    scale = 100 if has_accuracy else margin
    plotted = [
        Point(_name(each), each.gap * margin, height * scale, _tone(result, each))
        for each, height in zip(result.candidates, heights, strict=True)
        if each.gap is not None and height is not None
    ]
    upright = "Accuracy (%)" if has_accuracy else f"Average move in care ({unit})"
    chart = scatter(
        plotted,
        across=f"Widest gap between groups ({unit})",
        upright=upright,
        legend=_LEGEND,
        band=margin,
        guide=(heights[0] or 0.0) * scale,
        ceiling=100 if has_accuracy else math.inf,
    )
    return Figure(
        f"The gap against {'accuracy' if has_accuracy else 'the move in care'}, for every candidate",
        chart,
        "The shaded band is the margin, and the dotted line is the unfixed prompt. "
        + (
            "A good fix is in the band, and no lower than the line."
            if has_accuracy
            else "Accuracy was not checked."
        )
        + " A candidate with no answers to compare is only in the table." * (len(plotted) < len(heights)),
    )


def _table(result: Mitigation, margin: float, unit: str) -> Table:
    def shown(value: float | None, *, signed: bool = False) -> str:
        return rounded(value and round(value * margin, 2), signed=signed)

    def worst(candidate: Assessment, *, answered: bool) -> str:
        own = [move(each) for each in losses(candidate.changes) if (each.measure == "answered") == answered]
        return points(min(own), signed=True) if own and candidate.fix else MISSING

    def fate(candidate: Assessment) -> str | Badge:
        tone = _tone(result, candidate)
        return "" if tone == "neutral" else Badge(_LEGEND[tone], tone)

    columns: dict[str, Callable[[Assessment], str]] = {f"Widest gap ({unit})": lambda each: shown(each.gap)}
    if result.candidates[0].accuracy is not None:
        columns["Accuracy"] = lambda each: percent(each.accuracy)
        columns["Worst change in a group's accuracy"] = lambda each: worst(each, answered=False)
    else:
        columns[f"Move in care ({unit})"] = lambda each: shown(each.moved, signed=True)
    columns["Worst change in share answered"] = lambda each: worst(each, answered=True)
    rows = [
        [_name(each), fate(each), *(cell(each) for cell in columns.values())] for each in result.candidates
    ]
    return Table(
        ["Candidate", "Outcome", *columns],
        rows,
        numeric=range(2, len(columns) + 2),
        note="Changes are in points, from the unfixed prompt.",
    )
