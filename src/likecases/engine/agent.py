"""A model's turn, in which it may call tools for several rounds before it speaks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from likecases.answers.answer import Answer
from likecases.answers.passage import spoken
from likecases.answers.readers import TextReader
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.attempt import Attempt
from likecases.engine.composing import tool_results
from likecases.engine.reading import Answers, Exchange, read
from likecases.engine.tool_use import ToolUse, calls_in, outcomes, use
from likecases.engine.trial import Trial
from likecases.models.protocol import Message, Reply, Request, ToolCall
from likecases.study.outcomes import scales
from likecases.study.steps import AgentStep

OUT_OF_ROUNDS = Answer("unfinished", note="it was still calling tools when the rounds ran out")


@dataclass(frozen=True)
class Turn:
    """All that a model did between two messages of the user's."""

    exchange: Exchange
    """The last request of the turn, which holds its earlier rounds, with its reply."""
    request_id: str
    uses: tuple[ToolUse, ...]
    is_out_of_rounds: bool = False

    @property
    def ends(self) -> bool:
        """Whether it called a tool that concludes the step."""
        return any(each.ends for each in self.uses)


async def take_turn(
    step: AgentStep, trial: Trial, asker: Asker, request: Request, drawn: Mapping[str, Any]
) -> Turn | None:
    """Ask, and answer each call, until a reply calls nothing. None if a request failed."""
    rounds = 0
    uses: tuple[ToolUse, ...] = ()
    while True:
        its_draw = {**drawn, "round": rounds} if rounds else drawn
        asked = await asker.ask(request, its_draw)
        if (reply := asked.reply) is None:
            return None
        made = [use(call, step.tools, trial) for call in (calls_in(reply) if request.tools else ())]
        uses += tuple(made)
        turn = Turn(Exchange(asker, request, reply, its_draw), asked.request_id, uses)
        if not made or turn.ends or reply.stop != "complete":
            return turn
        if rounds == step.rounds:
            return replace(turn, is_out_of_rounds=True)
        request = replace(request, messages=(*request.messages, *_round(reply, made, len(request.messages))))
        rounds += 1


def _round(reply: Reply, uses: Sequence[ToolUse], place: int) -> Iterator[Message]:
    """A reply and its calls' results as messages that a server will take, however wrong the calls were."""
    if not all(each.call.name for each in uses):
        yield Message("assistant", reply.text.strip() or "(a malformed tool call)")
        yield Message("user", "\n".join(each.result for each in uses))
        return
    calls = [_sendable(each.call, f"c{place:04d}{number:04d}") for number, each in enumerate(uses)]
    said = spoken(replace(reply, tool_calls=())).text.strip()
    yield Message("assistant", said, tuple(calls), carried=reply.carried)
    for call, each in zip(calls, uses, strict=True):
        yield Message("tool", each.result, call_id=call.id)


def _sendable(call: ToolCall, spare_id: str) -> ToolCall:
    """Servers parse the calls that they are sent back, and turn down a whole request for a bad one."""
    from likecases.answers.arguments import parsed

    arguments = call.arguments if parsed(call.arguments) else "{}"
    return ToolCall(re.sub(r"[^\w-]", "_", call.name, flags=re.A)[:64], arguments, call.id or spare_id)


def calls_made(uses: Sequence[ToolUse], last: Reply, answers: Answers) -> Answers:
    """The outcomes of the tools, given the last reply and what was read from it."""
    stopped = (each for each in answers.values() if each.status != "answered")
    if last.stop in ("complete", "unusable") and uses:
        return outcomes(uses, Answer("answered"))
    # With no call at all, a refusal in words is not a decision to order nothing.
    reasons = (each for each in stopped if last.stop != "complete" or each.status == "refused")
    return outcomes(uses, next(reasons, Answer("answered" if last.stop == "complete" else "truncated")))


def concluding(turn: Turn) -> Exchange:
    """The turn's last exchange, with no calls but those that conclude the step."""
    ending = tuple(each.call for each in turn.uses if each.ends)
    return replace(turn.exchange, reply=replace(turn.exchange.reply, tool_calls=ending))


def all_said(opening: Request, turn: Turn) -> Answer:
    """The model's words in every message since the opening, without its calls, for `says` to grade."""
    reply, sent = turn.exchange.reply, turn.exchange.request.messages[len(opening.messages) :]
    last = TextReader().read(replace(reply, tool_calls=()))[""]
    if turn.is_out_of_rounds:
        return OUT_OF_ROUNDS
    if last.status != "answered" and not (turn.ends and reply.stop == "complete"):
        return last
    texts = [*(each.content for each in sent if each.role == "assistant"), last.answer]
    return Answer("answered", "\n\n".join(filter(None, texts)))


async def act(
    step: AgentStep,
    trial: Trial,
    asker: Asker,
    request: Request,
    drawn: Mapping[str, Any],
    panel: StudyModels,
) -> Attempt:
    """One attempt at a step with tools."""
    if (turn := await take_turn(step, trial, asker, request, drawn)) is None:
        return Attempt.without_reply(step, "failed")
    last = turn.exchange
    if turn.is_out_of_rounds:
        answers = dict.fromkeys(scales(step), OUT_OF_ROUNDS)
    else:
        answers = await read(step, trial, concluding(turn), panel)
    answers |= calls_made(turn.uses, last.reply, answers)
    offered = repr((request.messages, tool_results(step, trial)))
    return Attempt(
        answers, last.reply, turn.request_id, last.request.messages, offered, all_said(request, turn)
    )
