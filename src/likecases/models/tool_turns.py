"""What the providers that carry tools have in common."""

import json
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

from likecases.errors import InputError
from likecases.models.protocol import Message, Request, ToolCall

UNPARSED = ToolCall("", "")
"""Stands for a call that the provider itself found malformed, and did not hand on."""


def offered(request: Request, key: str, tools: object) -> dict[str, Any]:
    """The part of a body that declares the request's tools, in the provider's form, under its `key`."""
    if request.tools and request.settings.get(key) is not None:
        raise InputError(f"The setting `{key}` would replace the step's own `tools`. Remove one of them.")
    return {key: tools} if request.tools else {}


def carried(request: Request, calls: tuple[ToolCall, ...], parts: object) -> str:
    """A reply's `carried`. It is kept only where the reply will be sent back."""
    return json.dumps(parts) if request.tools and calls and parts else ""


def alternating(
    messages: Iterable[Message], turn: Callable[[Message], Any], result: Callable[[Message], Any]
) -> list[dict[str, Any]]:
    """The turns of an API in which the results of a round's calls are the blocks of one user's message."""
    turns: list[dict[str, Any]] = []
    for role, run in groupby((each for each in messages if each.role != "system"), lambda each: each.role):
        if role == "tool":
            turns.append({"role": "user", "content": [*map(result, run)]})
        else:
            turns += ({"role": role, "content": turn(each)} for each in run)
    return turns


def in_words(messages: Iterable[Message]) -> tuple[Message, ...]:
    """The messages with their calls and results as plain text, for a request that offers no tools."""
    plain: list[Message] = []
    for is_result, run in groupby(messages, lambda each: each.role == "tool"):
        if is_result:
            plain.append(Message("user", "\n".join(f"Result: {each.content}" for each in run)))
        else:
            plain += (Message(each.role, each.transcript) for each in run)
    return tuple(plain)
