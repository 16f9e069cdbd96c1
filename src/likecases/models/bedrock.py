"""Amazon Bedrock's Converse API."""

import asyncio
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from likecases.errors import InputError, RunError
from likecases.extras import require
from likecases.models.faults import Server, TryAgain, malformed, no_probabilities, unusable_if_empty
from likecases.models.hosted import Address, stop_list, with_settings
from likecases.models.paced import Call, PacedSpec
from likecases.models.protocol import Message, Reply, Request, Stop, ToolCall
from likecases.models.proxies import is_loopback
from likecases.models.tool_turns import UNPARSED, alternating, carried, offered
from likecases.models.transport import CONNECT_SECONDS

_INFERENCE = {
    "max_tokens": "maxTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop": "stopSequences",
}
_CONVERSE = (
    "guardrailConfig",
    "outputConfig",
    "performanceConfig",
    "requestMetadata",
    "serviceTier",
    "toolConfig",
)
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "guardrail_intervened": "filter",
    "content_filtered": "filter",
    "malformed_model_output": "unusable",
    "malformed_tool_use": "unusable",
}
_OWN_ADDRESS = r"https://bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d\.amazonaws\.com"
_SIGN_IN = "Check your AWS credentials, and that they may invoke this model in this region."


class BedrockSpec(PacedSpec):
    may_give_probabilities = False
    may_call_tools = True

    region: str | None = Field(None, pattern=r"^[a-z0-9-]+$")
    profile: str | None = None
    base_url: Address | None = None

    @property
    def address(self) -> str:
        """As far as the study says. AWS's own settings may name the region, or another address."""
        return self.base_url or f"https://bedrock-runtime.{self.region or 'REGION'}.amazonaws.com"

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"base_url": self.base_url}

    def risk(self) -> str | None:
        # Anyone can have an address under amazonaws.com, so only Bedrock's own is trusted.
        if self.base_url and not re.fullmatch(_OWN_ADDRESS, self.base_url):
            return f"It sends requests signed with your AWS credentials to {self.base_url}."
        return None

    def connect(self) -> Call:
        require("bedrock", "boto3")
        return BedrockCall(self)


class _ToolUse(BaseModel):
    id: str = Field("", validation_alias="toolUseId")
    name: str
    input: Any = None


class _Block(BaseModel):
    text: str = ""
    call: _ToolUse | None = Field(None, validation_alias="toolUse")


class _Response(BaseModel):
    content: list[_Block] = Field([], validation_alias=AliasPath("output", "message", "content"))
    stop: str = Field(validation_alias="stopReason")
    input_tokens: int = Field(0, validation_alias=AliasPath("usage", "inputTokens"))
    output_tokens: int = Field(0, validation_alias=AliasPath("usage", "outputTokens"))


