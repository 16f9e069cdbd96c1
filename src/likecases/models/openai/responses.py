"""A request as a body for OpenAI's Responses API, and its response as a reply."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from likecases.errors import InputError
from likecases.models.faults import Server, TryAgain, malformed, unusable_if_empty
from likecases.models.hosted import with_settings
from likecases.models.openai.logprobs import ALTERNATIVES, Logprob, require_alternatives, tokens_of
from likecases.models.protocol import Message, Reply, Request, Stop, ToolCall
from likecases.models.tool_turns import carried, offered

_LOGPROBS = "message.output_text.logprobs"
_NOT_SETTINGS = ("input", "background", "conversation", "previous_response_id")
_STATUSES = {"server_error": 500, "vector_store_timeout": 500, "rate_limit_exceeded": 429}
"""The HTTP status that a failed response's code stands for. Any other code is a 400."""


class _Part(BaseModel):
    type: str
    text: str = ""
    refusal: str = ""
    logprobs: list[Logprob] | None = None


class _Item(BaseModel):
    type: str
    phase: str | None = None
    content: list[_Part] | None = None
    name: str | None = None
    arguments: Any = Field(None, validation_alias=AliasChoices("arguments", "input"))
    call_id: str | None = None


class _Error(BaseModel):
    code: str | None = None
    message: str = ""


class _Response(BaseModel):
    output: list[_Item]
    status: str | None = None
    error: _Error | None = None
    reason: str | None = Field(None, validation_alias=AliasPath("incomplete_details", "reason"))
    model: str | None = None
    input_tokens: int = Field(0, validation_alias=AliasPath("usage", "input_tokens"))
    output_tokens: int = Field(0, validation_alias=AliasPath("usage", "output_tokens"))


@dataclass(frozen=True)
class Responses:
    """The wire format for one model."""

    model: str
    server: Server
    path = "/responses"

    def body(self, request: Request, alternatives: int = ALTERNATIVES[0]) -> dict[str, Any]:
        for name in _NOT_SETTINGS:
            if request.settings.get(name):
                raise InputError(f"`{name}` cannot be a setting: each trial is one request, with no past.")
        body: dict[str, Any] = {
            "model": self.model,
            "input": [item for message in request.messages for item in _items(message)],
            # Unless told not to, the API makes every argument a required one.
            **offered(
                request,
                "tools",
                [{"type": "function", **vars(each), "strict": False} for each in request.tools],
            ),
            "store": False,
            "top_logprobs": alternatives,
        }
        body = with_settings(body, request)
        if request.options:
            body["include"] = [*body.get("include", ()), _LOGPROBS]
        else:
            body.pop("top_logprobs", None)
        # So that one study's settings serve both APIs.
        if "max_tokens" in body:
            body["max_output_tokens"] = body.pop("max_tokens")
        if "reasoning_effort" in body:
            body["reasoning"] = {"effort": body.pop("reasoning_effort"), **body.get("reasoning", {})}
        if request.tools and "reasoning" in body:
            body["include"] = [*body.get("include", ()), "reasoning.encrypted_content"]
        return body

    def reply(self, request: Request, response: bytes | str) -> Reply:
        try:
            read = _Response.model_validate_json(response)
        except ValidationError:
            raise malformed() from None
        if read.error:
            status = _STATUSES.get(read.error.code or "server_error", 400)
            return self.server.reply_to_error(status, read.error.model_dump_json(), {})
        if read.status not in ("completed", "incomplete", None):
            raise TryAgain("the server abandoned the reply")
        # Commentary is what a model says on the way to its answer.
        messages = [item for item in read.output if item.type == "message" and item.phase != "commentary"]
        parts = [part for message in messages for part in message.content or ()]
        refusal = "".join(part.refusal for part in parts)
        uses = (item for item in read.output if item.type in ("function_call", "custom_tool_call"))
        calls = tuple(ToolCall.of(use.name or "", use.arguments, use.call_id) for use in uses)
        reply = Reply(
            refusal or "".join(part.text for part in parts),
            _stop(read, is_refusal=bool(refusal)),
            tokens_of(each for part in parts for each in part.logprobs or () if request.options),
            served=read.model or "",
            input_tokens=read.input_tokens,
            output_tokens=read.output_tokens,
            tool_calls=calls,
            carried=carried(request, calls, calls and _wanted_back(response)),
        )
        reply = unusable_if_empty(reply)
        if request.options:
            require_alternatives(reply, self.server.name)
        return reply


def _items(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
    if message.carried:
        return list(json.loads(message.carried))
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    return [
        *([{"role": message.role, "content": message.content}] if message.content or not calls else []),
        *calls,
    ]


def _wanted_back(response: bytes | str) -> list[dict[str, Any]]:
    """The output as it came, where it holds reasoning. Nothing is stored, so a bare id would not be found."""
    output: list[dict[str, Any]] = json.loads(response)["output"]
    held = [
        item.get("encrypted_content") or item.get("content") for item in output if item["type"] == "reasoning"
    ]
    return output if held and all(held) else []


def _stop(response: _Response, *, is_refusal: bool) -> Stop:
    if response.reason == "content_filter":
        return "filter"
    if is_refusal:
        return "refusal"
    return "length" if response.status == "incomplete" else "complete"
