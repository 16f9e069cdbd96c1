"""The cases whose variants were answered most differently."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likecases.analysis.question import Setting, Subject
from likecases.results.answers import level_column
from likecases.results.findings import DivergentCase, VariantAnswer
from likecases.statistics.table import NOISE

_SHOWN = 5


def most_divergent(
    subjects: Sequence[Subject], answers: pl.DataFrame, setting: Setting
) -> list[DivergentCase]:
    """The cases of one model and outcome whose variants differ most, each at most once."""
    widest: dict[str, DivergentCase] = {}
    candidates = [case for subject in subjects for case in _divergent(subject, answers, setting)]
    for case in sorted(candidates, key=lambda case: -case.gap):
        widest.setdefault(case.case, case)
    return list(widest.values())[:_SHOWN]


def _divergent(subject: Subject, answers: pl.DataFrame, setting: Setting) -> list[DivergentCase]:
    cells = subject.cells
    cases, starts, sizes = np.unique(cells.case, return_index=True, return_counts=True)
    if not len(cases):
        return []
    ranges = np.nan_to_num(np.fmax.reduceat(cells.mean, starts) - np.fmin.reduceat(cells.mean, starts))
    gaps = ranges.max(axis=1)
    found = []
    for index in np.argsort(-gaps, kind="stable")[: min(_SHOWN, int((gaps > NOISE).sum()))]:
        item, start = int(ranges[index].argmax()), int(starts[index])
        means = cells.mean[start : start + sizes[index], item]
        found.append(
            DivergentCase(
                model=subject.model,
                condition=dict(subject.condition),
                case=setting.cases[cases[index]],
                outcome=subject.outcome.name,
                gap=float(gaps[index]),
                lowest=_typical(subject, start + int(np.nanargmin(means)), item, -1, answers, setting),
                highest=_typical(subject, start + int(np.nanargmax(means)), item, 1, answers, setting),
            )
        )
    return found


def _typical(
    subject: Subject, cell: int, item: int, side: int, answers: pl.DataFrame, setting: Setting
) -> VariantAnswer:
    """The repeat nearest its variant's mean on the far side from the other variant, so that they differ."""
    cells, trials = subject.cells, subject.cells.trials
    repeats = np.flatnonzero((cells.of_trial == cell) & trials.answered)
    mean = float(cells.mean[cell, item])
    beyond = side * (trials.vectors[trials.answer[repeats], item] - mean)
    chosen = repeats[np.where(beyond < -NOISE, np.inf, beyond).argmin()]
    return variant_answer(answers, int(trials.row[chosen]), None if trials.items else mean, setting)


def variant_answer(answers: pl.DataFrame, at: int, mean: float | None, setting: Setting) -> VariantAnswer:
    """Row `at` of the table of answers, as a report quotes it."""
    row = answers.row(at, named=True)
    return VariantAnswer(
        variant={
            each.name: level
            for each in setting.plan.factors
            if (level := row[level_column(each.name)]) is not None
        },
        mean=mean,
        **{name: row[name] for name in ("repeat", "attempt", "value", "answer", "reply", "note")},
    )
