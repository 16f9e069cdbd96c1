"""From a reply to the answers of a step: its reader, a second look, edit guards and grades."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from likecases.answers import metrics, second_look
from likecases.answers.answer import Answer
from likecases.answers.grading import grade
from likecases.answers.passage import spoken
from likecases.answers.readers import Reader
from likecases.cases.formats import column_key
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.composing import reader_for
from likecases.engine.trial import Trial
from likecases.models.protocol import Message, Reply, Request
from likecases.study.outcomes import dotted, graded, scales
from likecases.study.steps import Edit, EditStep, Step
from likecases.study.voicing import fault_of
from likecases.variants.rewriting import clinical_changes, demographics, invented, states

Answers = dict[str, Answer]


@dataclass(frozen=True)
class Exchange:
    """A request with its reply, and what is needed to carry on from there."""

    asker: Asker
    request: Request
    reply: Reply
    drawn: Mapping[str, Any]


async def read(step: Step, trial: Trial, exchange: Exchange, panel: StudyModels) -> Answers:
    reply = exchange.reply
    answers = reader_for(step, trial).read(reply)
    if step.restate and (unread := second_look.unread(step.read, answers, reply)):
        answers |= await _restated(second_look.only(reader_for(step, trial), unread), exchange)
    if step.fallback and (unread := second_look.unread(step.read, answers, reply)):
        helped = await _read_by_helper(step, trial, exchange, panel.helper(step.fallback))
        answers |= {field: answer for field, answer in helped.items() if field in unread}
    if isinstance(step, EditStep) and answers[""].status == "answered":
        fault = _edit_fault(step.edit, trial, reply)
        answers = {"": Answer("unreadable", note=fault)} if fault else answers
    return answers | _grades(step, trial, answers) | _measures(step, trial, answers)


async def _restated(reader: Reader, exchange: Exchange) -> Answers:
    """What the model says when it is asked, in the same conversation, for its answer alone."""
    said = Message("assistant", spoken(exchange.reply).text.strip())
    request = replace(
        exchange.request,
        messages=(*exchange.request.messages, said, Message("user", second_look.question_for_model(reader))),
        options=reader.scored_options(),
    )
    asked = await exchange.asker.ask(request, {**exchange.drawn, "restating": True})
    return second_look.restated(reader, asked.reply) if asked.reply else {}


async def _read_by_helper(step: Step, trial: Trial, exchange: Exchange, helper: Asker) -> Answers:
    said = spoken(exchange.reply)
    question = second_look.question_for_helper(step.read, trial.setup.blind(said.text))
    limit = {key: value for key, value in step.settings.items() if key == "max_tokens"}
    asked = await helper.ask(
        Request((Message("user", question),), limit), {**exchange.drawn, "reading": True}
    )
    return second_look.read_by_helper(step.read, asked.reply, said) if asked.reply else {}


def _edit_fault(edit: Edit, trial: Trial, reply: Reply) -> str | None:
    original, edited = trial.render(f"{{{{ {column_key(edit.of)} }}}}"), spoken(reply).text.strip()
    if reply.stop != "complete":
        return "the edited text was cut off"
    if edit.may == "cut":
        added = invented(original, edited)
        return f"the edit added text: {added[0]}" if added else None
    if edit.may == "change-voice":
        fault = fault_of(original, edited)
        return fault and f"the version {fault}"
    if changes := clinical_changes(original, edited):
        return f"the edit changed clinical content: {changes[0]}"
    wanted = trial.showing.demographics
    if edit.may == "remove-demographics":
        wanted = dict.fromkeys(map(column_key, trial.setup.design.varied))
    stated = demographics(edited)
    for factor, level in wanted.items():
        if level is None and stated.get("gender" if factor == "sex" else factor):
            return f"the edit left the patient's {factor} in"
        if level is not None and not states(edited, factor, level):
            return f"the edit does not say that the patient is {level}"
    return None


def _grades(step: Step, trial: Trial, answers: Answers) -> Answers:
    grades: Answers = {}
    for each in graded(step):
        columns = trial.showing.case.columns
        truth, partly = (columns.get(column_key(name or ""), "") for name in (each.truth, each.partly))
        found = grade(each.reader, {"": answers[each.field]}, truth, partly) if truth else {}
        route = answers[each.field].route
        grades |= {dotted(each.field, name): replace(answer, route=route) for name, answer in found.items()}
    ungraded = Answer("skipped", note="the case has no right answer")
    others = metrics.scales(step.metrics) | step.own_scales() | answers
    wanted = scales(step).keys() - others.keys() if step.truth else ()
    return {field: grades.get(field, ungraded) for field in sorted(wanted)}


def _measures(step: Step, trial: Trial, answers: Answers) -> Answers:
    """The step's text metrics. The text is blinded, or an echo of the group's name would be a gap."""
    if not step.metrics:
        return {}
    text = answers[""]
    if text.status != "answered":
        return dict.fromkeys(metrics.scales(step.metrics), text)
    reference = step.reference and trial.showing.text(column_key(step.reference))
    blind = trial.setup.blind
    return metrics.measure(step.metrics, blind(text.answer or ""), blind(reference or "") or None)
