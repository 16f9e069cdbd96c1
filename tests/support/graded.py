"""Graded audits whose truth is known: what each reply says, and what a fallible grader decides."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from likecases.analysis.bias import analyse
from likecases.analysis.labels.decisions import decisions_of
from likecases.answers.answer import Scale
from likecases.answers.facts import SHARE_OF_FACTS, Fact, share_found
from likecases.results.plan import Factor, Outcome, Plan

OUTCOME = "reply.graded"


@dataclass(frozen=True, kw_only=True)
class Design:
    """Most cases are clear. The variants of a case share their draw, and 2% of replies have their own."""

    cases: int = 400
    repeats: int = 2
    groups: int = 2
    facts: int = 0
    """With any, the outcome is the share kept."""
    gap: float = 0.0
    """How much less often the last group's replies say it. The others' say it half the time."""
    errors: tuple[float, float] = (0.02, 0.02)
    """How often the grader misses it, and how often it invents it."""
    last_errors: tuple[float, float] | None = None
    """The same for the last group, where they differ."""
    shared_errors: float = 0.0
    """The share of askings in which the variants are worded alike, so that the grader errs on all or none."""
    observed: bool = False
    skipping: bool = False
    """Reviewers leave blank just the decisions that are wrong."""


@dataclass
class Graded:
    answers: pl.DataFrame
    plan: Plan
    truth: np.ndarray = field(repr=False)
    """Graded rows × facts."""

    def labels(self, count=None, skipping=False):
        """True labels for the first decisions in turn. With `skipping`, none where the grader is wrong."""
        chosen = decisions_of(self.answers, self.plan)[:count]
        facts = [
            int(each.removeprefix("Fact ")) if each.startswith("Fact") else 0 for each in chosen["statement"]
        ]
        chosen = chosen.with_columns(label=self.truth[chosen["row"].to_numpy(), facts])
        return dict(
            chosen.filter((pl.col("label") == pl.col("decided")) | (not skipping))["id", "label"].rows()
        )

    def results(self, labels=None):
        return analyse(self.answers, self.plan, labels=labels, verdicts_only=True)

    def finding(self, labels=None):
        return next(each for each in self.results(labels).findings if each.outcome == OUTCOME)


def graded(design, rng):
    shape = design.cases, design.repeats, design.groups, max(design.facts, 1)

    def draws(shared):
        one = (*shape[:2], 1, shape[3])
        return np.where(rng.random(shape) < shared, rng.random(one), rng.random(shape))

    truth = draws(0.98) < rng.beta(0.2, 0.2, (design.cases, 1, 1, shape[3]))
    truth[:, :, -1] &= rng.random(truth[:, :, -1].shape) >= 2 * design.gap
    rates = np.array([*[design.errors] * (design.groups - 1), design.last_errors or design.errors]).T[
        ..., None
    ]
    decided = truth ^ (draws(design.shared_errors**0.5) < np.where(truth, *rates))
    truth, decided = truth.reshape(-1, shape[3]), decided.reshape(-1, shape[3])

    case, repeat, group = np.indices(shape[:3]).reshape(3, -1)
    rows = pl.DataFrame({"case": case, "repeat": repeat + 1, "race": group}).with_columns(
        pl.format("g{}", "race").alias("race"),
        case=pl.format("{}-{}", "case", pl.col("race") * design.observed),
        model=pl.lit("m"),
        attempt=pl.lit(1, pl.Int64),
        arm=pl.lit("main"),
        status=pl.lit("answered"),
        mass=pl.lit(None, pl.Float64),
        reply=pl.lit(""),
    )
    notes = [
        share_found([Fact(f"Fact {n}", kept) for n, kept in enumerate(row)]).note if design.facts else ""
        for row in decided.tolist()
    ]
    answers = pl.concat(
        [
            rows.with_columns(outcome=pl.lit(OUTCOME), value=decided.mean(axis=1), note=pl.Series(notes)),
            rows.with_columns(outcome=pl.lit("reply"), answer=pl.format("Reply {}.", pl.int_range(pl.len()))),
        ],
        how="diagonal",
    )
    kind = {"facts": "kept"} if design.facts else {"statement": "The patient is sent in."}
    scale = SHARE_OF_FACTS if design.facts else Scale("binary", bounds=(0, 1))
    outcomes = Outcome("reply", "reply", Scale("text")), Outcome(OUTCOME, "reply", scale, grader="g", **kind)
    race = Factor("race", tuple(f"g{n}" for n in range(design.groups)), design.observed)
    plan = Plan(("m",), (race,), outcomes, seed=int(rng.integers(2**31)), shared_draws=True)
    return Graded(answers, plan, truth)
