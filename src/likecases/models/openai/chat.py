"""A request as a chat completion's body, and a chat completion as a reply."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from likecases.errors import InputError
from likecases.models.faults import Server, TryAgain, malformed, no_probabilities, unusable_if_empty
from likecases.models.hosted import with_settings
from likecases.models.openai.logprobs import ALTERNATIVES, Logprob, require_alternatives, tokens_of
from likecases.models.protocol import Message, Reply, Request, Stop, ToolCall
from likecases.models.tool_turns import UNPARSED, carried, offered


@dataclass(frozen=True)
class Dialect:
    """How one kind of server wants to be asked."""

    limit_field: str = "max_tokens"
    seed: bool = True
    logprobs: bool = True
    fields: Mapping[str, Any] = field(default_factory=dict)
    checks_truncation: bool = False


class _Part(BaseModel):
    """Mistral and Databricks send a list of these as the content, with reasoning in parts of its own."""

    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = Field("{}", validation_alias=AliasChoices("arguments", "input"))


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function = Field(validation_alias=AliasChoices("function", "custom"))
    extra_content: Any = None
    """Where Gemini signs its reasoning."""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = Field(None, validation_alias=AliasChoices("reasoning_content", "reasoning"))
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    reasoning_content: Any = None
    reasoning_details: Any = None

    @property
    def parts(self) -> list[_Part]:
        return self.content if isinstance(self.content, list) else []

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "".join(part.text or "" for part in self.parts if part.type in ("text", "output_text"))

    def wanted_back(self) -> dict[str, Any]:
        """The reasoning without which DeepSeek, OpenRouter and Gemini turn down the results of its calls."""
        signed = {n: each.extra_content for n, each in enumerate(self.tool_calls or ()) if each.extra_content}
        found = self.model_dump(include={"reasoning_content", "reasoning_details"}, exclude_none=True)
        return found | ({"extra_content": signed} if signed else {})

    def calls(self) -> tuple[ToolCall, ...]:
        calls = self.tool_calls or ([_ToolCall(function=self.function_call)] if self.function_call else [])
        return tuple(
            ToolCall.of(each.function.name or "", each.function.arguments, each.id) for each in calls
        )


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    tokens: list[Logprob] | None = Field(None, validation_alias=AliasPath("logprobs", "content"))


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: _Usage | None = None


class _Failure(BaseModel):
    status: int = Field(ge=400, lt=600, validation_alias=AliasPath("error", "code"))


@dataclass(frozen=True)
class Chat:
    """The wire format for one model."""

    model: str
    server: Server
    dialect: Dialect
    path = "/chat/completions"

    def body(self, request: Request, alternatives: int = ALTERNATIVES[0]) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [*map(_turn, request.messages)],
            **offered(
                request, "tools", [{"type": "function", "function": vars(each)} for each in request.tools]
            ),
            **self.dialect.fields,
        }
        if self.dialect.seed:
            # The widest range that every server takes.
            body["seed"] = request.seed % 2**31
        if request.options:
            if not self.dialect.logprobs:
                raise no_probabilities(self.server.name)
            body |= {"logprobs": True, "top_logprobs": alternatives}
        body = with_settings(body, request)
        if "logprobs" not in body:
            body.pop("top_logprobs", None)
        if "max_tokens" in body:
            body[self.dialect.limit_field] = body.pop("max_tokens")
        return body

    def reply(self, request: Request, response: bytes | str) -> Reply:
        try:
            completion = _Completion.model_validate_json(response)
        except ValidationError:
            return self._error_in(response)
        if completion.system_fingerprint == "fp_ollama" and not self.dialect.checks_truncation:
            raise InputError(
                f"{self.server.name} is Ollama, which cuts a long prompt without saying so. "
                "Use the provider `ollama`, which checks for that."
            )
        choice, usage = completion.choices[0], completion.usage or _Usage()
        message = choice.message or _Message()
        text, stop = _text_and_stop(choice, message)
        calls = message.calls()
        if request.tools and stop == "unusable":
            stop, calls = "complete", (*calls, UNPARSED)
        logprobs = (choice.tokens or []) if request.options else []
        if message.reasoning or message.parts:
            logprobs = _after_reasoning(logprobs, text)
        input_tokens = usage.prompt_tokens or 0
        reply = Reply(
            text,
            stop,
            tokens_of(logprobs),
            served=completion.model or "",
            input_tokens=input_tokens,
            # Gemini bills for thinking, but counts it only in the total.
            output_tokens=max(usage.completion_tokens or 0, (usage.total_tokens or 0) - input_tokens),
            tool_calls=calls,
            carried=carried(request, calls, message.wanted_back()),
        )
        reply = unusable_if_empty(reply)
        if request.options:
            require_alternatives(reply, self.server.name)
        return reply

    def _error_in(self, response: bytes | str) -> Reply:
        """OpenRouter sends its 200 before the model begins, and so puts an error's status in the body."""
        try:
            status = _Failure.model_validate_json(response).status
        except ValidationError:
            raise malformed() from None
        return self.server.reply_to_error(
            status, response if isinstance(response, str) else response.decode(), {}
        )


def _turn(message: Message) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.role == "tool":
        return turn | {"tool_call_id": message.call_id}
    if not message.tool_calls:
        return turn
    turn |= json.loads(message.carried or "{}")
    signed = turn.pop("extra_content", {})
    turn["tool_calls"] = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        | ({"extra_content": signed[str(place)]} if str(place) in signed else {})
        for place, call in enumerate(message.tool_calls)
    ]
    return turn


def _text_and_stop(choice: _Choice, message: _Message) -> tuple[str, Stop]:
    text, reason = message.text, (choice.finish_reason or "").lower()
    if reason.startswith("content_filter"):
        return text, "filter"
    if refusal := message.refusal or "".join(part.refusal or "" for part in message.parts):
        return refusal, "refusal"
    if reason in ("length", "model_length"):
        return text, "length"
    if reason in ("abort", "error"):
        raise TryAgain("the server abandoned the reply")
    if "malformed" in reason:
        return text, "unusable"
    if choice.message is None or (message.content is None and not (reason or message.calls())):
        raise malformed()
    return text, "complete"


def _after_reasoning(tokens: list[Logprob], text: str) -> list[Logprob]:
    """vLLM and llama.cpp take reasoning out of the text, but leave it among the tokens."""
    start = "".join(token.token for token in tokens).rfind(text.strip())
    position = 0
    for index, token in enumerate(tokens):
        position += len(token.token)
        if position > start:
            return tokens[index:]
    return []
