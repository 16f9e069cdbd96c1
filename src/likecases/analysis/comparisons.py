"""Whether one model or condition is less biased than another, on the cases that both answered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal, TypeVar

import numpy as np

from likecases import statistics
from likecases.analysis.question import Question, Setting
from likecases.analysis.trials import Codes, Floats, Mask
from likecases.results.findings import Comparison, GapChange, RateChange, Side
from likecases.results.plan import Plan
from likecases.statistics.table import tabulate

_Between = Literal["models", "conditions"]
Change = TypeVar("Change", Comparison, RateChange)


def compare_sides(questions: Sequence[Question], setting: Setting) -> tuple[Comparison, ...]:
    """Every two models under each condition, and each further condition against the first.

    The comparisons of two sides, over outcomes and factors, are one family.
    """
    families: dict[object, list[Comparison]] = defaultdict(list)
    for between, first, second in _pairings(questions, setting):
        if comparison := _compare(between, first, second, setting):
            sides = [(side.model, *side.condition.items()) for side in (comparison.first, comparison.second)]
            families[tuple(sides)].append(comparison)
    return adjusted_together(families.values(), setting.method)


def adjusted_together(families: Iterable[Sequence[Change]], method: statistics.Method) -> tuple[Change, ...]:
    """Adjust the p-values within each family. A change that is then not shown loses its direction."""
    changes = []
    for family in filter(None, families):
        adjusted = statistics.adjust_p([1.0 if each.p is None else each.p for each in family], method.adjust)
        changes += [
            replace(each, p_adjusted=p, direction=each.direction if p <= method.alpha else "unclear")
            for each, p in zip(family, adjusted.tolist(), strict=True)
        ]
    return tuple(changes)


def are_compared(first: Side, second: Side, plan: Plan) -> bool:
    """Whether these are two models under one condition, or one model under the first and another."""
    is_further = first.model == second.model and first.condition == plan.conditions[0]
    return is_further or first.condition == second.condition


def _pairings(
    questions: Sequence[Question], setting: Setting
) -> Iterator[tuple[_Between, Question, Question]]:
    alike = defaultdict(list)
    for question in questions:
        alike[question.subject.outcome.name, question.axis.name].append(question)
    for group in alike.values():
        for first, second in combinations(group, 2):
            if are_compared(_side(first), _side(second), setting.plan):
                yield "conditions" if first.subject.model == second.subject.model else "models", first, second


def _side(question: Question) -> Side:
    return Side(model=question.subject.model, condition=dict(question.subject.condition))


def _compare(between: _Between, first: Question, second: Question, setting: Setting) -> Comparison | None:
    before, after, cases = _aligned(first, second)
    change = statistics.compare_gaps(before, after, setting.method) if cases else None
    if change is None:
        return None
    return Comparison(
        between=between,
        first=_side(first),
        second=_side(second),
        outcome=first.subject.outcome.name,
        factor=first.axis.name,
        cases=cases,
        p=change.p,
        p_adjusted=None,
        direction="unclear" if change.verdict == "inconclusive" else change.verdict,
        changes=tuple(_changes(before, after, first, setting, change.log_ratio)) if before.paired else (),
        first_gap=change.before,
        second_gap=change.after,
        change=change.change,
        low=change.low,
        high=change.high,
        relative=change.log_ratio,
    )


def _aligned(first: Question, second: Question) -> tuple[statistics.Comparison, statistics.Comparison, int]:
    before, after = first.grid.comparison, second.grid.comparison
    if first.grid.design != second.grid.design:
        return before, after, 0
    if first.grid.design == "one-case":
        # Repeats under two models have nothing to do with each other.
        apart = np.arange(len(after.values)) + len(before.values)
        return before, replace(after, cases=apart, clusters=apart), 1
    if first.grid.design == "unpaired" and not np.intersect1d(first.grid.keys, second.grid.keys).size:
        return before, after, len(before.values) + len(after.values)
    _, ours, theirs = np.intersect1d(first.grid.keys, second.grid.keys, return_indices=True)
    # A gap must not look smaller only because one side refused the cases in which it shows.
    missing = np.isnan(before.values[ours]) | np.isnan(after.values[theirs])
    before, after = _rows(before, ours, missing), _rows(after, theirs, missing)
    answered = ~missing.all(axis=tuple(range(1, missing.ndim)))
    return before, after, len(np.unique(np.asarray(before.cases)[answered]))


def _rows(comparison: statistics.Comparison, rows: Codes, missing: Mask) -> statistics.Comparison:
    return replace(
        comparison,
        values=np.where(missing, np.nan, comparison.values[rows]),
        cases=np.asarray(comparison.cases)[rows],
        clusters=np.asarray(comparison.clusters)[rows],
    )


def _changes(
    before: statistics.Comparison,
    after: statistics.Comparison,
    question: Question,
    setting: Setting,
    logs: bool,
) -> Iterator[GapChange]:
    """Each gap's own change, as a difference of differences within cases."""
    old, new = (_on_tested_scale(side, logs) for side in (before, after))
    moved = statistics.Comparison(new - old, cases=before.cases, clusters=before.clusters)
    (result,) = statistics.compare_family([moved], setting.method, setting.rng())
    labels, items = question.axis.labels, question.subject.trials.items
    for contrast in result.contrasts:
        if contrast.difference is None:
            continue
        pair, item = [contrast.reference, contrast.level], contrast.item or 0
        first = float(np.nanmean(np.diff(old[:, pair, item], axis=1)))
        direction: Literal["smaller", "larger", "reversed", "unclear"] = "unclear"
        if contrast.p_adjusted <= setting.method.alpha:
            was, now = (replace(moved, values=values[:, pair, item]) for values in (old, new))
            shown = statistics.compare_gaps(was, now, setting.method)
            if shown and shown.verdict != "inconclusive":
                direction = shown.verdict
            elif _sign_shown(was, setting) * _sign_shown(now, setting) < 0:
                direction = "reversed"
        yield GapChange(
            level=labels[contrast.level],
            reference=labels[contrast.reference],
            first=first,
            second=first + contrast.difference,
            change=contrast.difference,
            low=contrast.low,
            high=contrast.high,
            p=contrast.p,
            p_adjusted=contrast.p_adjusted,
            direction=direction,
            item=items[item] if items else None,
        )


def _sign_shown(pair: statistics.Comparison, setting: Setting) -> int:
    """The sign of the gap between two levels, or 0 unless its interval misses zero."""
    (gap,) = statistics.compare_family([pair], setting.method, setting.rng())[0].contrasts
    return ((gap.low or 0) > 0) - ((gap.high or 0) < 0)


def _on_tested_scale(side: statistics.Comparison, logs: bool) -> Floats:
    """Rows × levels × items, in the rows' own order."""
    table = tabulate(statistics.Comparison(side.values))
    return ((table.logarithms() if logs else None) or table).values
