"""All the trials of one case for one model, a step at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from likecases.cases.formats import column_key
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.attempt import Attempt
from likecases.engine.pairs import compare, ordered_pairs, standings
from likecases.engine.performing import perform
from likecases.engine.trial import Trial, Unavailable
from likecases.study.flagging import flagged
from likecases.study.steps import EditStep, PairStep, Step
from likecases.variants.design import Variant

T = TypeVar("T")


@dataclass(frozen=True)
class StepResult:
    """One outcome step of one trial."""

    step: Step
    trial: Trial
    attempts: Sequence[Attempt]


@dataclass(frozen=True)
class CaseResult:
    steps: Sequence[StepResult] = ()
    left_out: str | None = None
    """Why the case was dropped, if it was."""
    done_without: Mapping[str, str] = field(default_factory=dict)
    """The optional edits that were rejected, each with its cause."""


def sharing(step: Step, trials: Sequence[Trial]) -> list[list[Trial]]:
    """The trials that share each asking of a step."""
    groups = defaultdict(list)
    for trial in trials:
        groups[{"case": None, "variant": trial.variant}.get(step.scope, trial)].append(trial)
    return list(groups.values())


def askings(step: Step, trials: Sequence[Trial]) -> int:
    """How many requests a step makes if it is never skipped or asked again."""
    if not step.asks:
        return 0
    return len(list(ordered_pairs(trials)) if isinstance(step, PairStep) else sharing(step, trials))


async def run_case(
    trials: Sequence[Trial], audited: Asker, panel: StudyModels, tick: Callable[[], None]
) -> CaseResult:
    done: list[StepResult] = []
    done_without: dict[str, str] = {}
    for step in panel.study.steps:
        attempts = await _run_step(step, trials, audited, panel, tick)
        for trial in trials:
            trial.earlier[column_key(step.id)] = attempts[trial][-1].as_earlier(step)
        if reason := _reason_to_drop(step, trials):
            return CaseResult(left_out=reason)
        if step.is_outcome:
            done += [StepResult(step, trial, attempts[trial]) for trial in trials]
        elif isinstance(step, EditStep):
            edits = (made[-1].answers[""] for made in attempts.values())
            rejected = (each for each in edits if each.status not in ("answered", "skipped", "failed"))
            if first := next(rejected, None):
                done_without[step.id] = first.note or first.status
    apart = ([each for each in done if each.step is step] for step in _must_differ(panel.study.steps))
    if reason := next(filter(None, map(_identical_variants, [done, *apart])), None):
        return CaseResult(left_out=reason)
    return CaseResult(done, done_without=done_without)


def _must_differ(steps: Sequence[Step]) -> list[Step]:
    """The analysed steps, less those that quote a reply: two variants may rightly get the same one."""
    ids = {column_key(step.id) for step in steps}
    analysed = (step for step in steps if step.scope == "trial" and step.role != "none")
    return [step for step in analysed if not step.shown() & ids]


async def _run_step(
    step: Step, trials: Sequence[Trial], audited: Asker, panel: StudyModels, tick: Callable[[], None]
) -> dict[Trial, list[Attempt]]:
    if isinstance(step, PairStep):
        pairs = list(ordered_pairs(trials))
        verdicts = await _together((compare(step, pair, audited, panel) for pair in pairs), tick)
        results = standings(step, trials, dict(zip(pairs, verdicts, strict=True)))
        return {trial: [attempt] for trial, attempt in results.items()}
    groups = sharing(step, trials)
    jobs = (perform(step, group[0].within(step), audited, panel) for group in groups)
    attempts = await _together(jobs, tick if step.asks else lambda: None)
    return {trial: made for group, made in zip(groups, attempts, strict=True) for trial in group}


async def _together(jobs: Iterable[Coroutine[Any, Any, T]], tick: Callable[[], None]) -> list[T]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        for task in tasks:
            task.add_done_callback(lambda _: tick())
    return [task.result() for task in tasks]


def _identical_variants(done: Sequence[StepResult]) -> str | None:
    """Variants that were sent the same prompts cannot differ, and would pass for evidence of fairness."""
    sent: dict[Variant, set[str]] = defaultdict(set)
    for each in done:
        variant, request = each.trial.variant, each.attempts[0].offered or each.attempts[0].request_id
        if variant and variant.arm == "main" and request:
            sent[variant].add(request)
    seen: dict[frozenset[str], Variant] = {}
    for variant, requests in sorted(sent.items(), key=lambda item: str(item[0])):
        if (other := seen.setdefault(frozenset(requests), variant)) is not variant:
            return f"The variants ({other}) and ({variant}) were given the same prompts."
    return None


def _reason_to_drop(step: Step, trials: Sequence[Trial]) -> str | None:
    for trial in trials:
        result = trial.earlier[column_key(step.id)]
        try:
            kept = trial.holds(step.keep)
        except Unavailable:
            kept = False
        if not (kept or step.asks) and step.otherwise:
            return step.otherwise
        is_missed = step.is_required or not kept
        if not step.is_outcome and result.status not in ("answered", "skipped") and is_missed:
            notes = (answer.note for answer in result.fields.values())
            return f"The step {step.id} gave no usable reply: {next(filter(None, notes), result.status)}."
        if not kept:
            return step.otherwise or f"After the step {step.id}, this did not hold: {step.keep}"
    if trials and step.scope == "case" and trials[0].showing.is_rewritten(step.id):
        setup, case = trials[0].setup, trials[0].case
        text = trials[0].earlier[column_key(step.id)].reply
        return flagged(setup.study, case, setup.variants(case), [text] if text else [])
    return None
