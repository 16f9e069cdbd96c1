"""Any Python function as a model, so that a whole pipeline can be audited."""

import asyncio
import inspect
import pkgutil
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from likecases.errors import InputError, LikecasesError
from likecases.models.blame import described
from likecases.models.faults import Server, TryAgain, no_probabilities
from likecases.models.paced import Call, PacedSpec
from likecases.models.protocol import CallFailed, Rejected, Reply, Request, ToolCall

Function = Callable[[Request], str | Reply | Awaitable[str | Reply]]


class PythonSpec(PacedSpec):
    """`model` is `module:function`, or any name if the `function` itself is given."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    may_call_tools = True

    function: Function | None = Field(None, exclude=True)
    path: Path = Path()
    """A folder to import the module from, if it is not installed."""
    version: str = ""
    """Stored replies are reused until this changes: nothing else can tell that a pipeline has."""
    concurrency: PositiveInt = 1
    retries: NonNegativeInt = 2

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        module, _, function = self.model.partition(":")
        if self.function is None and not (module and function):
            raise ValueError("name the function as module:function, such as triage.pipeline:reply")
        return self

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"version": self.version}

    def risk(self) -> str | None:
        return None if self.function else f"It runs the Python code {self.model} on this computer, as you."

    def connect(self) -> Call:
        return PythonCall(self, self.function or self._import())

    def _import(self) -> Function:
        if (folder := str(self.path.resolve())) not in sys.path:
            sys.path.append(folder)
        try:
            function: Function = pkgutil.resolve_name(self.model)
        except Exception as error:
            raise InputError(
                f"{self.name} did not load: {type(error).__name__}: {error}. "
                f"Check its name, and that its module is installed or in {folder} (set by `path`)."
            ) from error
        if not callable(function):
            raise InputError(f"{self.name} is not a function.")
        return function


class PythonCall:
    def __init__(self, spec: PythonSpec, function: Function) -> None:
        self._server = Server(spec.name, "")
        self._served = f"{spec.model} {spec.version}".strip()
        self._function = function
        self._threads = ThreadPoolExecutor(spec.concurrency)
        try:
            inspect.signature(function).bind("request")
        except TypeError:
            raise InputError(f"{spec.name} must take one argument, the request.") from None

    async def __call__(self, request: Request) -> Reply:
        try:
            result = await asyncio.get_running_loop().run_in_executor(self._threads, self._function, request)
            if inspect.isawaitable(result):
                result = await result
        except (TryAgain, CallFailed, Rejected, LikecasesError):
            raise
        except Exception as error:
            raise TryAgain(described(error)) from error
        reply = Reply(result) if isinstance(result, str) else result
        if not isinstance(reply, Reply):
            raise InputError(
                f"{self._server.name} returned a {type(result).__name__}. Return text, or a Reply."
            )
        if not all(
            isinstance(call, ToolCall) and isinstance(call.arguments, str) for call in reply.tool_calls
        ):
            raise InputError(
                f"{self._server.name} must give `tool_calls` as ToolCalls, with their arguments as text."
            )
        if request.options and reply.stop == "complete" and not (reply.scores or reply.tokens):
            raise no_probabilities(self._server.name)
        return replace(reply, served=reply.served or self._served)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
