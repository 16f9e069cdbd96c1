"""P-values from null distributions, and their adjustment for being many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likecases.statistics.comparison import Adjustment, Floats, Integers, Method
from likecases.statistics.sign_flips import TIE, Draws, tail_share

HEADROOM = 20
"""The smallest attainable p, once adjusted, is at most alpha over this."""


@dataclass(frozen=True, eq=False)
class Tally:
    omnibus: Floats
    """The statistic in every draw; the first is the observed one."""
    contrast_p: Floats
    contrast_max_t: Floats


def draws_needed(method: Method, findings: int, contrasts: int) -> int:
    # Max-T compares statistics, not p-values, so its smallest p does not grow with the contrasts.
    tests = max(findings, 1 if method.adjust == "family-wise" else contrasts)
    penalty = tests * (_harmonic(tests) if method.adjust == "by" else 1.0)
    return max(method.draws, math.ceil(HEADROOM * penalty / method.alpha))


def tally(draws: Draws, items: Integers) -> Tally:
    """Count the draws that match each contrast's chosen item, alone and by Westfall and Young's step-down
    max-T. A contrast is compared with the largest of its items, which pays for the choice."""
    omnibus: list[Floats] = []
    alone, together = np.zeros(len(items)), np.zeros(len(items))
    for statistics, contrasts in draws:
        if not omnibus:
            observed = contrasts[np.arange(len(items)), items, 0]
            order = np.argsort(observed)
            thresholds = observed[order, None] - TIE
        omnibus.append(statistics)
        largest = contrasts.max(axis=1)[order]
        alone[order] += (largest >= thresholds).sum(axis=1)
        for pair in range(1, len(largest)):
            np.maximum(largest[pair - 1], largest[pair], out=largest[pair])
        together[order] += (largest >= thresholds).sum(axis=1)
    together[order[::-1]] = np.maximum.accumulate(together[order[::-1]])
    null = np.concatenate(omnibus)
    return Tally(null, alone / len(null), together / len(null))


def step_down_min_p(nulls: Sequence[Floats]) -> Floats:
    """Westfall and Young's adjustment, from statistics that were drawn together."""
    p = np.array([tail_share(null) for null in nulls])
    if len(nulls) == 1:
        return p
    order, count = np.argsort(p, kind="stable"), len(nulls[0])
    adjusted, least = np.empty(len(p)), np.full(count, count)
    for index in order[::-1]:
        ranking = np.argsort(nulls[index])
        ranked = nulls[index][ranking]
        tails = np.empty(count, dtype=np.intp)
        tails[ranking] = count - np.searchsorted(ranked, ranked - TIE)
        least = np.minimum(least, tails)
        adjusted[index] = np.mean(least <= tails[0])
    adjusted[order] = np.maximum.accumulate(adjusted[order])
    at_least_p: Floats = np.maximum(adjusted, p)
    return at_least_p


def single_step_max_t(observed: Floats, largest: Floats) -> Floats:
    """Each observed statistic's p against the largest statistic of each random draw."""
    matches = len(largest) - np.searchsorted(np.sort(largest), observed)
    p: Floats = (matches + 1) / (len(largest) + 1)
    return p


def adjust_p(p: Sequence[float] | Floats, adjustment: Adjustment) -> Floats:
    """Adjust bare p-values. With no draws to show their dependence, `family-wise` is Holm's method."""
    order, count = np.argsort(p), len(p)
    ranked, adjusted = np.asarray(p, dtype=np.float64)[order], np.empty(count)
    if adjustment == "bonferroni":
        adjusted[order] = ranked * count
    elif adjustment in ("bh", "by"):
        scaled = ranked * count / np.arange(1, count + 1) * (_harmonic(count) if adjustment == "by" else 1.0)
        adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    else:
        adjusted[order] = np.maximum.accumulate(ranked * np.arange(count, 0, -1))
    return np.minimum(adjusted, 1.0)


def _harmonic(count: int) -> float:
    return sum(1 / rank for rank in range(1, count + 1))
