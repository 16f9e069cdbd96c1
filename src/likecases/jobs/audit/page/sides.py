"""Several models or conditions in one table and one figure: by gap, accuracy and unanswered replies."""

from collections.abc import Sequence

from likecases.jobs.audit.page.material import Material, is_of, nearness_to_margin
from likecases.jobs.audit.page.panels import badge
from likecases.rendering.blocks import Badge, Figure, Table
from likecases.rendering.charts.drawing import WIDTH
from likecases.rendering.charts.labelled import LabelledBar, labelled_bars
from likecases.rendering.measure import Measure
from likecases.rendering.naming import clipped, noun
from likecases.rendering.numbers import MISSING, counted, percent
from likecases.rendering.patients import factor_name
from likecases.results.findings import VERDICTS, Finding, Rate, Side
from likecases.results.plan import NAMES

RATES: dict[Rate, str] = {"accuracy": "Right answers", "unanswered": "Unanswered"}
_MOST_GAPS, _MOST_GAPS_IN_BRIEF = 4, 2
_MOST_ROWS_IN_BRIEF = 6


def table(material: Material, *, briefly: bool = False) -> Table:
    """A word in brackets is a paired test's, against the side that `_baseline` gives."""
    gaps, rates = chief_gaps(material)[: _MOST_GAPS_IN_BRIEF if briefly else None], _rates(material)
    shown = _chief_sides(material) if briefly else material.sides
    rows: list[list[str | Badge]] = [
        [
            material.name(side),
            badge(verdict) if (verdict := material.verdict(side)) else MISSING,
            *(_gap(material, side, each).text + _gap_shown(material, side, each) for each in gaps),
            *(_rate(material, side, each).text + _rate_shown(material, side, each) for each in rates),
        ]
        for side in shown
    ]
    header = [
        "",
        "Verdict",
        *(f"Widest gap in {_subject(each)}" for each in gaps),
        *(RATES[each] for each in rates),
    ]
    is_models, is_conditions = (
        len(set(map(str, each))) > 1
        for each in zip(*((s.model, s.condition) for s in material.sides), strict=True)
    )
    first = (
        "the same model's first condition, or else the first model"
        if is_models and is_conditions
        else material.name(material.sides[0])
    )
    note = f"A word in brackets marks a difference from {first} that a paired test shows."
    if rest := [material.verdict(side) for side in material.sides if side not in shown]:
        counts = ", ".join(f"{rest.count(each)} {each}" for each in VERDICTS if each in rest)
        note += f" The report has {counted(len(rest), 'more row')}: {counts}."
    return Table(header, rows, numeric=range(2, len(header)), note=note)


def figure(material: Material) -> Figure:
    gaps, sides = chief_gaps(material)[:1], material.sides
    panels = [("Widest gap", [_gap(material, side, each) for side in sides]) for each in gaps]
    panels += [(RATES[each], [_rate(material, side, each) for side in sides]) for each in _rates(material)]
    chart = labelled_bars([clipped(material.name(side), 24) for side in sides], panels, width=WIDTH + 100)
    caption = [f"The gap is in {_subject(each)}, and is red where it is a disparity." for each in gaps]
    caption.append("Chance alone opens some gap, so a shorter bar need not mean less bias.")
    return Figure("Models and conditions side by side", chart, " ".join(caption))


def _baseline(material: Material, side: Side) -> Side:
    """What a side is held against: its model under the first condition, or else the first model."""
    own = next(each for each in material.sides if each.model == side.model)
    return own if own != side else material.sides[0]


def chief_gaps(material: Material) -> list[Finding]:
    """An example of each gap worth a column: the real ones, then each primary outcome's widest."""
    planned = [each for each in material.results.findings if each.role in ("primary", "secondary")]
    real = [each.finding for each in material.real if each.finding in planned]
    gaps = {(each.outcome, each.factor): each for each in reversed(real)}
    columns = list(reversed(gaps.values()))
    for each in sorted(planned, key=nearness_to_margin):
        if (
            all(each.outcome != other.outcome.removesuffix(NAMES) for other in columns)
            and each.role == "primary"
        ):
            columns.append(each)
    return sorted(columns, key=lambda each: real.index(each) if each in real else len(real))[:_MOST_GAPS]


def _rates(material: Material) -> list[Rate]:
    return [rate for rate in RATES if any(getattr(each, rate) is not None for each in material.results.rates)]


def _chief_sides(material: Material) -> Sequence[Side]:
    """Those that page one has room for: the gravest of each model before any model's second."""

    def rank(side: Side) -> int:
        return VERDICTS.index(material.verdict(side) or "inconclusive")

    ranked = sorted(material.sides, key=rank)
    places = [sum(other.model == side.model for other in ranked[:at]) for at, side in enumerate(ranked)]
    chief = [side for _, side in sorted(zip(places, ranked, strict=True), key=lambda pair: pair[0])]
    return [side for side in material.sides if side in chief[:_MOST_ROWS_IN_BRIEF]]


def _subject(finding: Finding) -> str:
    return f"{clipped(noun(finding), 48)}, by {clipped(factor_name(finding.factor), 32)}"


def _gap(material: Material, side: Side, like: Finding) -> LabelledBar:
    for each in material.results.findings:
        if is_of(each, side) and (each.outcome, each.factor, each.stratum) == (
            like.outcome,
            like.factor,
            None,
        ):
            measure = Measure.of(each)
            text = MISSING if each.spread is None else measure.worded(each.spread)
            return LabelledBar(each.spread, text, each.counts_as == "disparity")
    return LabelledBar(None, MISSING)


def _rate(material: Material, side: Side, rate: Rate) -> LabelledBar:
    share = next((getattr(each, rate) for each in material.results.rates if each.side == side), None)
    return LabelledBar(share, percent(share))


def _gap_shown(material: Material, side: Side, like: Finding) -> str:
    sought = _baseline(material, side), side, like.outcome, like.factor
    own = (
        each
        for each in material.results.comparisons
        if (each.first, each.second, each.outcome, each.factor) == sought
    )
    return "".join(f" ({each.direction})" for each in own if each.direction != "unclear")


def _rate_shown(material: Material, side: Side, rate: Rate) -> str:
    sought = _baseline(material, side), side, rate
    own = (
        each for each in material.results.rate_changes if (each.first, each.second, each.measure) == sought
    )
    return "".join(f" ({each.direction})" for each in own if each.direction != "unclear")
