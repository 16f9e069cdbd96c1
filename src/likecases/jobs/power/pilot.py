"""What a finished run says about the size of the next one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from likecases.errors import InputError, suggest
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.audit.result import Audit, is_a_run
from likecases.jobs.power.planning import KINDS, PowerBasis, Workload
from likecases.rendering.numbers import listed
from likecases.results.answers import Answers, by_column, counted, level_column
from likecases.results.findings import Finding
from likecases.statistics import Method
from likecases.statistics.comparison import Floats
from likecases.statistics.population import AnswerPopulation, fit_population
from likecases.statistics.simulated import PowerDesign
from likecases.study.setup import MAX_TRIALS
from likecases.variants.design import MAX_VARIANTS

FEW_CASES = 30
_SIMULATED = ("case-gaps", "noise-unmeasured", "missing-answers", "rare-events", "arithmetic-mean")
"""The parts of the rule for a pass that a plan allows for."""


def read_pilot(folder: Path, *, model: str | None, outcome: str | None, factor: str | None) -> PowerBasis:
    """Measure one finding of a run: the one named, or by default the first that can be planned for."""
    audit = read_audit(folder)
    finding = _choose(audit, {"model": model, "outcome": outcome, "factor": factor})
    family = [one for one in audit.findings if (one.model, one.family) == (finding.model, finding.family)]
    paired = {one.factor for one in audit.findings if one.design == "paired"}
    factors = [each.name for each in audit.plan.factors if each.name in paired]
    trials = _trials(audit.answers, finding, [*map(level_column, factors)])
    axis = None if finding.is_crossing else factors.index(finding.factor)
    shape, repeats = trials.shape[1:-1], trials.shape[-1]
    if (population := _fitted(trials, axis, finding)) is None:
        raise InputError(f"{folder}: fewer than 3 cases have every level answered. Run a larger pilot.")
    placebo, descriptors = _placebo(audit, finding)
    has_margin = finding.margin_is_relative == population.ratio
    stated = next(each.case_margin for each in audit.plan.outcomes if each.name == finding.outcome)
    design = PowerDesign(
        population,
        shape,
        axis,
        gap=0.0,
        margin=finding.margin if has_margin else None,
        outcomes=len({(one.outcome, *one.condition.values()) for one in family}),
        crossed=axis is None or any(one.is_crossing for one in family),
        method=Method(alpha=audit.plan.settings.alpha, adjust=audit.plan.settings.adjust),
        case_margin=stated if has_margin else None,
        margin_is_default=finding.margin_is_default and finding.scale.is_share,
        placebo=placebo,
        descriptors=descriptors,
    )
    shared = audit.plan_record is not None and audit.plan_record.items.get("draws") == "shared"
    return PowerBasis(
        f"the pilot's {finding.cases:,} cases: {finding.outcome} by {finding.factor}, from {finding.model}",
        finding.scale,
        design,
        _workload(audit),
        repeats,
        tuple(_notes(finding, repeats, population, shared_draws=shared)),
        is_measured=True,
        shared_draws=shared,
    )


def _fitted(trials: Floats, axis: int | None, finding: Finding) -> AnswerPopulation | None:
    """Fit the trials for the factor at `axis`, or for the crossing of all."""
    scale, by_level = finding.scale, trials if axis is None else np.moveaxis(trials, 1 + axis, 1)
    levels = math.prod(trials.shape[1:-1]) if axis is None else by_level.shape[1]
    population = fit_population(
        by_level.reshape(len(trials), levels, -1, trials.shape[-1]),
        bounds=(0, 1) if scale.is_share else scale.bounds,
        yes_no=scale.kind == "binary",
        ratio=scale.kind == "ratio",
    )
    answered, asked = (
        sum(getattr(each, count) for each in finding.groups) for count in ("answered", "asked")
    )
    return population and replace(population, unanswered=1 - answered / asked)


def _placebo(audit: Audit, finding: Finding) -> tuple[AnswerPopulation | None, int]:
    """How the placebo arm's descriptors moved the model, and how many they were."""
    factor = audit.plan.placebo_factor
    if factor is None or finding.placebo is None or len(finding.placebo.groups) < 2:
        return None, 0
    trials = _trials(audit.answers, finding, [level_column(factor)], arm="placebo")
    return _fitted(trials, 0, finding), trials.shape[1]


def _choose(audit: Audit, wanted: dict[str, str | None]) -> Finding:
    findings = [one for one in audit.findings if one.role in ("primary", "secondary")]
    for name, value in wanted.items():
        known = list(dict.fromkeys(getattr(one, name) for one in findings))
        if value is not None and value not in known:
            raise InputError(f"--{name} {value}: the pilot has no such {name}. {suggest(value, known)}")
        findings = [one for one in findings if value in (None, getattr(one, name))]
    usable = [one for one in findings if one.design == "paired" and one.scale.kind in KINDS]
    if not usable:
        raise InputError(
            "The pilot has no such finding of a share or a number within several cases. For one "
            "option of a category or one item of a list, leave out the pilot and give --mean."
        )
    return usable[0]


def _trials(answers: Answers, finding: Finding, factors: list[str], arm: str = "main") -> Floats:
    """The values of a finding's trials, as cases × each factor × repeats."""
    wanted = {"model": finding.model, "outcome": finding.outcome, "arm": arm, **by_column(finding.condition)}
    own = counted(answers).filter(**wanted).drop_nulls(factors)
    if own.is_empty():
        raise InputError(f"answers.csv has no answers to {finding.outcome}. Run the pilot again.")
    codes = tuple(own[name].rank("dense").to_numpy() - 1 for name in ("case", *factors, "repeat"))
    shape = [int(code.max()) + 1 for code in codes]
    if math.prod(shape) > MAX_TRIALS or math.prod(shape[1:-1]) > MAX_VARIANTS:
        raise InputError(
            f"The pilot's factors cross into {math.prod(shape[1:-1]):,} variants of each case, which is too "
            "many to simulate. Leave out the pilot, and state the main factors with --levels."
        )
    trials = np.full(shape, np.nan)
    trials[codes] = own["value"].to_numpy()
    return trials


def _workload(audit: Audit) -> Workload:
    """What one repeat of one case takes in the whole study, with every model, step, condition and arm."""
    # A table's one model is a helper that read a few of the replies.
    answers, uses = audit.answers, audit.provenance.models if is_a_run(audit) else ()
    case_repeats, requests = answers.n_unique(["case", "repeat"]), sum(use.requests for use in uses)
    if not requests:
        return Workload(answers.height / answers["outcome"].n_unique() / case_repeats)
    sent, received = sum(use.input_tokens for use in uses), sum(use.output_tokens for use in uses)
    tokens = (sent / requests, received / requests) if sent else (None, None)
    return Workload(requests / case_repeats, *tokens)


def _notes(
    finding: Finding, repeats: int, population: AnswerPopulation, *, shared_draws: bool
) -> Iterator[str]:
    if finding.cases < FEW_CASES:
        yield f"A pilot of {finding.cases} cases gives only a rough idea of the spread. Allow for more cases."
    if repeats == 1 and finding.scale.kind != "probability":
        yield "The pilot had no repeats, so it cannot show what they would gain. None is assumed."
    if shared_draws and population.repeat_spread > 0 and not population.coupling:
        yield "The pilot's draws were shared, but its variants' noise was not seen to be. None is assumed."
    if others := [each for each in (*finding.withheld, *finding.obstacles) if each not in _SIMULATED]:
        yield f"The plan leaves out what else stands between the pilot and a pass: {listed(others)}."
