"""Ollama, which cuts a long prompt and ignores a setting that it does not know, both in silence."""

import json
import re
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from likecases.errors import InputError, suggest
from likecases.models.faults import TryAgain, malformed
from likecases.models.openai.call import OpenAICall
from likecases.models.protocol import Reply, Request

Shape = TypeVar("Shape", bound=BaseModel)

OLDEST = (0, 13, 0)
"""Older servers may take `truncate: false` for one more unknown setting."""
_SETTINGS = (
    "max_tokens",
    "temperature",
    "top_p",
    "top_logprobs",
    "stop",
    "frequency_penalty",
    "presence_penalty",
    "response_format",
    "reasoning_effort",
    "reasoning",
    "tools",
)


class _Version(BaseModel):
    version: str


class _Loaded(BaseModel):
    name: str
    context_length: int = 0


class _Running(BaseModel):
    models: list[_Loaded]


class _Done(BaseModel):
    done: bool


class OllamaCall:
    """Asks the compatible endpoint, and checks through Ollama's own that the whole prompt was read."""

    def __init__(self, call: OpenAICall, root: str) -> None:
        self._call = call
        self._server = call.endpoint.server
        self._root = root
        self._is_recent = False

    async def __call__(self, request: Request) -> Reply:
        self._check_settings(request)
        await self._check_version()
        if stopped := await self._try_uncut(request):
            return stopped
        reply = await self._call(request)
        # A reply that outgrows the window pushes the start of the prompt out of it.
        if 0 < await self._window() < reply.input_tokens + reply.output_tokens - 1:
            return replace(reply, stop="too_long")
        return reply

    async def close(self) -> None:
        await self._call.close()

    def _check_settings(self, request: Request) -> None:
        for name, value in request.settings.items():
            if name not in _SETTINGS and value is not None:
                raise InputError(
                    f"{self._server.name} would ignore the setting `{name}`. {suggest(name, _SETTINGS)} "
                    "Others, such as `num_ctx`, belong in the model's Modelfile."
                )

    async def _check_version(self) -> None:
        if self._is_recent:
            return
        version = _read(_Version, await self._call.endpoint.send(url=f"{self._root}/api/version")).version
        if tuple(map(int, re.findall(r"\d+", version)[:3])) < OLDEST:
            raise InputError(
                f"{self._server.name} is Ollama {self._server.quote(version)}, which cannot say "
                f"whether it cut a prompt. Upgrade it to {'.'.join(map(str, OLDEST))} or later."
            )
        self._is_recent = True

    async def _try_uncut(self, request: Request) -> Reply | None:
        """Have the prompt read with cutting forbidden. Ollama caches that work for the real request."""
        compatible = self._call.wire.body(request)
        for call in (call for turn in compatible["messages"] for call in turn.get("tool_calls", ())):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        body: dict[str, object] = {
            **{key: compatible[key] for key in ("model", "messages", "tools") if key in compatible},
            "truncate": False,
            "stream": False,
            "options": {"num_predict": 1},
        }
        response = await self._call.endpoint.send(body, f"{self._root}/api/chat")
        if isinstance(response, Reply):
            return response
        if not _read(_Done, response).done:
            raise TryAgain("the server abandoned the reply")
        return None

    async def _window(self) -> int:
        """The model's context length as it is loaded now, or 0 for one that runs elsewhere."""
        model = self._call.wire.model.casefold()
        running = _read(_Running, await self._call.endpoint.send(url=f"{self._root}/api/ps"))
        lengths = {loaded.name.casefold(): loaded.context_length for loaded in running.models}
        return lengths.get(model) or lengths.get(f"{model}:latest", 0)


def _read(shape: type[Shape], response: bytes | Reply) -> Shape:
    try:
        return shape.model_validate_json(response if isinstance(response, bytes) else b"")
    except ValidationError:
        raise malformed() from None
