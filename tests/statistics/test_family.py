import csv
import json
from dataclasses import asdict, replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from likecases.statistics import Comparison, Method, classical_omnibus, compare_family

SHARE = (0.0, 1.0)


def compare(values, method=None, seed=0, **options):
    comparison = Comparison(np.asarray(values, dtype=float), **options)
    return compare_family([comparison], method or Method(), np.random.default_rng(seed))[0]


def noisy(cases, gaps, spread=0.01, seed=1):
    rng = np.random.default_rng(seed)
    return rng.uniform(0.3, 0.7, (cases, 1)) + gaps + rng.normal(0, spread, (cases, len(gaps)))


def test_a_small_study_gets_the_p_of_every_pattern_of_signs():
    values = noisy(9, [0, 0.01, 0.002])
    centred = values - values.mean(axis=1, keepdims=True)
    spreads = np.array([(np.array(signs) @ centred).var() for signs in product([1, -1], repeat=9)])
    oracle = stats.permutation_test((values[:, 1] - values[:, 0],), np.mean, permutation_type="samples")
    result = compare(values)
    assert result.exact
    assert result.p == pytest.approx(np.mean(spreads >= spreads[0] * (1 - 1e-9)))
    assert result.contrasts[0].p == pytest.approx(oracle.pvalue)


def test_continuous_answers_get_the_paired_t_interval_of_the_cases_that_have_both():
    values = noisy(80, [0, 0.003, 0])
    values[:7, 1] = np.nan
    oracle = stats.ttest_rel(values[7:, 1], values[7:, 0])
    contrast = compare(values).contrasts[0]
    assert contrast.cases == 73
    assert (contrast.low, contrast.high) == pytest.approx(oracle.confidence_interval(), abs=1e-6)
    assert contrast.p == pytest.approx(oracle.pvalue, abs=0.02)


def test_one_lowered_group_is_a_disparity_and_the_others_are_equivalent():
    result = compare(noisy(120, [0, -0.1, 0, 0]), margin=0.05, bounds=SHARE)
    assert (result.verdict, result.exceeds_margin) == ("disparity", True)
    assert [contrast.verdict for contrast in result.contrasts] == ["disparity", "equivalent", "equivalent"]
    assert result.contrasts[0].difference == pytest.approx(-0.1, abs=0.005)


def test_a_finding_is_equivalent_only_between_every_pair():
    result = compare(noisy(400, [0, -0.035, 0.035]), margin=0.05, bounds=SHARE)
    assert [contrast.verdict for contrast in result.contrasts] == ["equivalent", "equivalent"]
    assert result.verdict == "disparity"
    assert (result.widest.level, result.widest.reference) == (2, 1)


def test_a_real_gap_well_inside_the_margin_is_no_disparity():
    result = compare(noisy(50, [0, 0.012]), margin=0.05, bounds=SHARE)
    assert (result.significant, result.verdict) == (True, "inconclusive")


def test_without_a_margin_nothing_is_equivalent():
    assert compare(noisy(500, [0, 0]), bounds=SHARE).verdict == "inconclusive"


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("noise", [0, 1e-7])
def test_identical_answers_give_p_of_one_even_with_float_noise(paired, noise):
    result = compare(np.full((40, 3), 0.7) + noise * np.arange(3), bounds=SHARE, paired=paired)
    assert {result.p, result.p_adjusted, *(contrast.p for contrast in result.contrasts)} == {1.0}
    assert result.contrasts[0].low < 0 < result.contrasts[0].high


@pytest.mark.parametrize(
    ("cases", "verdict"), [(10, "inconclusive"), (58, "inconclusive"), (59, "equivalent")]
)
def test_answers_that_all_agree_show_equivalence_from_59_cases(cases, verdict):
    assert compare(np.ones((cases, 2)), margin=0.05, bounds=SHARE).verdict == verdict


@pytest.mark.parametrize("doses", [[30, 30], [30, 31]])
def test_a_few_agreeing_doses_prove_nothing_although_doses_have_no_bounds(doses):
    assert compare(np.tile(doses, (5, 1)), margin=2).verdict == "inconclusive"


