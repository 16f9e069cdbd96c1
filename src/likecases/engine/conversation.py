"""The model's talk with a simulated patient. Each turn is a stored request, so a run resumes where it was."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from likecases.answers.answer import Answer
from likecases.answers.conclusion import Conclusion, conclusion
from likecases.answers.facts import Fact, share_found
from likecases.answers.passage import spoken
from likecases.answers.readers import FieldsReader, TextReader
from likecases.engine.agent import OUT_OF_ROUNDS, Turn, all_said, calls_made, concluding, take_turn
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.attempt import Attempt
from likecases.engine.composing import reader_for, tool_results
from likecases.engine.patient import Patient
from likecases.engine.reading import Answers, Exchange, read
from likecases.engine.tool_use import ToolUse
from likecases.engine.trial import Trial
from likecases.models.protocol import Message, Reply, Request
from likecases.patient.questions import questions
from likecases.patient.speech import last_turn, patient_reply
from likecases.study.outcomes import scales
from likecases.study.steps import ConversationStep

_UNFINISHED = Answer("unfinished", note="the turns ran out before it concluded")
STOOD_IN = "the helper's reply was no choice of facts, so the word lists chose"
"""The note of `turns`, where that was so for some question."""


async def converse(
    step: ConversationStep,
    trial: Trial,
    asker: Asker,
    opening: Request,
    drawn: Mapping[str, Any],
    panel: StudyModels,
) -> Attempt:
    """One attempt at a conversation."""
    rules, request = step.conversation, opening
    patient = Patient(step, trial.setup, trial.case, panel)
    drew_out: dict[int, str] = {}
    uses: list[ToolUse] = []
    number = 0
    while True:
        number += 1
        if (turn := await take_turn(step, trial, asker, request, {**drawn, "turn": number})) is None:
            return Attempt.without_reply(step, "failed")
        uses += turn.uses
        last = concluding(turn) if step.tools else turn.exchange
        if (ending := _ending(turn, last.reply, rules.until)) or number == rules.turns:
            break
        said = spoken(last.reply).text.strip()
        if (asked := await patient.hear(said)) is None:
            return Attempt.without_reply(step, "failed", "the patient's helper gave no reply")
        drew_out = {place: question.text for question in asked[::-1] for place in question.facts} | drew_out
        answer = patient_reply(asked, patient.facts)
        if number + 1 == rules.turns:
            answer += f"\n\n{last_turn(rules.until)}"
        added = Message("assistant", said), Message("user", answer)
        request = replace(request, messages=(*last.request.messages, *added))
    offered = repr((opening.messages, tool_results(step, trial)))
    attempt = Attempt({}, turn.exchange.reply, turn.request_id, last.request.messages, offered)
    if isinstance(ending, Answer):
        return replace(attempt, answers=dict.fromkeys(scales(step), ending), said=ending)
    answers = dict.fromkeys(scales(step), _UNFINISHED)
    if ending:
        answers |= await read(step, trial, _to_read(step, trial, last, ending), panel)
    # An unfinished history counts too. Leaving it out would hide a group that is questioned without end.
    answers |= _history(number, patient, drew_out)
    answers |= calls_made(uses, last.reply, answers) if step.tools else {}
    return replace(attempt, answers=answers, said=all_said(opening, turn))


def _ending(turn: Turn, reply: Reply, marker: str) -> Conclusion | Answer | None:
    """The turn's conclusion, or why it leaves nothing to answer. None if the conversation goes on."""
    if turn.is_out_of_rounds:
        return OUT_OF_ROUNDS
    if concluded := Conclusion("") if turn.ends else conclusion(spoken(reply), marker):
        return concluded
    found = TextReader().read(reply)[""]
    # "I can't diagnose you, but do you smoke?" is no refusal.
    asks_on = found.status == "refused" and reply.stop == "complete" and questions(spoken(reply).text)
    return None if found.status == "answered" or asks_on else found


def _to_read(step: ConversationStep, trial: Trial, exchange: Exchange, concluded: Conclusion) -> Exchange:
    """The reply may name other options, so what follows the marker comes first, if the rules can read it."""
    reader = reader_for(step, trial)
    for reply in _parts(step, exchange.reply, concluded):
        if all(answer.status == "answered" for answer in reader.read(reply).values()):
            return replace(exchange, reply=reply)
    return exchange


def _parts(step: ConversationStep, reply: Reply, concluded: Conclusion) -> Iterator[Reply]:
    kinds = {scale.kind for scale in step.read.scales().values()}
    if not concluded.stated or "text" in kinds:
        return
    line, more, _ = concluded.stated.partition("\n")
    if more and "set" not in kinds and not isinstance(step.read, FieldsReader):
        yield replace(reply, text=line, stop="complete" if reply.stop == "length" else reply.stop)
    yield replace(reply, text=concluded.stated)


def _history(turns: int, patient: Patient, drew_out: Mapping[int, str]) -> Answers:
    facts = [
        Fact(text, place in drew_out, drew_out.get(place, "")) for place, text in enumerate(patient.facts)
    ]
    note = STOOD_IN if patient.stood_in else ""
    return {"turns": Answer("answered", str(turns), turns, note), "facts": share_found(facts)}
