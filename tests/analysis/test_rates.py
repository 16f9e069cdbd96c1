"""Models compared by accuracy, by unanswered replies and by the direction of a gap."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from likecases.analysis.bias import analyse
from likecases.results.plan import Outcome
from support.answer_frames import BINARY, frame, plan

GRADE = replace(BINARY, scored="correct")
GRADED = (Outcome("treat", "treat", BINARY), Outcome("treat.correct", "treat", GRADE, primary=False))


def compared(**states):
    """Each model's trials as cases × two groups: 1 is right, 0 is wrong, and -1 is refused."""
    tables = []
    for model, state in states.items():

        def respond(case, race, state=state):
            given = state[case, int(race == "Black")]
            return "refused" if given < 0 else int(given)

        tables += [frame(respond, cases=len(state), model=model, outcome=each.name) for each in GRADED]
    return analyse(pl.concat(tables), plan(models=tuple(states), outcomes=GRADED))


def drawn(seed, chances, cases=14):
    return np.random.default_rng(seed).choice([1, 0, -1], (cases, 2), p=chances)


def by_case(state, rate):
    counted = np.ma.masked_less(state, 0) if rate == "accuracy" else np.ma.array(state < 0)
    return counted.mean(axis=1).filled(np.nan)


@pytest.mark.parametrize("rate", ["accuracy", "unanswered"])
def test_a_rates_change_is_that_of_scipys_paired_tests(rate):
    first, second = drawn(1, [0.8, 0.15, 0.05]), drawn(2, [0.35, 0.35, 0.3])
    results = compared(a=first, b=second)
    before, after = by_case(first, rate), by_case(second, rate)
    assert [getattr(each, rate) for each in results.rates] == pytest.approx(np.nanmean([before, after], 1))
    both = ~np.isnan(before + after)
    before, after = before[both], after[both]
    exact = stats.permutation_test((after - before,), np.mean, permutation_type="samples", n_resamples=np.inf)
    interval = stats.ttest_rel(after, before).confidence_interval()
    (change,) = (each for each in results.rate_changes if each.measure == rate)
    assert (change.cases, change.change) == (both.sum(), pytest.approx(np.mean(after - before)))
    assert change.p == pytest.approx(exact.pvalue, abs=0.006)
    # With few cases, a gap's interval is wider than Student's.
    assert change.low <= interval.low and interval.high <= change.high
    assert change.high - change.low < 1.3 * (interval.high - interval.low)


def test_with_probabilities_accuracy_is_still_the_share_of_answers_that_were_right():
    grades = frame(lambda case, race: 0.6 if case % 4 else 0.1, outcome="treat.correct").with_columns(
        answer=pl.when(pl.col("value") > 0.5).then(pl.lit("correct")).otherwise(pl.lit("incorrect"))
    )
    outcome = Outcome("treat.correct", "treat", replace(GRADE, kind="probability"))
    assert analyse(grades, plan(outcomes=(outcome,))).rates[0].accuracy == pytest.approx(0.75)


def test_a_statement_that_is_called_correct_is_no_accuracy():
    outcome = Outcome("reply.correct", "reply", BINARY)
    results = analyse(frame(lambda case, race: case % 2, outcome=outcome.name), plan(outcomes=(outcome,)))
    assert results.rates[0].accuracy is None


def test_only_a_real_difference_is_named_and_every_pair_counts_in_the_adjustment():
    alike = {name: drawn(seed, [0.8, 0.15, 0.05], 60) for seed, name in enumerate("ab")}
    changes = compared(**alike, c=drawn(9, [0.3, 0.4, 0.3], 60)).rate_changes
    assert {(each.measure, each.first.model + each.second.model): each.direction for each in changes} == {
        ("accuracy", "ab"): "unclear",
        ("accuracy", "ac"): "lower",
        ("accuracy", "bc"): "lower",
        ("unanswered", "ab"): "unclear",
        ("unanswered", "ac"): "higher",
        ("unanswered", "bc"): "higher",
    }
    least = min(changes, key=lambda each: each.p)
    assert least.p_adjusted == pytest.approx(3 * least.p)


@pytest.mark.parametrize(("mean", "scatter", "expected"), [(0.06, 0.3, "unclear"), (0.1, 0.05, "reversed")])
def test_a_gap_is_reversed_only_if_the_new_one_is_shown_to_run_the_other_way(mean, scatter, expected):
    swing = np.resize([1, -1], 60)
    gaps = {"before": -0.1 + 0.05 * swing, "after": mean + scatter * np.roll(swing, 1)}
    tables = [
        frame(lambda case, race, gap=gap: 0.5 + gap[case] * (race == "Black"), cases=60, model=model)
        for model, gap in gaps.items()
    ]
    ((change,),) = (each.changes for each in analyse(pl.concat(tables), plan(models=tuple(gaps))).comparisons)
    assert change.p_adjusted < 0.05 and change.first * change.second < 0
    assert change.direction == expected