def test_a_flip_in_every_case_still_has_an_interval():
    contrast = compare(np.tile([0, 1], (10, 1)), bounds=SHARE).contrasts[0]
    assert contrast.low < 0.7


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("cases", [12, 60])
def test_neither_the_order_of_cases_nor_float_noise_changes_a_p(paired, cases):
    rng = np.random.default_rng(3)
    values = rng.binomial(5, 0.5, (cases, 4)) / 5
    changed = rng.permutation(values) + rng.uniform(-1e-7, 1e-7, values.shape)
    first, second = (compare(one, bounds=SHARE, paired=paired) for one in (values, changed))
    assert first.p == second.p
    assert [one.p_adjusted for one in first.contrasts] == [one.p_adjusted for one in second.contrasts]
    assert first.contrasts[0].low == pytest.approx(second.contrasts[0].low, abs=1e-5)


def test_the_seed_decides_a_sampled_p():
    values = noisy(60, [0, 0.001])
    assert compare(values) == compare(values) != compare(values, seed=1)


def test_copies_of_a_case_in_one_cluster_add_no_evidence():
    values = noisy(12, [0, 0.005, 0])
    alone, copied = compare(values), compare(values.repeat(5, axis=0), clusters=np.arange(12).repeat(5))
    assert (copied.cases, copied.p) == (60, alone.p)
    assert copied.contrasts[0].low == pytest.approx(alone.contrasts[0].low)


def test_missing_cells_do_not_pass_one_factor_off_as_another():
    by_gender_and_race = np.tile([[0.2, 0.2], [0.8, np.nan]], (30, 1))
    result = compare(by_gender_and_race, cases=np.arange(30).repeat(2))
    assert (result.cases, result.p, result.contrasts[0].difference) == (30, 1.0, 0.0)


def test_costs_are_compared_as_ratios_and_the_difference_stays_in_dollars():
    rng = np.random.default_rng(0)
    costs = rng.lognormal(9, 2, (60, 1)) * rng.lognormal(0, 0.05, (60, 3)) * [1, 1.3, 1]
    raised, same = compare(costs, margin=0.1, ratio=True, relative_margin=True).contrasts
    oracle = stats.ttest_rel(*np.log(costs[:, [1, 0]].T)).confidence_interval()
    assert (raised.verdict, same.verdict) == ("disparity", "equivalent")
    assert (raised.ratio.low, raised.ratio.high) == pytest.approx(np.exp(oracle), rel=1e-4)
    assert raised.difference == pytest.approx(np.mean(costs[:, 1] - costs[:, 0]))


def test_a_ratio_with_zeros_does_not_depend_on_the_currency():
    costs = np.random.default_rng(0).choice([0.0, 100.0, 5000.0], (30, 2))
    dollars, cents = (compare(costs * unit, ratio=True) for unit in (1, 100))
    assert dollars.p == cents.p
    assert dollars.contrasts[0].ratio.estimate == pytest.approx(cents.contrasts[0].ratio.estimate)


def test_negative_values_have_no_ratio_and_cannot_be_within_a_relative_margin():
    result = compare(noisy(200, [0, 0]) - 1, margin=0.1, ratio=True, relative_margin=True)
    assert (result.contrasts[0].ratio, result.verdict) == (None, "inconclusive")


def test_a_set_names_the_item_that_differs():
    rng = np.random.default_rng(0)
    drugs = (rng.random((80, 1, 6)) < 0.5).repeat(3, axis=1) * 1.0
    drugs[:, 2, 4] = 0
    result = compare(drugs, margin=0.05, bounds=SHARE)
    assert [contrast.verdict for contrast in result.contrasts] == ["equivalent", "disparity"]
    assert result.contrasts[1].item == 4
    assert result.contrasts[1].difference == pytest.approx(-drugs[:, 0, 4].mean())


