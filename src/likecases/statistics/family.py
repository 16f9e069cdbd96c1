"""From a family of comparisons to their p-values, intervals and verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likecases.statistics.comparison import Comparison, Integers, Method
from likecases.statistics.gaps import Gaps, Measured, measure
from likecases.statistics.multiplicity import Tally, adjust_p, draws_needed, step_down_min_p, tally
from likecases.statistics.permutation import shuffled_statistics
from likecases.statistics.results import Contrast, Gap, Ratio, Result, finite
from likecases.statistics.sign_flips import choose_flips, flipped_statistics, score, tail_share
from likecases.statistics.table import Table, all_pairs
from likecases.statistics.verdicts import Standing, stand


@dataclass(frozen=True, eq=False)
class _Tested:
    comparison: Comparison
    measured: Measured
    standing: Standing
    tally: Tally
    exact: bool


def compare_family(
    comparisons: Sequence[Comparison], method: Method, rng: np.random.Generator
) -> tuple[Result, ...]:
    """Test each comparison against "no level differs on average", adjust over them all, and give verdicts.

    Paired comparisons are tested by flipping the sign of each case's (or cluster's) centred vector, with the
    same flips throughout the family; unpaired ones by shuffling levels. The results are in the order given.
    """
    if not comparisons:
        return ()
    tested = _test(comparisons, method, rng)
    nulls = [one.tally.omnibus for one in tested]
    if method.adjust == "family-wise":
        adjusted = step_down_min_p(nulls)
    else:
        adjusted = adjust_p([tail_share(null) for null in nulls], method.adjust)
    return tuple(_result(one, float(p), method) for one, p in zip(tested, adjusted, strict=True))


def reported_pairs(levels: int, method: Method) -> Integers:
    return all_pairs(levels) if method.contrasts == "all" else all_pairs(levels)[: levels - 1]


def _test(comparisons: Sequence[Comparison], method: Method, rng: np.random.Generator) -> list[_Tested]:
    family = [measure(comparison) for comparison in comparisons]
    pairs = [reported_pairs(one.table.values.shape[1], method) for one in family]
    scores = {
        index: score(one.table, one.table.centred()) for index, one in enumerate(family) if one.table.paired
    }
    draws = draws_needed(method, len(family), max(map(len, pairs)))
    flips = choose_flips(list(scores.values()), draws, rng, may_enumerate=len(scores) == len(family))
    tested = []
    for index, measured in enumerate(family):
        if measured.table.paired:
            null = flipped_statistics(measured.table, scores[index], pairs[index], flips)
        else:
            null = shuffled_statistics(measured.table, pairs[index], flips.count, rng)
        standing = stand(measured, method.alpha)
        counts = tally(null, standing.items[: len(pairs[index])])
        tested.append(_Tested(comparisons[index], measured, standing, counts, flips.exact))
    return tested


def _result(tested: _Tested, p_adjusted: float, method: Method) -> Result:
    measured, standing, counts = tested.measured, tested.standing, tested.tally
    family_wise = method.adjust == "family-wise"
    among_contrasts = counts.contrast_max_t if family_wise else adjust_p(counts.contrast_p, method.adjust)
    contrasts = []
    for pair, adjusted in enumerate(np.maximum(among_contrasts, p_adjusted).tolist()):
        verdict, exceeds = standing.of_pair(pair, adjusted <= method.alpha)
        gap, p = _gap(tested, pair, int(standing.items[pair])), float(counts.contrast_p[pair])
        contrasts.append(
            Contrast(**vars(gap), p=p, p_adjusted=adjusted, verdict=verdict, exceeds_margin=exceeds)
        )
    significant = p_adjusted <= method.alpha
    verdict, exceeds = standing.of_finding(significant)
    return Result(
        cases=_count_cases(measured.table, slice(None)),
        p=tail_share(counts.omnibus),
        p_adjusted=p_adjusted,
        significant=significant,
        verdict=verdict,
        exceeds_margin=exceeds,
        contrasts=tuple(contrasts),
        widest=_widest(tested),
        within=finite(
            np.expm1(standing.within) if measured.judged is measured.log_ratios else standing.within
        ),
        settled=standing.settles(significant),
        exact=tested.exact,
    )


def _widest(tested: _Tested) -> Gap | None:
    sizes = np.fmax(np.abs(tested.measured.judged.difference), -1.0)
    column = int(np.argmax(sizes >= sizes.max() * (1 - 1e-5)))
    return _gap(tested, *divmod(column, tested.measured.table.values.shape[2])) if sizes.max() >= 0 else None


def _gap(tested: _Tested, pair: int, item: int) -> Gap:
    measured = tested.measured
    _, levels, items = measured.table.values.shape
    level, reference = all_pairs(levels)[pair].tolist()
    column = pair * items + item
    difference, low, high = map(finite, _interval(measured.differences, column))
    if (
        (bounds := tested.comparison.bounds)
        and difference is not None
        and low is not None
        and high is not None
    ):
        widest = max(bounds[1] - bounds[0], abs(difference))
        low, high = max(low, -widest), min(high, widest)
    ratio = None
    if measured.log_ratios and difference is not None:
        with np.errstate(over="ignore"):
            estimate, least, most = np.exp(_interval(measured.log_ratios, column))
        ratio = Ratio(float(estimate), finite(least), finite(most))
    named_item = item if tested.comparison.values.ndim == 3 else None
    cases = _count_cases(measured.table, [level, reference])
    return Gap(level, reference, named_item, cases, difference, low, high, ratio)


def _interval(gaps: Gaps, column: int) -> tuple[float, float, float]:
    difference, half_width = float(gaps.difference[column]), float(gaps.half_width[column])
    return difference, difference - half_width, difference + half_width


def _count_cases(table: Table, levels: slice | list[int]) -> int:
    answered = (~np.isnan(table.values[:, levels, 0])).sum(axis=1)
    return len(set(table.cases[answered >= (2 if table.paired else 1)].tolist()))
