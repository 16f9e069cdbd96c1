"""Replies and messages as they are stored."""

import json
from typing import Any

from likecases.models.protocol import Message, Reply, Token, ToolCall


def encode(reply: Reply) -> str:
    fields = vars(reply) | {
        "tokens": [(token.text, token.logprob, token.alternatives) for token in reply.tokens],
        "scores": dict(reply.scores),
        "tool_calls": [vars(call) for call in reply.tool_calls],
    }
    # Few replies have these.
    for name in ("tool_calls", "error", "carried"):
        if not fields[name]:
            del fields[name]
    return json.dumps(fields)


def decode(text: str) -> Reply:
    fields = json.loads(text)
    fields["tokens"] = tuple(
        Token(token, logprob, tuple((other, chance) for other, chance in alternatives))
        for token, logprob, alternatives in fields["tokens"]
    )
    fields["tool_calls"] = tuple(ToolCall(**call) for call in fields.get("tool_calls", ()))
    return Reply(**fields)


def encode_message(message: Message) -> list[Any]:
    """A message without tools is only its role and text, so that the first release's keys still hold."""
    of_tools = [[vars(call) for call in message.tool_calls], message.call_id, message.carried]
    return [message.role, message.content, *(of_tools if any(of_tools) else ())]


def decode_message(parts: list[Any]) -> Message:
    calls = tuple(ToolCall(**call) for call in parts[2]) if parts[2:] else ()
    return Message(parts[0], parts[1], calls, *parts[3:])
