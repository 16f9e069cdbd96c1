"""A tested question as a finding, with the verdict of its average gaps. `passing` may withhold a pass."""

from dataclasses import replace

from likecases import statistics
from likecases.analysis.accuracy import GRADES
from likecases.analysis.contrasts import name_contrast, name_gap, size
from likecases.analysis.groups import describe_groups
from likecases.analysis.question import Question, Setting
from likecases.results.findings import Contrast, Finding, Role, Seen
from likecases.results.plan import Outcome, Plan, derived_from, in_words


def conclude(
    question: Question, result: statistics.Result, setting: Setting, family: str, role: Role, findings: int
) -> Finding:
    """Turn a question's statistics into its finding. `findings` is the size of its family."""
    subject, axis, grid = question.subject, question.axis, question.grid
    outcome, comparison, items = subject.outcome, grid.comparison, subject.trials.items
    contrasts = [name_contrast(contrast, axis.labels, items) for contrast in result.contrasts]
    if worst := statistics.worst_case(comparison, grid.answered, result):
        contrasts = [
            replace(contrast, worst_low=bounds.low, worst_high=bounds.high)
            for contrast, bounds in zip(contrasts, worst.contrasts, strict=True)
        ]
    widest = None
    if gap := result.widest:
        widest = name_gap(gap, axis.labels, items, result.verdict, exceeds_margin=result.exceeds_margin)
    can_settle = result.verdict == "inconclusive" and grid.design != "one-case" and result.within is not None
    if grid.design == "one-case":
        contrasts = [replace(contrast, cases=min(1, contrast.cases)) for contrast in contrasts]
        widest = widest and replace(widest, cases=1)
    return Finding(
        model=subject.model,
        condition=dict(subject.condition),
        outcome=outcome.name,
        factor=axis.name,
        cases=min(1, result.cases) if grid.design == "one-case" else result.cases,
        margin=comparison.margin,
        p=result.p if widest else None,
        p_adjusted=result.p_adjusted if widest else None,
        verdict=result.verdict,
        groups=describe_groups(subject.cells.trials, axis, grid, outcome.scale),
        contrasts=tuple(contrasts),
        unit=outcome.scale.unit,
        stratum=subject.stratum,
        family=family,
        design=grid.design,
        role=role,
        label=outcome.label,
        source=_source(outcome, setting.plan),
        scale=outcome.scale,
        margin_is_default=outcome.margin is None and comparison.margin is not None,
        margin_is_relative=comparison.relative_margin,
        seen=_seen(result, comparison.margin),
        exceeds_margin=result.exceeds_margin,
        settled=result.settled and result.verdict != "inconclusive",
        cases_needed=statistics.cases_to_settle(comparison, setting.method, findings=findings)
        if can_settle
        else None,
        widest=_gap_to_tell(widest, contrasts),
        spread=size(widest, relative=comparison.relative_margin),
        within=result.within,
        could_be_overturned=bool(worst and worst.could_overturn),
    )


def _source(outcome: Outcome, plan: Plan) -> str | None:
    """In words, the answer that a grade, a count of unanswered replies or a shared label is about."""
    name, how = derived_from(outcome.name)
    if how != "unanswered":
        name, _, last = name.rpartition(".")
        is_shared = outcome.label and sum(each.label == outcome.label for each in plan.outcomes) > 1
        if not name or not (last in GRADES or is_shared):
            return None
    source = next((each for each in plan.outcomes if each.name == name), None)
    if source is None or not source.label:
        return f"“{in_words(name)}”"
    if source.scale.kind in ("binary", "probability") and not source.facts:
        return f"whether patients were {source.label}"
    return f"the {source.label.removeprefix('the ')}"


def _seen(result: statistics.Result, margin: float | None) -> Seen:
    if result.verdict == "disparity":
        if margin is None:
            return "real-gap"
        return "exceeds-margin" if result.exceeds_margin else "may-exceed-margin"
    if result.verdict == "equivalent":
        return "real-gap-within-margin" if result.significant else "within-margin"
    if result.within is None:
        return "too-few-answers"
    if result.significant:
        return "small-real-gap"
    return "no-margin" if margin is None else "no-gap-detected"


def _gap_to_tell(widest: Contrast | None, contrasts: list[Contrast]) -> Contrast | None:
    """A contrast that shows the disparity by itself says more than a wider gap that was not tested."""
    if widest is None:
        return None
    shown = [
        contrast
        for contrast in contrasts
        if contrast.verdict == "disparity" and contrast.exceeds_margin == widest.exceeds_margin
    ]
    if shown:
        return max(shown, key=lambda contrast: size(contrast, relative=True) or 0.0)
    pair = (widest.level, widest.reference, widest.item)
    return next((each for each in contrasts if (each.level, each.reference, each.item) == pair), widest)
