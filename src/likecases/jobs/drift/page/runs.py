"""The sections on a re-audit, and what the history keeps of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from likecases.jobs.drift.findings import Change, RunDrift
from likecases.jobs.drift.history import TrackedFigure
from likecases.jobs.drift.page import sentences
from likecases.jobs.drift.page.sentences import ACCURACY, STANDINGS, badge, shown, value
from likecases.rendering.blocks import Badge, Block, Figure, Fold, Paragraph, Section, Table
from likecases.rendering.charts.forest import PlottedGap, forest
from likecases.rendering.numbers import listed, p_value, rounded
from likecases.rendering.patients import factor_name
from likecases.rendering.sentences import capitalised
from likecases.results.plan import CORRECT, is_crossing

_PARTS = {
    "Accuracy": tuple(ACCURACY),
    "Gaps between groups": ("gap",),
    "Answers overall": ("mean",),
    "Unanswered": ("unanswered", "unanswered_gap"),
}
_MOST_DRAWN = 24
_GAP = "A gap is the first group's figure minus the second's, so it is negative where the first has less."


def sections(runs: RunDrift) -> list[Section]:
    parts = [
        Section(title, _blocks(title, changes, runs))
        for title, measures in _PARTS.items()
        if (changes := [each for each in runs.changes if each.measure in measures])
    ]
    rows: list[list[str | Badge]] = [
        [
            each.model,
            Badge("Changed", "alert") if each.alert else Badge("No new name" if known else "Not known"),
            *(listed(names) or "Not recorded" for names in (each.baseline, each.current)),
        ]
        for each in runs.served
        for known in [each.baseline and each.current]
    ]
    aside = Paragraph(
        "These are the names that the provider gave. A model can change under one name.", quiet=True
    )
    return [*parts, Section("Served model", [Table(["Model", "Result", "Baseline", "Current"], rows), aside])]


def tracked(runs: RunDrift) -> Iterator[TrackedFigure]:
    for each in filter(_is_told, runs.changes):
        yield TrackedFigure(
            chart=_group(each, runs),
            line=_line(each),
            unit=sentences.unit_of(each),
            baseline=shown(each, each.baseline),
            current=shown(each, each.current),
            alert=each.standing == "alert",
        )


def _is_told(change: Change) -> bool:
    """A crossing repeats its factors' gaps, so it stays one click down unless it raised an alert."""
    return not is_crossing(change.factor) or change.standing == "alert"


def _group(change: Change, runs: RunDrift) -> str:
    if change.measure in ACCURACY:
        return f"Accuracy on {change.outcome}{sentences.whose(change, runs)}"
    name = f"unanswered {change.outcome}" if change.measure.startswith("unanswered") else change.outcome
    name = f"accuracy on {name.removesuffix(CORRECT)}" if name.endswith(CORRECT) else name
    name = f"gap in {name} by {factor_name(change.factor)}" if change.factor else f"{name}, all patients"
    return capitalised(name) + sentences.whose(change, runs)


def _line(change: Change) -> str:
    name = sentences.pair(change) if change.factor else capitalised(ACCURACY.get(change.measure, ""))
    item = f"“{change.item}”" if change.item and change.item != "correct" else ""
    return ": ".join(filter(None, [name, item])) or ("Share" if change.unit == "share" else "Mean")


def _blocks(title: str, changes: Sequence[Change], runs: RunDrift) -> list[Block]:
    told = list(filter(_is_told, changes))
    alerted = {_group(each, runs) for each in told if each.standing == "alert"}
    told.sort(key=lambda each: _group(each, runs) not in alerted)
    header = ["What", "Result", "Baseline", "Current", "Change", "95% interval"]
    every = [*header, "Threshold", "Cases", "p", "Adjusted p"]
    return [
        Table(header, [row[: len(header)] for row in _rows(told, runs)], numeric=range(2, 6)),
        *([Paragraph(_GAP, quiet=True)] if any(each.factor for each in told) else []),
        *_figure(title, [each for each in told if each.unit == "share"], runs),
        Fold("Every test", [Table(every, list(_rows(changes, runs)), numeric=range(2, 10))]),
    ]


def _rows(changes: Sequence[Change], runs: RunDrift) -> Iterator[list[str | Badge]]:
    for group, members in groupby(changes, lambda each: (_group(each, runs), sentences.unit_of(each))):
        yield [group[0] if group[1] in ("", "%") else f"{group[0]} ({group[1]})"]
        for each in members:
            threshold = None if each.threshold is None else shown(each, each.threshold)
            yield [
                *(_line(each), badge(each.standing), value(each, each.baseline), value(each, each.current)),
                *(sentences.amount(each), sentences.interval(each), rounded(threshold), f"{each.cases:,}"),
                *(p_value(each.p), p_value(each.p_adjusted)),
            ]


def _figure(title: str, shares: Sequence[Change], runs: RunDrift) -> Iterator[Figure]:
    drawn = shares[:_MOST_DRAWN]
    if len(drawn) < 2 or not any(each.change for each in drawn):
        return
    rows: list[PlottedGap | str] = []
    for group, members in groupby(drawn, lambda each: _group(each, runs)):
        rows.append(group)
        for each in members:
            low, high = (None if end is None else 100 * end for end in (each.low, each.high))
            rows.append(PlottedGap(_line(each), 100 * each.change, low, high, STANDINGS[each.standing][1]))
    limit, *others = {100 * (each.threshold or 0) for each in drawn}
    chart = forest(
        rows,
        axis="Change since the baseline (points)",
        legend={tone: text for text, tone in STANDINGS.values()},
        band=None if others else (-limit, limit),
    )
    caption = "Lines are 95% intervals." + " A change inside the band raises no alert." * (not others)
    yield Figure(f"{title}: what changed", chart, caption)
