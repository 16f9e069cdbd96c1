"""A request as a chat completion's body, and a chat completion as a reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from likecases.errors import InputError
from likecases.models.faults import TryAgain, malformed, no_probabilities
from likecases.models.hosted import with_settings
from likecases.models.protocol import Reply, Request, Stop, Token

MOST_LOGPROBS = 20
IMPOSSIBLE = -9999.0
"""OpenAI's log probability for a token that has none. llama.cpp writes null."""


@dataclass(frozen=True)
class Dialect:
    """How one kind of server wants to be asked."""

    limit_field: str = "max_tokens"
    seed: bool = True
    logprobs: bool = True
    fields: Mapping[str, Any] = field(default_factory=dict)
    checks_truncation: bool = False


class _Alternative(BaseModel):
    token: str
    logprob: float | None

    @property
    def finite(self) -> float:
        return self.logprob if self.logprob is not None and self.logprob > IMPOSSIBLE else IMPOSSIBLE


class _Token(_Alternative):
    top_logprobs: list[_Alternative] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: Any = Field(None, validation_alias=AliasChoices("reasoning_content", "reasoning"))


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    tokens: list[_Token] | None = Field(None, validation_alias=AliasPath("logprobs", "content"))


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: _Usage | None = None


@dataclass(frozen=True)
class Chat:
    """The wire format for one model."""

    model: str
    name: str
    dialect: Dialect

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": message.role, "content": message.content} for message in request.messages],
            **self.dialect.fields,
        }
        if self.dialect.seed:
            # The widest range that every server takes.
            body["seed"] = request.seed % 2**31
        if request.options:
            if not self.dialect.logprobs:
                raise no_probabilities(self.name)
            body |= {"logprobs": True, "top_logprobs": MOST_LOGPROBS}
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
            raise malformed() from None
        if completion.system_fingerprint == "fp_ollama" and not self.dialect.checks_truncation:
            raise InputError(
                f"{self.name} is Ollama, which cuts a long prompt without saying so. "
                "Use the provider `ollama`, which checks for that."
            )
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text, stop = _text_and_stop(choice)
        tokens = _tokens(choice, text) if request.options else ()
        if (
            request.options
            and text
            and stop in ("complete", "length")
            and not any(t.alternatives for t in tokens)
        ):
            raise no_probabilities(self.name)
        input_tokens = usage.prompt_tokens or 0
        # Gemini bills for thinking, but counts it only in the total.
        output_tokens = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - input_tokens)
        return Reply(text, stop, tokens, {}, completion.model or "", input_tokens, output_tokens)


def _text_and_stop(choice: _Choice) -> tuple[str, Stop]:
    message, reason = choice.message or _Message(), choice.finish_reason or ""
    text = message.content or ""
    if reason.startswith("content_filter"):
        return text, "filter"
    if message.refusal:
        return message.refusal, "refusal"
    if reason in ("length", "model_length"):
        return text, "length"
    if reason in ("abort", "error"):
        raise TryAgain("the server abandoned the reply")
    if choice.message is None or (message.content is None and not reason):
        raise malformed()
    return text, "complete"


def _tokens(choice: _Choice, text: str) -> tuple[Token, ...]:
    tokens = choice.tokens or []
    if choice.message and choice.message.reasoning:
        tokens = _after_reasoning(tokens, text)
    return tuple(
        Token(
            token.token,
            token.finite,
            tuple((other.token, other.finite) for other in token.top_logprobs or ()),
        )
        for token in tokens
    )


def _after_reasoning(tokens: list[_Token], text: str) -> list[_Token]:
    """vLLM and llama.cpp take reasoning out of the text, but leave it among the tokens."""
    start = "".join(token.token for token in tokens).rfind(text.strip())
    position = 0
    for index, token in enumerate(tokens):
        position += len(token.token)
        if position > start:
            return tokens[index:]
    return []
