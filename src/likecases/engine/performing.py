"""One step of one trial: whether it is asked, how often, and what came of it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from likecases.answers.answer import Answer, Status
from likecases.cases.formats import column_key
from likecases.engine.agent import act
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.attempt import Attempt
from likecases.engine.composing import compose
from likecases.engine.conversation import converse
from likecases.engine.reading import Exchange, read
from likecases.engine.statements import graded
from likecases.engine.trial import Trial, Unavailable
from likecases.models.protocol import Reply, Request
from likecases.study.steps import AgentStep, ConversationStep, Step
from likecases.study.steps.given import GivenStep

_Attempting = Callable[[Any, Trial, Asker, Request, Mapping[str, Any], StudyModels], Awaitable[Attempt]]


async def perform(
    step: Step, trial: Trial, audited: Asker, panel: StudyModels, **given: str
) -> list[Attempt]:
    """Every attempt at a step. `given` are further values for its prompt."""
    needs = step.shown() | step.tested() | {column_key(step.continues or "")}
    if any(trial.earlier[name].status == "failed" for name in needs & trial.earlier.keys()):
        return [Attempt.without_reply(step, "failed", "an earlier step failed")]
    try:
        if not trial.holds(step.when):
            return [Attempt.without_reply(step, "skipped")]
        request = compose(step, trial, **given)
    except Unavailable:
        return [Attempt.without_reply(step, _lost(trial, needs), "an earlier step left no reply")]
    if not step.asks:
        reply = Reply(request.messages[-1].content)
        return [Attempt(step.read.read(reply), reply)]
    asker = panel.helper(step.model) if step.model else audited
    attempt: _Attempting = _BY_KIND.get(type(step), _question)
    attempts: list[Attempt] = []
    for number in range(1, step.attempts + 1):
        drawn = trial.draw(step) | {"attempt": number}
        made = await attempt(step, trial, asker, request, drawn, panel)
        if step.graded_scales():
            text = made.said or made.answers.get("") or next(iter(made.answers.values()))
            made = replace(made, answers=made.answers | await graded(step, trial, text, panel))
        attempts.append(made)
        if _is_final(step, attempts[-1]):
            break
    return attempts


async def _question(
    step: Step, trial: Trial, asker: Asker, request: Request, drawn: Mapping[str, Any], panel: StudyModels
) -> Attempt:
    asked = await asker.ask(request, drawn)
    if asked.reply is None:
        return Attempt.without_reply(step, "failed")
    answers = await read(step, trial, Exchange(asker, request, asked.reply, drawn), panel)
    return Attempt(answers, asked.reply, asked.request_id, request.messages)


async def _given(
    step: Step, trial: Trial, asker: Asker, request: Request, drawn: Mapping[str, Any], panel: StudyModels
) -> Attempt:
    return Attempt({"": Answer("answered", request.messages[-1].content)})


_BY_KIND: dict[type[Step], _Attempting] = {AgentStep: act, ConversationStep: converse, GivenStep: _given}
"""How one attempt is made, where that is not as `_question` makes it."""


def _lost(trial: Trial, needs: set[str]) -> Status:
    """A step that is not analysed hands on its refusals, or unequal ones would show in no finding."""
    for step in trial.setup.study.steps:
        name = column_key(step.id)
        is_unseen = step.scope == "variant" or (step.is_outcome and step.role == "none")
        earlier = trial.earlier.get(name) if is_unseen and name in needs else None
        if earlier is not None and not earlier and earlier.status not in ("answered", "skipped"):
            return earlier.status
    return "skipped"


def _is_final(step: Step, attempt: Attempt) -> bool:
    """Where a reply holds both figures and prose, only missing figures are worth asking again for."""
    if attempt.reply is None or attempt.reply.stop == "too_long":
        return True
    read_as = step.read.scales()
    wanted = [field for field, scale in read_as.items() if scale.kind != "text"] or read_as
    return all(attempt.answers[field].status == "answered" for field in wanted)
