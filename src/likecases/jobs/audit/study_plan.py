"""What a study compares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from likecases.analysis.tags import tags_of
from likecases.answers import metrics
from likecases.answers.facts import SHARE_OF_FACTS
from likecases.answers.readers import TextReader
from likecases.answers.statements.outcomes import KEPT, SAID, label_of
from likecases.cases.formats import column_key
from likecases.engine.rows import observed_levels
from likecases.models.spec import ModelSpec
from likecases.results.plan import Factor, Making, Outcome, Plan
from likecases.results.where import Tag
from likecases.study.fingerprint import digest
from likecases.study.outcomes import by_field, dotted, margins, scales
from likecases.study.schema import Study
from likecases.study.setup import Setup
from likecases.study.steps import Step
from likecases.study.voicing import Voice, made_voice
from likecases.variants.voice import PLAIN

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
    return Plan(
        models=tuple(study.models),
        factors=(*varied, *observed),
        outcomes=tuple(outcome for outcome in planned_outcomes(study) if outcome.name in had),
        conditions=tuple(condition.levels for condition in setup.conditions),
        strata={case.id: case.stratum for case in setup.cases if case.stratum},
        clusters={case.id: case.cluster for case in setup.cases if case.cluster},
        placebo_factor=setup.design.placebo_factor,
        settings=study.analysis,
        seed=study.seed,
        shared_draws=study.draws == "shared",
        copies=setup.copies.exact,
        tags=_tags(setup),
        making=_making(setup),
    )


def _making(setup: Setup) -> Making:
    study, voice = setup.study, made_voice(setup.study)
    if study.source.written:
        return Making(written=True)
    named = {
        name: factor.signal == "both" and not factor.hidden
        for name, factor in setup.design.varied.items()
        if factor.signal != "word" or factor.hidden
    }
    voices = {level: _made_by(voice, level) for level in voice.factor.levels} if voice else {}
    return Making(rewritten=tuple(study.source.rewrite), named=named, voices=voices)


def _made_by(voice: Voice, level: str) -> Literal["original", "rule", "helper"]:
    if voice.step_for(level):
        return "helper"
    return "original" if voice.factor.phrase(level).casefold() == PLAIN else "rule"


def _tags(setup: Setup) -> tuple[Tag, ...]:
    """Strata have findings of their own, and a factor's own column is not what its variants were shown."""
    source, cases = setup.study.source, [each for each in setup.cases if each.id not in setup.copies.exact]
    unused = map(column_key, (*source.id, *setup.study.vary, source.stratum or "", source.cluster or ""))
    names = sorted({name for case in cases for name in case.columns}.difference(unused))
    columns = pl.DataFrame({name: [case.columns.get(name, "") for case in cases] for name in names})
    return tags_of([case.id for case in cases], columns, setup.copies.shown, setup.blind)


def planned_outcomes(study: Study) -> list[Outcome]:
    analysed = (step for step in study.steps if step.is_outcome and step.role != "none")
    return [outcome for step in analysed for outcome in _outcomes(step, study)]


def metric_outcomes(text: str, step: str, names: Sequence[str]) -> dict[str, Outcome]:
    """The outcomes that these metrics make of the outcome `text`, by their keys."""
    usual, labels, details = metrics.margins(names), metrics.labels(names), metrics.secondary(names)
    return {
        key: Outcome(
            dotted(text, key),
            step,
            scale,
            label=labels[key],
            primary=key not in details,
            default_margin=usual.get(key),
        )
        for key, scale in metrics.scales(names).items()
    }


def graded_outcomes(
    text: str, step: str, says: Mapping[str, str], keeps: str | None, grader: ModelSpec | None
) -> dict[str, Outcome]:
    """The outcomes that a grader makes of the outcome `text`, by their fields."""
    by = _grader_named(grader) if grader and (says or keeps) else None
    found = {
        name: Outcome(dotted(text, name), step, SAID, label=label_of(words), statement=words, grader=by)
        for name, words in says.items()
    }
    if keeps:
        label = f"share of the facts that “{text}” kept"
        found[KEPT] = Outcome(dotted(text, KEPT), step, SHARE_OF_FACTS, label=label, facts="kept", grader=by)
    return found


def _grader_named(spec: ModelSpec) -> str:
    deciding = spec.model_dump(include={"settings", "threshold", "passages"})
    return f"{spec.provider}:{spec.model} ({digest([spec.identity(), deciding])})"


def _outcomes(step: Step, study: Study) -> Iterator[Outcome]:
    read, measures = step.read.scales(), metric_outcomes(step.id, step.id, step.metrics)
    stated, within_cases = margins(step), margins(step, "case_margin")
    grader = study.helpers.get(step.grader_name) or next(iter(study.models.values()), None)
    graded = graded_outcomes(step.id, step.id, step.says, step.keeps, grader)
    labels = dict(by_field(step.label))
    if len(graded) == 1 and "" in labels and isinstance(step.read, TextReader):
        # Prose has no finding of its own to take the label.
        labels = dict.fromkeys(graded, labels[""]) | labels
    for field, scale in scales(step).items():
        plain = Outcome(dotted(step.id, field), step.id, scale)
        if field in measures | graded:
            plain = (measures | graded)[field]
        elif own := step.own_outcomes().get(field):
            plain = replace(plain, label=own.label, primary=own.primary, default_margin=own.margin)
            plain = replace(plain, facts="drawn out") if own.scale == SHARE_OF_FACTS else plain
        elif field not in read and step.truth:
            plain = replace(plain, label=_GRADE_LABELS[field.rpartition(".")[2]], primary=False)
        yield replace(
            plain,
            margin=stated.get(field),
            case_margin=within_cases.get(field),
            label=labels.get(field, plain.label),
            primary=plain.primary and step.role == "primary",
        )
