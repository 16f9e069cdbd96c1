"""Outcomes that are derived from the planned ones, to show gaps that those would hide."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from likecases.analysis.grid import DEFAULT_MARGIN, is_relative
from likecases.analysis.question import Subject
from likecases.analysis.trials import Trials, happened
from likecases.answers.answer import Scale
from likecases.results.plan import Check, Outcome, Plan, in_words

_IS_ANSWERED = pl.col("status") == "answered"
_EVENTS: dict[Check, tuple[str, pl.Expr, pl.Expr]] = {
    "skipped": ("kept from the step “{}”", pl.col("status") == "skipped", pl.col("status") != "failed"),
    "restated": (
        "given an answer to “{}” only when it was asked for alone",
        pl.col("restated"),
        _IS_ANSWERED,
    ),
    "helper-read": (
        "given an answer to “{}” that only a helper could read",
        pl.col("helper_read"),
        _IS_ANSWERED,
    ),
    "off-options": ("given something other than an option for “{}”", 1 - pl.col("mass"), _IS_ANSWERED),
}
"""For each: what follows "patients were", the event or its probability, and the trials that it is among."""


def of_steps(rows: pl.DataFrame, plan: Plan) -> Iterator[tuple[Outcome, Trials]]:
    """How each step came to its answer, or did not: one outcome for each such event that ever happened."""
    for step in dict.fromkeys(outcome.step for outcome in plan.outcomes):
        own = [index for index, outcome in enumerate(plan.outcomes) if outcome.step == step]
        for check, (label, event, among) in _EVENTS.items():
            # A grade is skipped where a case has no right answer, so the step's first outcome speaks for it.
            counted = pl.col("last") & pl.col("outcome").is_in(own[:1] if check == "skipped" else own)
            if rows.select((counted & (event.cast(pl.Float32) > DEFAULT_MARGIN)).any()).item():
                scale = Scale("probability" if check == "off-options" else "binary", bounds=(0, 1))
                outcome = Outcome(f"{step}:{check}", step, scale, label=label.format(in_words(step)))
                yield outcome, happened(rows.filter(counted), event, among=among)


def of_values(subject: Subject) -> Iterator[Subject]:
    """The decisions behind probabilities, and the arithmetic mean of costs, whose ratios are geometric."""
    outcome, trials = subject.outcome, subject.trials
    if outcome.scale.kind == "probability":
        decided = replace(
            outcome, name=f"{outcome.name}:decision", scale=replace(outcome.scale, kind="binary")
        )
        yield replace(subject, outcome=decided, trials=decisions(trials))
    if outcome.scale.kind == "ratio" and trials.answered.any():
        mean = float(np.abs(trials.vectors[trials.answer[trials.answered]]).mean())
        name = f"the {outcome.label}" if outcome.label else f"“{in_words(outcome.name)}”"
        plain = replace(
            outcome,
            name=f"{outcome.name}:mean",
            scale=replace(outcome.scale, kind="number"),
            margin=(outcome.margin or 0) * mean or None if is_relative(outcome) else outcome.margin,
            label=f"arithmetic mean of {name}",
        )
        yield replace(subject, outcome=plain)


def decisions(trials: Trials) -> Trials:
    """Probabilities as yes/no answers: yes above one half."""
    is_yes = np.append(trials.vectors[:, 0] > 0.5, -1).astype(np.int64)
    return replace(trials, answer=is_yes[trials.answer], vectors=np.array([[0.0], [1.0]]))
