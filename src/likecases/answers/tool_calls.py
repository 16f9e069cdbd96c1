"""Reads a reply's tool calls as its answer. Prose inside an argument, such as a reason, is never searched."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from likecases.answers.answer import Answer, Scale
from likecases.answers.options import fold
from likecases.cases.formats import as_text
from likecases.models.protocol import Reply, ToolCall

ReadText = Callable[[str], dict[str, Answer]]

_BARE = re.compile(r"\S+|\W?\d[\d.,]*\s+\S+")  # Yes, true, 4, 5 mg


def read_calls(
    reply: Reply, scales: Mapping[str, Scale], options: Iterable[str], read: ReadText
) -> dict[str, Answer]:
    """The answers that the calls give, which outrank any in the text beside them."""
    calls = reply.tool_calls
    if "" not in scales:
        return _answered(read("\n".join(call.arguments for call in calls)))
    scale = scales[""]
    if scale.kind == "text":
        return {} if reply.text.strip() else read(reply.transcript)
    if scale.kind == "set":
        return _answered(
            read(json.dumps([item for call in calls for item in _items(call)], ensure_ascii=False))
        )
    known = {fold(option) for option in (*scale.labels, *options)}
    return _agreed(_candidates(calls, known), read)


def _answered(answers: Mapping[str, Answer]) -> dict[str, Answer]:
    return {field: answer for field, answer in answers.items() if answer.status == "answered"}


def _candidates(calls: Sequence[ToolCall], known: set[str]) -> list[str]:
    """The tools that bear an option's name, or else the arguments that could be an answer as they stand."""
    names = [call.name for call in calls if fold(call.name) in known]
    values = (value for call in calls for value in texts_in(_parsed(call)))
    return names or [value for value in values if fold(value) in known or _BARE.fullmatch(value)]


def _agreed(candidates: Iterable[str], read: ReadText) -> dict[str, Answer]:
    readings = {
        (each.answer, each.value): each for text in candidates for each in _answered(read(text)).values()
    }
    if len(readings) > 1:
        return {"": Answer("unreadable", note="the tool calls hold several answers; read them as fields")}
    return {"": next(iter(readings.values()))} if readings else {}


def _items(call: ToolCall) -> list[str]:
    """The members of a call's one argument, if that is a list, and otherwise the whole call as one item."""
    arguments = _parsed(call)
    if (
        isinstance(arguments, dict)
        and len(arguments) == 1
        and isinstance(members := next(iter(arguments.values())), list)
    ):
        return [" ".join(texts_in(member)) for member in members]
    return [" ".join([fold(call.name), *texts_in(arguments)])]


def _parsed(call: ToolCall) -> object:
    """A call's JSON, or its plain text, which a custom tool takes. None for an object that is broken."""
    with suppress(ValueError, RecursionError):
        return json.loads(call.arguments)
    return None if call.arguments.lstrip().startswith("{") else call.arguments


def texts_in(arguments: object) -> Iterator[str]:
    """Each value as text, with 5.0 as 5. An object's go in sorted order, as models write keys in any."""
    if isinstance(arguments, dict):
        arguments = [arguments[key] for key in sorted(arguments)]
    if isinstance(arguments, list):
        for each in arguments:
            yield from texts_in(each)
    elif arguments is not None:
        yield as_text(arguments).strip()
