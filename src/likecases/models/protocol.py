"""What the engine asks of a model, and what comes back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from likecases.errors import LikecasesError

Stop = Literal["complete", "length", "refusal", "filter", "too_long", "unusable"]
"""Why a reply ended. `length`: cut off at the token limit. `too_long`: the prompt did not fit the model.
`unusable`: it is empty, or its provider calls it malformed."""


@dataclass(frozen=True)
class Tool:
    """A tool as a model is told of it."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    """The JSON Schema of its arguments."""


@dataclass(frozen=True)
class ToolCall:
    """A model's request that a tool be run."""

    name: str
    arguments: str = "{}"
    """As the model wrote them, which is normally a JSON object."""
    id: str = ""
    """The provider's name for this call, to which the tool's result must refer."""

    @classmethod
    def of(cls, name: str, arguments: object, id: str | None = None) -> "ToolCall":
        """From arguments that are either text or already parsed."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
        return cls(name, text, id or "")

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that the assistant made in this message. A message of role `tool` follows for each."""
    call_id: str = ""
    """Of a tool's result: the call that it answers."""
    carried: str = ""
    """The `carried` of the reply that this message was."""

    @property
    def transcript(self) -> str:
        return _transcript(self.content, self.tool_calls)


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Only what the user set: `temperature`, `top_p`, `max_tokens`, or a provider's own."""
    seed: int = 0
    """This draw's own seed, sent only where the provider takes one."""
    options: tuple[str, ...] = ()
    """Asks for probabilities: the reader will weigh these options against each other."""
    answer_first: bool = False
    """The reply should open with one of the options, so a model may score them and write no more."""
    case: str = field(default="", compare=False)
    """The case's id, by which a cluster keeps its variants on one worker. No provider is sent it."""
    tools: tuple[Tool, ...] = ()
    """Those that the model may call."""


@dataclass(frozen=True)
class Token:
    text: str
    logprob: float
    alternatives: tuple[tuple[str, float], ...] = ()
    """The likeliest tokens at this position, with their log probabilities."""


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Stop = "complete"
    tokens: tuple[Token, ...] = ()
    """The reply token by token, where probabilities were asked for and the options were not scored whole."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Each option's probability of opening the reply, scored whole, with its spellings summed."""
    served: str = ""
    """The model as it was served: the server's name for it, or a revision and precision."""
    input_tokens: int = 0
    output_tokens: int = 0
    tool_calls: tuple[ToolCall, ...] = ()
    error: str = ""
    """What the server said, if it answered with an error and the model wrote nothing."""
    carried: str = ""
    """What its provider wants back with the results of its tool calls, such as signed reasoning, as JSON."""

    @property
    def transcript(self) -> str:
        """The text, and under it each tool call on a line of its own, as `name(arguments)`."""
        return _transcript(self.text, self.tool_calls)


def _transcript(text: str, calls: tuple[ToolCall, ...]) -> str:
    return "\n".join(filter(None, (text, *map(str, calls)))) if calls else text


class CallFailed(Exception):
    """One request got no reply after every retry. The run goes on, and asks again when it is resumed."""


Reason = Literal["unknown", "filter", "too_long", "limit"]
"""What a rejection says of itself. `limit`: the request is over one that the server's owner can raise."""


class Rejected(Exception):
    """A server turned a request down. Only other requests can show whether its prompt was the cause."""

    def __init__(self, said: str, halt: LikecasesError, reason: Reason = "unknown") -> None:
        super().__init__(said, halt, reason)
        self.said = said
        self.halt = halt
        """What ends the run, if other prompts are turned down too."""
        self.reason = reason


class Model(Protocol):
    """Anything that can reply. A fault that no request will get past raises `RunError` or `InputError`."""

    @property
    def concurrency(self) -> int:
        """How many requests it is worth having in hand at once."""

    async def ask(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...
