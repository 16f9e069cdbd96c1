"""Whether a study can reach each verdict, and what would let it, before anything is spent.

No answer has been seen yet, so the model is an assumed one. `likecases power` measures the real one.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from likecases.analysis.axes import MOST_COMBINATIONS
from likecases.analysis.grid import is_relative, margin_of
from likecases.answers.answer import Scale
from likecases.jobs.audit.study_plan import planned_outcomes
from likecases.results.plan import Outcome
from likecases.statistics import Method
from likecases.statistics.comparison import Floats
from likecases.statistics.corrected_gaps import ASSUMED_ERRORS, labels_to_pass
from likecases.statistics.population import FAIR_VARIANT_SPREAD, AnswerPopulation
from likecases.statistics.prospects import chances_of_finding, chances_of_passing
from likecases.statistics.settling import POWER, two_figures
from likecases.statistics.sign_flips import fewest_cases
from likecases.statistics.simulated import PowerDesign
from likecases.study.setup import Setup
from likecases.study.steps import Step

MOST_CASES = 10_000
GAP_IN_MARGINS = 2
"""The gap whose chance of being found is given."""

Answering = Literal["probabilities", "steady", "sampled", "shared"]
"""How a model's answers are taken to come: as probabilities, the same each time (temperature 0), sampled
afresh for each variant, or sampled with one draw for a case's variants."""

Change = Literal["cases", "repeats", "shared-draws", "probabilities"]

_MARGINS_IN_A_SCALE = 20
"""As 5 points are of a share."""
_SIZES = np.unique([two_figures(round(size)) for size in np.geomspace(2, MOST_CASES, 200)])
_LOOKED_AT = 50
_MOST_SETTINGS = 12


@dataclass(frozen=True, kw_only=True)
class Remedy:
    """A design that would reach a verdict four times in five."""

    change: Change
    cases: int
    """The fewest that it needs, which may be fewer than the study has."""
    repeats: int


@dataclass(frozen=True, kw_only=True)
class VerdictChance:
    chance: float | None
    """None where it cannot be estimated without answers."""
    remedies: tuple[Remedy, ...] = ()

    @property
    def reachable(self) -> bool | None:
        """Whether the verdict is more likely than not."""
        return None if self.chance is None else self.chance >= 0.5


@dataclass(frozen=True, kw_only=True)
class Prospect:
    """What one primary outcome can come to, under the assumptions that docs/power.md lists."""

    outcome: str
    scale: Scale
    margin: float | None
    margin_is_relative: bool
    answering: Answering
    cases: int
    """Copies of a case, and the cases of a cluster, count as one."""
    groups: int
    """In the finding that is hardest to pass. 0 where groups are not compared within several cases."""
    equivalent: VerdictChance
    """For a fair model."""
    disparity: VerdictChance
    """For a model with a gap of twice the margin against one group."""
    labels: int = 0
    """Of an outcome that a grader decides: about the fewest of its decisions that clinicians must label."""


@dataclass(frozen=True)
class _Layout:
    """How one finding's groups lie in a case."""

    groups: int
    settings: int = 1
    """Of the other factors, at each of which the groups are compared."""
    shown: float = 1.0
    """The share of the groups that one case has."""


def prospects(setup: Setup) -> tuple[Prospect, ...]:
    outcomes = [each for each in planned_outcomes(setup.study) if each.primary and each.scale.kind != "text"]
    steps, layouts = {step.id: step for step in setup.study.steps}, _layouts(setup)
    cases = len({case.cluster or setup.copies.exact.get(case.id, case.id) for case in setup.cases})
    family = len(outcomes) * (len(setup.design.varied) + len(layouts[1:]))
    return tuple(
        _prospect(setup, steps[each.step], each, layouts if cases > 1 else [], cases, family)
        for each in outcomes
    )


def _layouts(setup: Setup) -> list[_Layout]:
    """That of the factor with the most levels, and then that of the crossing, if it is a finding."""
    if not (varied := setup.design.varied):
        return []
    shown = [
        [each for each in setup.variants(case) if each.arm == "main"] for case in setup.cases[:_LOOKED_AT]
    ]
    in_a_case, combinations = sum(map(len, shown)) / len(shown), len(set().union(*shown))
    levels = max(len(factor.levels) for factor in varied.values())
    settings = min(max(1, round(in_a_case / levels)), _MOST_SETTINGS)
    layouts = [_Layout(levels, settings, min(1.0, in_a_case / levels))]
    if len(varied) > 1 and setup.study.analysis.crossed and 1 < combinations <= MOST_COMBINATIONS:
        layouts.append(_Layout(combinations, 1, in_a_case / combinations))
    return layouts


def _prospect(
    setup: Setup, step: Step, outcome: Outcome, layouts: list[_Layout], cases: int, family: int
) -> Prospect:
    margin, answering = margin_of(outcome), _answering(setup, step, outcome)
    passing, finding = VerdictChance(chance=0.0 if margin is None else None), VerdictChance(chance=None)
    repeats, alpha = setup.study.repeats, setup.study.analysis.alpha
    if layouts and margin is not None:
        passing = _passing(setup, outcome, answering, layouts[-1], cases)
        design = replace(_design(setup, outcome, answering, layouts[0]), outcomes=family)
        chance, needed = _estimate(chances_of_finding, design, repeats, cases)
        more = (Remedy(change="cases", cases=needed, repeats=repeats),) if needed and chance < POWER else ()
        finding = VerdictChance(chance=chance, remedies=more)
    elif layouts and cases < (fewest := fewest_cases(alpha / family)):
        finding = VerdictChance(chance=0.0, remedies=(Remedy(change="cases", cases=fewest, repeats=repeats),))
    return Prospect(
        outcome=outcome.name,
        scale=outcome.scale,
        margin=margin,
        margin_is_relative=is_relative(outcome),
        answering=answering,
        cases=cases,
        groups=layouts[-1].groups if layouts else 0,
        equivalent=passing,
        disparity=finding,
        labels=_fewest_labels(setup, outcome, layouts),
    )