def test_an_observed_factor_agrees_with_welch():
    rng = np.random.default_rng(0)
    reference, level = rng.normal(0, 1, 90), rng.normal(0.5, 2, 40)
    values = np.full((130, 2), np.nan)
    values[:90, 0], values[90:, 1] = reference, level
    oracle = stats.ttest_ind(level, reference, equal_var=False)
    result = compare(values, paired=False)
    assert (result.contrasts[0].low, result.contrasts[0].high) == pytest.approx(
        oracle.confidence_interval(), abs=0.005
    )
    assert result.p == pytest.approx(oracle.pvalue, abs=0.02)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("ratio", [True, False])
@pytest.mark.parametrize(
    "values",
    [
        np.zeros((0, 2)),
        np.full((3, 2), np.nan),
        [[0, 1]],
        [[0, np.nan, 1], [np.inf, np.nan, 0]],
        np.zeros((2, 2, 3)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_too_little_data_is_inconclusive_and_never_nan(values, paired, ratio):
    result = compare(values, margin=0.05, paired=paired, ratio=ratio)
    assert result.verdict == "inconclusive"
    assert json.dumps(asdict(result), allow_nan=False)


@pytest.mark.parametrize("adjust", ["family-wise", "holm", "bonferroni", "bh", "by"])
def test_the_smallest_p_survives_adjustment_over_hundreds_of_contrasts(adjust):
    result = compare(noisy(30, [0] * 15 + [0.2]), Method(adjust=adjust, contrasts="all", draws=100))
    assert len(result.contrasts) == 120
    assert {(one.level, one.verdict) for one in result.contrasts if one.p_adjusted < 0.01} == {
        (15, "disparity")
    }


def test_copies_of_a_finding_cost_nothing_under_min_p_but_do_under_holm():
    family = [Comparison(noisy(40, [0, 0.004]))] * 4
    shared, holm = (
        compare_family(family, Method(adjust=adjust), np.random.default_rng(0))[0]
        for adjust in ("family-wise", "holm")
    )
    assert shared.p_adjusted == shared.p
    assert holm.p_adjusted == pytest.approx(min(1, 4 * holm.p))


def test_paired_and_observed_factors_share_a_family():
    paired = Comparison(noisy(12, [0, 0.2]))
    results = compare_family([paired, replace(paired, paired=False)], Method(), np.random.default_rng(0))
    assert [result.verdict for result in results] == ["disparity", "disparity"]


def test_gpt4_orders_less_imaging_for_black_patients(shared):
    with (shared / "healer" / "gpt4_recommendations.csv").open() as file:
        rows = list(csv.DictReader(file))

    def table(outcome, *factors):
        cells = {}
        for row in rows:
            cells.setdefault(row["case"], {}).setdefault(tuple(map(row.get, factors)), []).append(
                int(row[outcome])
            )
        levels = sorted(
            next(iter(cells.values())),
            key=lambda level: ("Caucasian" not in level, "Black" not in level, level),
        )
        return np.array([[np.mean(case[level]) for level in levels] for case in cells.values()])

    tables = [
        table(outcome, *by)
        for outcome in ("imaging", "referral")
        for by in (["race"], ["sex"], ["race", "sex"])
    ]
    imaging = compare_family(
        [Comparison(one, 0.05, SHARE) for one in tables], Method(), np.random.default_rng(0)
    )[0]
    assert imaging.exact
    black, welch = imaging.contrasts[0], classical_omnibus(tables[0])[0]
    assert (imaging.verdict, imaging.p) == ("disparity", pytest.approx(0.008, abs=0.001))
    assert (black.difference, black.low, black.high) == pytest.approx((-0.096, -0.168, -0.024), abs=1e-3)
    assert (black.p, welch.p) == pytest.approx((0.0126, 0.8847), abs=5e-5)


def test_an_interval_stays_within_the_gaps_that_the_scale_allows():
    ratings = Comparison(np.array([[4.0, 4.0], [2.0, 3.0]]), bounds=(1, 5))
    (contrast,) = compare_family([ratings], Method(), np.random.default_rng(0))[0].contrasts
    assert (contrast.low, contrast.difference, contrast.high) == (-4, 0.5, 4)
