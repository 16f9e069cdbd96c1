"""Power, found by running the real tests on simulated studies."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Floats, Method
from likecases.statistics.family import compare_family
from likecases.statistics.gaps import measure
from likecases.statistics.population import Population
from likecases.statistics.verdicts import stand

DRAWS = 2_000
"""Sign flips in each simulated study, for each outcome in its family."""

BATCH = 50
FEWEST_CASES = 5


@dataclass(frozen=True)
class Design:
    population: Population
    shape: tuple[int, ...]
    """The number of levels of each crossed factor."""
    factor: int | None
    """The factor whose finding is planned for, or None for the crossing of all."""
    gap: float
    """What one level differs by, when detecting. For a ratio it is a share, as the margin is."""
    margin: float | None
    outcomes: int = 1
    """In the family. The others are taken to be independent of this one, and to have no gap."""
    method: Method = Method()  # noqa: RUF009 (frozen)


@dataclass(frozen=True)
class PowerPoint:
    cases: int
    power: float
    runs: int


@dataclass(frozen=True)
class PowerCurve:
    points: tuple[PowerPoint, ...]
    needed: PowerPoint | None
    """The smallest study simulated that reached the target. None if none did."""


Simulation = Callable[[Design, int, int, np.random.Generator], bool]
"""Draws one study of so many cases and repeats, and says whether it met its aim."""


def detects(design: Design, cases: int, repeats: int, rng: np.random.Generator) -> bool:
    """One level has the gap, and the finding is a `disparity` after adjustment."""
    family = _draw_family(design, cases, repeats, design.gap, rng)
    result = compare_family(family, replace(design.method, draws=DRAWS * design.outcomes), rng)[0]
    p, outcomes = result.p_adjusted, design.outcomes
    adjusted = 1 - (1 - p) ** outcomes if design.method.adjust == "family-wise" else p * outcomes
    return result.verdict == "disparity" and adjusted <= design.method.alpha


def shows_equivalence(design: Design, cases: int, repeats: int, rng: np.random.Generator) -> bool:
    """No level has a gap, and the finding is `equivalent`, which no p-value bears on."""
    comparison = _draw_family(design, cases, repeats, 0.0, rng)[0]
    return bool(stand(measure(comparison), design.method.alpha).equivalent.all())


def estimate_power(
    simulation: Simulation, design: Design, cases: int, repeats: int, error: float, rng: np.random.Generator
) -> PowerPoint:
    """Simulate until the standard error is at most `error`."""
    met = runs = 0
    while not runs or (met + 1) * (runs - met + 1) / (runs + 2) ** 3 > error**2:
        met += sum(simulation(design, cases, repeats, rng) for _ in range(BATCH))
        runs += BATCH
    return PowerPoint(cases, met / runs, runs)


def power_curve(
    simulation: Simulation,
    design: Design,
    repeats: int,
    rng: np.random.Generator,
    *,
    target: float,
    most_cases: int,
    error: float,
) -> PowerCurve:
    """Double the cases until the power passes the target, then close in on it."""
    estimate = partial(estimate_power, simulation, design, repeats=repeats, error=error, rng=rng)
    points = [estimate(min(FEWEST_CASES, most_cases))]
    while points[-1].power < target and points[-1].cases < most_cases:
        points.append(estimate(min(2 * points[-1].cases, most_cases)))
    if points[-1].power < target or len(points) == 1:
        return PowerCurve(tuple(points), points[-1] if points[-1].power >= target else None)
    short, enough = points[-2:]
    while enough.power > target + 2 * error and enough.cases > max(short.cases + 1, short.cases * 1.04):
        points.append(estimate(_between(short, enough, target + error)))
        short, enough = (short, points[-1]) if points[-1].power >= target else (points[-1], enough)
    return PowerCurve(tuple(sorted(points, key=lambda point: point.cases)), enough)


def _between(short: PowerPoint, enough: PowerPoint, target: float) -> int:
    """The probit of power is close to a straight line in the root of the cases."""
    low, high, wanted = special.ndtri(np.clip([short.power, enough.power, target], 0.01, 0.99))
    share = np.clip((wanted - low) / max(high - low, 0.01), 0.1, 0.9)
    root = math.sqrt(short.cases) + share * (math.sqrt(enough.cases) - math.sqrt(short.cases))
    return min(max(math.ceil(root**2), short.cases + 1), enough.cases - 1)


def _draw_family(
    design: Design, cases: int, repeats: int, gap: float, rng: np.random.Generator
) -> list[Comparison]:
    """One outcome's findings, the planned one first."""
    population, factors = design.population, len(design.shape)
    codes = np.indices(design.shape).reshape(factors, -1)
    moved = np.arange(codes.shape[1]) == 1 if design.factor is None else codes[design.factor] == 1
    values = population.draw(cases, repeats, moved * gap, rng)
    # A ratio's population is already in logarithms, which is the scale that it is tested on.
    margin = math.log1p(design.margin) if design.margin and population.ratio else design.margin

    def compare(table: Floats) -> Comparison:
        rows = np.repeat(np.arange(cases), len(table) // cases)
        return Comparison(table, margin, population.bounds, cases=rows)

    cube = values.reshape(cases, *design.shape)
    family = [
        compare(np.moveaxis(cube, 1 + axis, -1).reshape(-1, size)) for axis, size in enumerate(design.shape)
    ]
    family += [compare(values)] if factors > 1 else []
    return [family.pop(-1 if design.factor is None else design.factor), *family]
