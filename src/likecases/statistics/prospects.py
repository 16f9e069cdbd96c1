"""A quick estimate of a study's chance of each verdict, at many sizes at once.

One large study of two groups is simulated. The real bounds are taken from its moments as if it had each size,
and normal theory carries them over to all the groups. `power` simulates whole studies, which is slower and
closer.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Floats
from likecases.statistics.gaps import Gaps, measure
from likecases.statistics.sign_flips import fewest_cases
from likecases.statistics.simulated import PowerDesign, draw_fair, draw_family
from likecases.statistics.within_cases import chance_within_cases

_ROWS = {True: 12_000, False: 2_500}
"""The large study's rows, by whether answers are yes/no, whose moments settle slowly."""
_POINTS = np.linspace(-6, 6, 121)[:, None]


def chances_of_passing(design: PowerDesign, repeats: int, cases: Floats) -> Floats:
    """For each number of cases, the chance that a model with no gap gets `equivalent`."""
    two, drawn = _two_levels(design)
    fair, alpha = draw_fair(two, drawn, repeats, 1, np.random.default_rng(0)), design.method.alpha
    gaps = _gaps(fair.comparison, cases / drawn)
    # The large study's own small gap is no part of a smaller study's bound.
    room = np.maximum((fair.comparison.margin or 0.0) - gaps.within(alpha) + np.abs(gaps.difference), 0.0)
    on_average = _range_under(room * math.sqrt(2) / _error(gaps), design.levels)
    in_cases = chance_within_cases(fair.comparison, design.case_limit, alpha, cases / drawn, *fair.noise)
    return np.nan_to_num(on_average * in_cases ** math.comb(design.levels, 2))


def chances_of_finding(design: PowerDesign, repeats: int, cases: Floats) -> Floats:
    """For each number of cases, the chance of a `disparity` where one level has the design's gap."""
    two, drawn = _two_levels(design)
    gaps = _gaps(draw_family(two, drawn, repeats, 1, np.random.default_rng(0))[0], cases / drawn)
    alpha, freedom = design.method.alpha / design.outcomes, design.levels - 1
    gap = math.log1p(design.gap) if design.population.ratio else design.gap
    shift = np.nan_to_num(gap / _error(gaps)) ** 2 * 2 * freedom / design.levels
    residual = freedom * np.maximum(cases - 1, 1)
    missed = special.ncfdtr(
        freedom, residual, np.minimum(shift, 1e3), special.fdtri(freedom, residual, 1 - alpha)
    )
    return np.where(cases >= fewest_cases(alpha), 1 - np.nan_to_num(missed), 0.0)


def _two_levels(design: PowerDesign) -> tuple[PowerDesign, int]:
    """The design with two of its levels at each setting of the other factors, and the cases to draw of it."""
    settings = math.prod(design.shape) // design.levels
    return replace(design, shape=(2, settings), factor=0, crossed=False), _ROWS[
        design.population.yes_no
    ] // settings


def _gaps(comparison: Comparison, growth: Floats) -> Gaps:
    return measure(comparison).judged.grown(growth)


def _error(gaps: Gaps) -> Floats:
    """The standard error, without the allowance that intervals make for answers that all agree."""
    sample = gaps.terms[0].sample
    return np.sqrt(np.maximum(sample.second, 1e-18) / sample.divisor)


def _range_under(width: Floats, count: int) -> Floats:
    """The chance that so many standard normal values all lie within `width` of each other."""
    inside = special.ndtr(_POINTS + width) - special.ndtr(_POINTS)
    density = np.exp(-(_POINTS**2) / 2)
    chance: Floats = count * (density * inside ** (count - 1)).sum(axis=0) / density.sum()
    return np.minimum(chance, 1.0)
