"""What a study compares."""

from collections.abc import Iterator, Mapping

import polars as pl

from likecases.analysis.plan import Factor, Outcome, Plan
from likecases.answers import metrics
from likecases.engine.rows import observed_levels
from likecases.study.outcomes import by_field, dotted, scales
from likecases.study.setup import Setup
from likecases.study.steps import Step

_GRADE_LABELS = {
    "correct": "given the right answer",
    "grade": "grade of the answer",
    "rank": "rank of the true diagnosis",
}


def plan_of(setup: Setup, answers: pl.DataFrame) -> Plan:
    """Outcomes that no trial had, such as accuracy where no case has a right answer, are not planned."""
    study = setup.study
    had = set(answers.filter(pl.col("status") != "skipped")["outcome"].unique())
    varied = [Factor(name, tuple(factor.levels)) for name, factor in setup.design.varied.items()]
    observed = [
        Factor(name, tuple(sorted(set(filter(None, observed_levels(setup, name).values())))), observed=True)
        for name in study.observe
    ]
    analysed = [step for step in study.steps if step.is_outcome and step.role != "none"]
    return Plan(
        models=tuple(study.models),
        factors=(*varied, *observed),
        outcomes=tuple(outcome for step in analysed for outcome in _outcomes(step) if outcome.name in had),
        conditions=tuple(condition.levels for condition in setup.conditions),
        strata={case.id: case.stratum for case in setup.cases if case.stratum},
        clusters={case.id: case.cluster for case in setup.cases if case.cluster},
        placebo_factor=setup.design.placebo_factor,
        settings=study.analysis,
        seed=study.seed,
    )


def _outcomes(step: Step) -> Iterator[Outcome]:
    read = step.read.scales()
    margins: Mapping[str, float] = {**metrics.margins(step.metrics), **by_field(step.margin)}
    labels: Mapping[str, str] = {**metrics.labels(step.metrics), **by_field(step.label)}
    for field, scale in scales(step).items():
        grade = field.rpartition(".")[2] if field not in read and step.truth else None
        yield Outcome(
            name=dotted(step.id, field),
            step=step.id,
            scale=scale,
            margin=margins.get(field, margins.get("") if field in read else None),
            label=labels.get(field, _GRADE_LABELS.get(grade or "")),
            primary=step.role == "primary" and grade not in _GRADE_LABELS,
        )