class BedrockCall:
    def __init__(self, spec: BedrockSpec) -> None:
        import boto3
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError

        self._model = spec.model
        self._server = Server(spec.name, _SIGN_IN)
        config = Config(
            retries={"total_max_attempts": 1},
            max_pool_connections=spec.concurrency,
            connect_timeout=CONNECT_SECONDS,
            read_timeout=spec.timeout,
        )
        try:
            session = boto3.Session(profile_name=spec.profile, region_name=spec.region)
            client = partial(session.client, "bedrock-runtime", endpoint_url=spec.base_url)
            self._client = client(config=config)
            # The address may come from AWS's own settings, so it is known only now.
            if is_loopback(self._client.meta.endpoint_url):
                self._client = client(config=config.merge(Config(proxies={})))
        except BotoCoreError as error:
            raise InputError(
                f"{spec.name}: {str(error).rstrip('.')}. Check `region` and `profile`."
            ) from None
        self._threads = ThreadPoolExecutor(spec.concurrency)

    async def __call__(self, request: Request) -> Reply:
        if request.options:
            raise no_probabilities(self._server.name)
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._converse, request)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def _converse(self, request: Request) -> Reply:
        from botocore import exceptions, parsers

        server = self._server
        try:
            raw = self._client.converse(modelId=self._model, **_body(request))
            response = _Response.model_validate(raw)
        except exceptions.ClientError as error:
            http = error.response["ResponseMetadata"]
            return server.reply_to_error(http["HTTPStatusCode"], str(error), http["HTTPHeaders"])
        except exceptions.ParamValidationError as error:
            raise server.fault(400, str(error), {}) from None
        except exceptions.ReadTimeoutError:
            raise TryAgain("no reply within the `timeout`", "timeout") from None
        except exceptions.ConnectionError as error:
            raise TryAgain(server.quote(str(error)), "unreachable") from None
        except (exceptions.HTTPClientError, exceptions.IncompleteReadError) as error:
            raise TryAgain(server.quote(str(error))) from None
        except (ValidationError, parsers.ResponseParserError):
            raise malformed() from None
        except exceptions.BotoCoreError as error:
            raise RunError(
                f'{server.name} could not be asked ("{server.quote(str(error))}"). {_SIGN_IN}'
            ) from None
        uses = (block.call for block in response.content if block.call)
        calls = tuple(ToolCall.of(use.name, use.input, use.id) for use in uses)
        stop, blocks = _STOPS.get(response.stop, "complete"), _storable(raw) if calls else []
        if request.tools and response.stop == "malformed_tool_use":
            stop, calls, blocks = "complete", (*calls, UNPARSED), []
        reply = Reply(
            "".join(block.text for block in response.content),
            stop,
            served=self._model,
            input_tokens=response.input_tokens,
            output_tokens=response.output_tokens,
            tool_calls=calls,
            carried=carried(request, calls, blocks),
        )
        return unusable_if_empty(reply)


def _body(request: Request) -> dict[str, Any]:
    settings = with_settings({}, request)
    if "stop" in settings:
        settings["stop"] = stop_list(settings["stop"])
    tools = [
        {
            "toolSpec": {
                "name": each.name,
                "description": each.description,
                "inputSchema": {"json": each.parameters},
            }
        }
        for each in request.tools
    ]
    body = {
        "system": [{"text": message.content} for message in request.messages if message.role == "system"],
        "messages": alternating(request.messages, _content, _result),
        **offered(request, "toolConfig", {"tools": tools}),
        "inferenceConfig": {
            theirs: settings.pop(ours) for ours, theirs in _INFERENCE.items() if ours in settings
        },
        **{name: settings.pop(name) for name in _CONVERSE if name in settings},
        "additionalModelRequestFields": settings,
    }
    return {name: value for name, value in body.items() if value}


def _content(message: Message) -> list[dict[str, Any]]:
    """A turn that called tools goes back as it came, since its reasoning is signed."""
    if message.carried:
        return [_with_redacted(block, b64decode) for block in json.loads(message.carried)]
    uses = [
        {"toolUse": {"toolUseId": call.id, "name": call.name, "input": json.loads(call.arguments)}}
        for call in message.tool_calls
    ]
    return [*([{"text": message.content}] if message.content.strip() or not uses else []), *uses]


def _result(message: Message) -> dict[str, Any]:
    return {"toolResult": {"toolUseId": message.call_id, "content": [{"text": message.content}]}}


def _storable(response: dict[str, Any]) -> list[dict[str, Any]]:
    """A response's blocks as JSON can hold them, less any blank text, which the API would turn down."""
    blocks = (block for block in response["output"]["message"]["content"] if block.get("text", ".").strip())
    return [_with_redacted(block, lambda data: b64encode(data).decode()) for block in blocks]


def _with_redacted(block: dict[str, Any], convert: Callable[[Any], object]) -> dict[str, Any]:
    """Redacted reasoning is the one block that boto3 gives and takes as bytes."""
    redacted = block.get("reasoningContent", {}).get("redactedContent")
    return {"reasoningContent": {"redactedContent": convert(redacted)}} if redacted else block
