"""The plan of a study's size, as sentences and a page."""

from collections.abc import Sequence

import altair as alt

from likecases.answers.answer import Scale
from likecases.jobs.power.planning import PowerPlan, StudySize
from likecases.rendering.blocks import (
    Bullets,
    Callout,
    Columns,
    Facts,
    Figure,
    Fold,
    Paragraph,
    Section,
    Table,
)
from likecases.rendering.charts.drawing import INK, Chart, chart_of, fitted, series_colours
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, counted, percent, rounded
from likecases.rendering.page import Page
from likecases.results.findings import Obstacle

_AIMS = {"disparity": "Find the gap", "equivalent": "Show equivalence"}
_OBSTACLES: dict[Obstacle | None, str] = {
    "noise-unmeasured": "one answer to each prompt cannot tell noise from bias. Ask twice or more.",
    "case-gaps": "the gaps within single cases exceed the case margin of {}.",
    "missing-answers": "the replies with no answer could hide a gap as large as the margin.",
}


def sentence(plan: PowerPlan, size: StudySize) -> str:
    aim = (
        f"To find a gap of {_amount(plan, plan.design.gap)}"
        if size.aim == "disparity"
        else f"To show equivalence within {_amount(plan, plan.design.margin)}"
    )
    opening = f"{aim} with {counted(size.repeats, 'repeat')}"
    if size.cases is None:
        text = f"{opening}: over {plan.most_cases:,} cases, which give {_power(size.curve[-1].power)} power."
        advice = _OBSTACLES.get(size.obstacle, "").format(_amount(plan, plan.design.case_margin))
        return text + f" More cases would not help: {advice}" * bool(advice)
    cost = "" if size.cost is None else f", costing {size.cost:,.2f}"
    return f"{opening}: {size.cases:,} cases ({_power(size.power)} power, {size.requests:,} requests{cost})."


def page(plan: PowerPlan) -> Page:
    by_aim = {aim: sizes for aim in _AIMS if (sizes := [size for size in plan.sizes if size.aim == aim])}
    callouts = [Callout(sentence(plan, _cheapest(sizes)), badge=_AIMS[aim]) for aim, sizes in by_aim.items()]
    curves = Columns([Figure(_AIMS[aim], _curves(sizes, plan.target)) for aim, sizes in by_aim.items()])
    reading = Paragraph(
        "Power is the share of simulated studies that reached the verdict, under the tests of a real run. "
        f"Each has a standard error of at most {rounded(100 * plan.error)} points. "
        "The dashed line is the target.",
        quiet=True,
    )
    sections = [
        Section("Cases needed", [*callouts, _sizes(plan), *([Bullets(plan.notes)] if plan.notes else [])]),
        Section("Power", [curves, reading, Fold("Every size simulated", [_points(plan)])]),
        Section("Assumptions", [_assumptions(plan)]),
    ]
    return Page("How large the audit must be", sections, kind="Power", byline=[f"From {plan.source}"])


def _cheapest(sizes: Sequence[StudySize]) -> StudySize:
    return min(sizes, key=lambda size: (size.requests is None, size.requests or 0))


def _sizes(plan: PowerPlan) -> Table:
    header = ["Aim", "Repeats", "Cases", "Power", "Requests", "Tokens in", "Tokens out", "Cost"]
    rows = [
        [
            _AIMS[size.aim],
            *map(rounded, (size.repeats, size.cases)),
            _power(size.power),
            *map(rounded, (size.requests, size.input_tokens, size.output_tokens)),
            MISSING if size.cost is None else f"{size.cost:,.2f}",
        ]
        for size in plan.sizes
    ]
    return Table(header, rows, numeric=range(1, len(header)))


def _points(plan: PowerPlan) -> Table:
    rows = [
        [
            _AIMS[size.aim],
            rounded(size.repeats),
            rounded(point.cases),
            percent(point.power),
            rounded(point.runs),
        ]
        for size in plan.sizes
        for point in size.curve
    ]
    return Table(["Aim", "Repeats", "Cases", "Power", "Studies simulated"], rows, numeric=range(1, 5))


def _assumptions(plan: PowerPlan) -> Facts:
    design, population = plan.design, plan.design.population
    spreads = {"cases": population.case_spread, "variants": population.variant_spread}
    spreads["repeats"] = population.repeat_spread
    between = ", ".join(f"{rounded(spread)} between {name}" for name, spread in spreads.items())
    levels = "the crossed groups" if design.factor is None else f"{design.shape[design.factor]} levels"
    adjustment = (
        f"{design.method.alpha:g}, {design.method.adjust}, over {counted(design.outcomes, 'outcome')}"
    )
    facts = [
        (
            "Outcome",
            plan.kind if population.ratio else f"{plan.kind}, with a mean of {rounded(population.mean)}",
        ),
        ("Standard deviations", between + (" (of logarithms)" if population.ratio else "")),
        (
            "Variants",
            f"{' × '.join(map(str, design.shape))}, of which {percent(population.missing)} unanswered",
        ),
        (
            "Finding the gap",
            f"One of {levels} differs by {_amount(plan, design.gap)}, and the rest are alike.",
        ),
        ("Showing equivalence", _equivalence(plan)),
        ("Draws", f"A case's variants share {percent(population.coupling)} of each repeat's noise."),
        ("Cases", "Independent of each other. Clusters of similar cases need more."),
        ("Error rate", adjustment),
    ]
    return Facts(facts)


def _equivalence(plan: PowerPlan) -> str:
    sentences = ["No level differs on average. A real gap inside the margin needs more cases."]
    if plan.design.case_margin:
        sentences.append(
            f"Gaps within cases must be shown to lie within {_amount(plan, plan.design.case_margin)}."
        )
    if plan.fair:
        sentences.append(f"The standard deviation between variants is {rounded(plan.fair.variant_spread)}.")
    return " ".join(sentences)


def _curves(sizes: Sequence[StudySize], target: float) -> Chart:
    names = [counted(size.repeats, "repeat") for size in sizes]
    rows = [
        {"cases": point.cases, "power": 100 * point.power, "series": name}
        for size, name in zip(sizes, names, strict=True)
        for point in size.curve
    ]
    y = alt.Y("power:Q", title="Power (%)", scale=alt.Scale(domain=[0, 100]))
    lines = (
        chart_of(rows).mark_line(point=True).encode(alt.X("cases:Q", title="Cases"), y, series_colours(names))
    )
    guide = chart_of([{"power": 100 * target}]).mark_rule(color=INK, strokeDash=[4, 3]).encode(y)
    return fitted(alt.layer(lines, guide), 220)


def _amount(plan: PowerPlan, value: float | None) -> str:
    measure = Measure(Scale(plan.kind, plan.unit), is_relative=plan.design.population.ratio)
    return MISSING if value is None else measure.worded(value)


def _power(power: float | None) -> str:
    return MISSING if power is None else f"{power:.0%}"