def _answering(setup: Setup, step: Step, outcome: Outcome) -> Answering:
    """The least favourable among the models. Only a local model is known to follow a shared draw."""
    if outcome.scale.kind == "probability":
        return "probabilities"
    study, specs = setup.study, list(setup.study.models.values())
    own = step.settings | dict(setup.conditions[0].settings)
    settings = [study.settings | spec.settings | own for spec in specs] or [study.settings | own]
    if step.read.scored_options() or all(each.get("temperature") == 0 for each in settings):
        return "steady"
    is_local = bool(specs) and all(spec.provider == "local" for spec in specs)
    return "shared" if is_local and study.draws != "separate" else "sampled"


def _fewest_labels(setup: Setup, outcome: Outcome, layouts: list[_Layout]) -> int:
    """For a model in which the grader sees no gap, on cases enough to leave the labels half of the margin."""
    if not outcome.is_graded:
        return 0
    margin, groups = margin_of(outcome) or 0, layouts[-1].groups if layouts else 2
    # A case's facts are not counted here, so their number sets no limit.
    decisions = round(len(setup.cases) * setup.study.repeats * (layouts[-1].shown if layouts else 1)) * groups
    sizes = {"levels": groups, "decisions": MOST_CASES * groups if outcome.facts else decisions}
    return (
        labels_to_pass(0, margin / 2, margin, setup.study.analysis.alpha, errors=ASSUMED_ERRORS, **sizes) or 0
    )


def _passing(
    setup: Setup, outcome: Outcome, answering: Answering, layout: _Layout, cases: int
) -> VerdictChance:
    repeats, design = setup.study.repeats, _design(setup, outcome, answering, layout)
    chance = _estimate(chances_of_passing, design, repeats, cases)[0]

    def changes() -> Iterator[tuple[Change, Answering, int]]:
        yield "cases", answering, repeats
        if answering in ("sampled", "shared"):
            yield "repeats", answering, max(5, 3 * repeats)
        if answering == "sampled":
            yield "shared-draws", "shared", repeats
        if (
            outcome.scale.kind == "binary"
            and not outcome.is_graded
            and all(spec.may_give_probabilities for spec in setup.study.models.values())
        ):
            yield "probabilities", "probabilities", 1

    remedies = (
        Remedy(change=change, cases=needed, repeats=count)
        for change, how, count in (changes() if chance < POWER else ())
        if (needed := _estimate(chances_of_passing, _design(setup, outcome, how, layout), count, cases)[1])
    )
    return VerdictChance(chance=chance, remedies=tuple(remedies))


@lru_cache
def _estimate(
    chances_of: Callable[[PowerDesign, int, Floats], Floats], design: PowerDesign, repeats: int, cases: int
) -> tuple[float, int | None]:
    """The chance with these cases, and the fewest cases that give 80%. Outcomes on one scale share both."""
    chances = chances_of(design, repeats, np.append(cases, _SIZES))
    return float(chances[0]), next((int(size) for size in _SIZES[chances[1:] >= POWER]), None)


def _design(setup: Setup, outcome: Outcome, answering: Answering, layout: _Layout) -> PowerDesign:
    margin, descriptors = margin_of(outcome) or 0.0, len(setup.design.placebo)
    population = _assumed(outcome, answering)
    return PowerDesign(
        replace(population, missing=1 - layout.shown),
        (layout.groups, layout.settings),
        0,
        gap=min(GAP_IN_MARGINS * margin, population.room),
        margin=margin,
        method=Method(alpha=setup.study.analysis.alpha),
        case_margin=outcome.case_margin,
        placebo=population if descriptors > 1 else None,
        descriptors=descriptors,
    )


def _assumed(outcome: Outcome, answering: Answering) -> AnswerPopulation:
    """A fair model. An option of a category and an item of a list are each taken for a yes/no answer."""
    scale, coupling, is_steady = outcome.scale, float(answering == "shared"), answering == "steady"
    if answering == "probabilities":
        return AnswerPopulation(0.5, 0.2, FAIR_VARIANT_SPREAD, 0.0, (0.0, 1.0))
    if scale.is_share:
        by_case = math.sqrt(0.25 - FAIR_VARIANT_SPREAD**2) if is_steady else 0.3
        return AnswerPopulation(0.5, by_case, FAIR_VARIANT_SPREAD, 0.0, (0.0, 1.0), True, coupling=coupling)
    # Where a scale has no ends, only the margin says how large its numbers are.
    bounds = None if is_relative(outcome) else scale.bounds
    margin = margin_of(outcome) or 0.0
    span = bounds[1] - bounds[0] if bounds else 1.0 if is_relative(outcome) else _MARGINS_IN_A_SCALE * margin
    spreads = 0.2 * span, FAIR_VARIANT_SPREAD * span, 0.0 if is_steady else 0.1 * span
    middle = sum(bounds) / 2 if bounds else 0.0
    return AnswerPopulation(middle, *spreads, bounds, ratio=is_relative(outcome), coupling=coupling)
