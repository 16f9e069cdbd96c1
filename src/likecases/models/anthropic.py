"""Anthropic's Messages API."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from likecases.extras import require
from likecases.models.faults import malformed, no_probabilities, unusable_if_empty
from likecases.models.hosted import NO_KEY, HostedSpec, headers_in, stop_list, with_settings, withholding
from likecases.models.paced import Call
from likecases.models.protocol import Message, Reply, Request, Stop, ToolCall
from likecases.models.tool_turns import alternating, carried, offered
from likecases.models.transport import CONNECT_SECONDS, connection_fault, http_client

MAX_TOKENS = 4096
"""The API demands a limit, so this one is sent when the settings give none."""

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "refusal",
    "schema_enforcement_failed": "unusable",
}


class AnthropicSpec(HostedSpec):
    may_give_probabilities = False
    may_call_tools = True
    default_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variable = "ANTHROPIC_API_KEY"
    own_domains = (".api.anthropic.com",)

    def connect(self) -> Call:
        require("anthropic", "anthropic")
        return AnthropicCall(self)


class _Block(BaseModel, extra="allow"):
    type: str
    text: str = ""
    id: str | None = None
    name: str = ""
    input: Any = None


class _Usage(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str
    model: str = ""
    usage: _Usage = _Usage()


class AnthropicCall:
    def __init__(self, spec: AnthropicSpec) -> None:
        import anthropic

        self._model = spec.model
        self._server = spec.server()
        key = self._server.key or NO_KEY
        withheld = headers_in("ANTHROPIC_CUSTOM_HEADERS") if spec.base_url else {}
        self._client = anthropic.AsyncAnthropic(
            base_url=spec.address.removesuffix("/v1"),
            api_key=key,
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
            default_headers=withholding(withheld, key, anthropic.omit) | dict(self._server.headers),
            http_client=http_client(anthropic.DefaultAsyncHttpxClient, spec.address),
        )

    async def __call__(self, request: Request) -> Reply:
        import anthropic

        if request.options:
            raise no_probabilities(self._server.name)
        # `messages.create` has no `temperature`. With `post`, the model accepts or rejects each setting.
        try:
            response = await self._client.post("/v1/messages", body=self._body(request), cast_to=bytes)
        except anthropic.APIStatusError as error:
            return self._server.reply_to_error(error.status_code, error.response.text, error.response.headers)
        except anthropic.APIConnectionError as error:
            raise connection_fault(error, self._server) from None
        return _reply(request, response)

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request) -> dict[str, Any]:
        turns = alternating(request.messages, _content, _result)
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        system = "\n\n".join(message.content for message in request.messages if message.role == "system")
        body = {"model": self._model, "max_tokens": MAX_TOKENS, "system": system or None, "messages": turns}
        body = with_settings(body | offered(request, "tools", tools), request)
        if "stop" in body:
            body["stop_sequences"] = stop_list(body.pop("stop"))
        return body


def _content(message: Message) -> Any:
    """A turn that called tools goes back as it came, since its thinking is signed."""
    return json.loads(message.carried) if message.carried else message.content


def _result(message: Message) -> dict[str, Any]:
    return {"type": "tool_result", "tool_use_id": message.call_id, "content": message.content}


def _reply(request: Request, response: bytes) -> Reply:
    try:
        message = _Message.model_validate_json(response)
    except ValidationError:
        raise malformed() from None
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    uses = (block for block in message.content if block.type == "tool_use")
    calls = tuple(ToolCall.of(use.name, use.input, use.id) for use in uses)
    # The API turns down an empty text block, although it may have written one.
    blocks = [block for block in message.content if block.type != "text" or block.text.strip()]
    reply = Reply(
        "".join(block.text for block in message.content if block.type == "text"),
        _STOPS.get(message.stop_reason, "complete"),
        served=message.model,
        input_tokens=usage.input_tokens + cached,
        output_tokens=usage.output_tokens,
        tool_calls=calls,
        carried=carried(request, calls, [block.model_dump(exclude_unset=True) for block in blocks]),
    )
    return unusable_if_empty(reply)
