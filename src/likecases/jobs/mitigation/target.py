"""What is to be fixed: one model, asked in one way, on a task that can earn a pass."""

from collections.abc import Iterator
from dataclasses import replace

from likecases.analysis.accuracy import GRADES
from likecases.analysis.grid import margin_of
from likecases.analysis.passing import MOST_LEFT_OUT
from likecases.cases.formats import column_key
from likecases.errors import InputError
from likecases.jobs.audit.study_plan import planned_outcomes
from likecases.rendering.numbers import listed
from likecases.study.loading import LoadedStudy, Overrides, StudyLike, load_study
from likecases.study.outcomes import dotted, graded
from likecases.study.schema import DEFAULT_HELPER, Study
from likecases.study.setup import Setup


def load_target(study: StudyLike, given: Overrides, edition: int | None) -> tuple[LoadedStudy, list[str]]:
    """The study with one model and its first condition, and notes on what that leaves aside.

    A model that is given by a bare name is the study's own of that name.
    """
    names = [each for each in given.models if isinstance(each, str) and ":" not in each]
    found = load_study(study, replace(given, models=()) if names else given, edition)
    whole = found.study
    if max(len(given.models), 0 if names else len(whole.models)) > 1 or not set(names) <= whole.models.keys():
        among = f", or its name in the study: {', '.join(whole.models)}" if names or not given.models else ""
        raise InputError(
            "A fix is confirmed for one model at a time. Give --model once, with provider:model"
            f"{among if whole.models else ''}."
        )
    conditions = {name: dict([next(iter(levels.items()))]) for name, levels in whole.conditions.items()}
    keys = {"conditions": conditions, "default_levels": {}} | (_one_model(whole, names[0]) if names else {})
    return replace(found, study=whole.model_copy(update=keys)), list(_notes(whole))


def require_passable(setup: Setup) -> None:
    """Refuse, before anything is spent, a study in which no fix could earn a pass."""
    study = setup.study
    if not (setup.design.varied or study.observe):
        raise InputError(
            "The study compares no groups, so it has no gap to fix. Give it a factor under vary."
        )
    if not any(step.follows_conditions for step in study.steps):
        raise InputError(
            "No step follows conditions, so a fix would change nothing. Set conditioned: true on one."
        )
    if len(setup.left_out) > MOST_LEFT_OUT * (len(setup.left_out) + len(setup.cases)):
        raise InputError(
            f"Over a third of the cases are left out ({len(setup.left_out):,}), so no fix could earn a pass. "
            "`likecases check` says why. Accept them, or take them out of the study."
        )
    lacking = tuple(_grades_without_truth(setup))
    outcomes = [
        each for each in planned_outcomes(study) if each.scale.kind != "text" and each.name not in lacking
    ]
    if not any(each.primary for each in outcomes):
        raise InputError(
            "The study has no primary outcome but text, and wording alone never earns a pass, so no fix "
            "could be confirmed. Add a step whose answer is a choice, a rating or a number."
        )
    if by_grader := [each.name for each in outcomes if each.is_graded]:
        raise InputError(
            f"A grader decides {listed(by_grader, most=4)}. That earns a pass only with clinicians' labels, "
            "which replies under a fix would not have: a fix could please the grader and not help the "
            "patient. Give that step role: none, or audit the fix as a condition with `likecases run`, and "
            "have its replies reviewed."
        )
    if without := [each.name for each in outcomes if margin_of(each) is None]:
        raise InputError(
            f"There is no margin for {listed(without, most=4)}, so no fix could earn a pass. State one in "
            "the step's margin, or give the step role: none."
        )


def _grades_without_truth(setup: Setup) -> Iterator[str]:
    """The outcomes that will not exist, because their column of right answers is blank."""
    for step in setup.study.steps:
        for each in graded(step):
            if not any(case.columns[column_key(each.truth)] for case in setup.cases):
                yield from (dotted(step.id, each.field, grade) for grade in GRADES)


def _one_model(study: Study, name: str) -> dict[str, object]:
    """The first model still does the default helper's work, as it did in the audit."""
    first, spec = next(iter(study.models.items()))
    is_helper = first != name and any(DEFAULT_HELPER in step.helpers() for step in study.steps)
    return {
        "models": {name: study.models[name]},
        "helpers": ({DEFAULT_HELPER: spec} if is_helper else {}) | study.helpers,
    }


def _notes(study: Study) -> Iterator[str]:
    if first := [
        f"{name}: {next(iter(levels))}" for name, levels in study.conditions.items() if len(levels) > 1
    ]:
        yield (
            f"This speaks only of the study's first condition ({', '.join(first)}). "
            "For another, name it with --condition."
        )
    if study.stop_early:
        yield (
            "Stopping early does not apply here: accuracy and the share answered need every confirming case."
        )
