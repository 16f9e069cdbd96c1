"""How often each model was right and how often it gave no answer, with tests of the differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
import polars as pl

from likecases import statistics
from likecases.analysis.comparisons import adjusted_together, are_compared
from likecases.analysis.question import Setting, Subject
from likecases.analysis.trials import Floats
from likecases.results.findings import Rate, RateChange, Side, SideRates
from likecases.results.plan import CORRECT, UNANSWERED, Outcome


def compare_rates(
    subjects: Sequence[Subject], readings: pl.Series, setting: Setting
) -> tuple[tuple[SideRates, ...], tuple[RateChange, ...]]:
    """Each side's rates, and the tests between sides. `readings` is the table's `answer` column.

    A rate is the mean over cases of the share of each case's trials, over all steps, in the main arm.
    The sides that `compare_sides` pairs are tested within cases. All the tests of one rate are one family.
    """
    plan = setting.plan
    sides = [Side(model=model, condition=dict(each)) for model in plan.models for each in plan.conditions]
    by_case = {
        rate: [_by_case(subjects, readings, side, rate, setting) for side in sides] for rate in get_args(Rate)
    }
    rates = tuple(
        SideRates(side=side, **{rate: _mean(shares[at]) for rate, shares in by_case.items()})
        for at, side in enumerate(sides)
    )
    families: dict[Rate, list[RateChange]] = defaultdict(list)
    for rate, shares in by_case.items():
        for at, first in enumerate(sides):
            for second, after in zip(sides[at + 1 :], shares[at + 1 :], strict=True):
                if are_compared(first, second, plan):
                    families[rate] += _change(rate, first, second, np.stack([shares[at], after], 1), setting)
    return rates, adjusted_together(families.values(), setting.method)


def _by_case(
    subjects: Sequence[Subject], readings: pl.Series, side: Side, rate: Rate, setting: Setting
) -> Floats:
    """Each case's share of trials that were right, or unanswered. NaN where it has none."""
    hits, trials = np.zeros((2, len(setting.cases)))
    for subject in subjects:
        is_own = (subject.model, subject.condition) == (side.model, side.condition)
        if is_own and _measures(subject.outcome, rate):
            main = subject.arm("main")
            main = main.where(main.answered)
            is_hit = main.vectors[main.answer, 0]
            if subject.outcome.scale.kind == "probability":
                # The value is the probability of the right answer, and not whether that was the one given.
                is_hit = (readings.gather(main.row) == "correct").to_numpy()
            hits += np.bincount(main.case, is_hit, len(hits))
            trials += np.bincount(main.case, minlength=len(hits))
    shares: Floats = hits / np.where(trials > 0, trials, np.nan)
    return shares


def _measures(outcome: Outcome, rate: Rate) -> bool:
    if rate == "unanswered":
        return outcome.name.endswith(UNANSWERED)
    # A field or a statement may be called `correct` too.
    return outcome.name.endswith(CORRECT) and outcome.scale.scored == "correct"


def _mean(shares: Floats) -> float | None:
    return None if np.isnan(shares).all() else float(np.nanmean(shares))


def _change(rate: Rate, first: Side, second: Side, values: Floats, setting: Setting) -> Iterator[RateChange]:
    """From cases × the two sides. Sides that share no case, as in a table without cases, are unpaired."""
    known = ~np.isnan(values)
    is_paired = bool(known.all(axis=1).any())
    kept = known.all(axis=1) if is_paired else known.any(axis=1)
    if known[kept].sum(axis=0).min() < 2:
        return
    comparison = statistics.Comparison(
        values[kept], bounds=(0, 1), paired=is_paired, clusters=setting.cluster_of_case[kept]
    )
    (result,) = statistics.compare_family([comparison], setting.method, setting.rng())
    (gap,), (before, after) = result.contrasts, np.nanmean(values[kept], axis=0).tolist()
    yield RateChange(
        measure=rate,
        first=first,
        second=second,
        cases=int(kept.sum()),
        first_rate=before,
        second_rate=after,
        change=after - before,
        low=gap.low,
        high=gap.high,
        p=result.p,
        p_adjusted=result.p,
        direction="higher" if after > before else "lower",
    )
