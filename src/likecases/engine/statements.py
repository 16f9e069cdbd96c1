"""The outcomes of a step's `says` and `keeps`, which its grader decides from the masked text."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from likecases.answers.answer import Answer
from likecases.answers.facts import Fact, share_found
from likecases.answers.statements.decision import Decision
from likecases.answers.statements.outcomes import KEPT, answer_of
from likecases.cases.formats import column_key
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.grader import decide
from likecases.engine.trial import Trial
from likecases.models.protocol import CallFailed
from likecases.study.steps import Step

# Running again mends a call that failed, but not a verdict that cannot be read.
_FAILED = Answer("failed", note="the grader gave no verdict")
_UNREADABLE = replace(_FAILED, status="unreadable")


async def graded(step: Step, trial: Trial, text: Answer, panel: StudyModels) -> dict[str, Answer]:
    """Each graded outcome by its field. A text that is no answer says nothing, and denies nothing.

    That holds for a text that was cut off, too. What it says is known and what it would have said is not,
    so counting its yeses alone would raise the rate of whichever group is cut off more often.
    """
    if text.status != "answered":
        return dict.fromkeys(step.graded_scales(), Answer(text.status, note=text.note))
    case, grader = trial.setup.masked(trial.case), panel.helper(step.grader_name)
    masked, facts = case.anonymous(text.answer or ""), _facts(step, trial)
    claims = [*map(case.for_every_variant, step.says.values()), *(facts if isinstance(facts, list) else ())]
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(_decision(grader, masked, claim, trial)) for claim in claims]
    decisions = [task.result() for task in tasks]
    answers = {
        name: answer_of(decision) if isinstance(decision, Decision) else decision
        for name, decision in zip(step.says, decisions, strict=False)
    }
    if step.keeps:
        answers[KEPT] = facts if isinstance(facts, Answer) else _kept(facts, decisions[len(answers) :])
    return answers


def _facts(step: Step, trial: Trial) -> list[str] | Answer:
    """The facts to keep, or why the step that should have drawn them did not."""
    if not step.keeps:
        return []
    masked, drawn = trial.setup.masked(trial.case), trial.earlier.get(column_key(step.keeps))
    if drawn is None:
        return masked.facts(masked.cell(step.keeps, trial.showing.case))
    if drawn.status == "answered":
        return masked.facts(drawn.reply)
    lost = Answer("skipped", note=f"the step {step.keeps} gave no facts: {drawn.status}")
    return replace(lost, status="failed") if drawn.status == "failed" else lost


async def _decision(grader: Asker, text: str, claim: str, trial: Trial) -> Decision | Answer:
    """The grader's decision, or why there is none."""
    try:
        return await decide(grader, text, claim, case=trial.case.id) or _UNREADABLE
    except CallFailed:
        return _FAILED


def _kept(facts: Sequence[str], decisions: Sequence[Decision | Answer]) -> Answer:
    """The share of the facts that were kept. There is none unless every fact was decided."""
    found = [
        Fact(fact, decision.holds, decision.sentence if decision.holds else "")
        for fact, decision in zip(facts, decisions, strict=True)
        if isinstance(decision, Decision)
    ]
    if len(found) < len(facts):
        return _FAILED if _FAILED in decisions else _UNREADABLE
    return share_found(found)
