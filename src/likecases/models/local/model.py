"""The local model as the engine sees it: requests wait in a queue, and one thread works through them."""

import asyncio
from abc import ABC, abstractmethod
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Protocol
from weakref import WeakSet

from likecases.errors import LikecasesError, RunError
from likecases.models.local.downloads import Report
from likecases.models.local.settings import read_settings
from likecases.models.local.spec import LocalSpec
from likecases.models.protocol import Reply, Request

# One model fills every core, and transformers cannot load two at once, so a study's models take turns.
_TURN = Lock()


class Worker(Protocol):
    """What a model's thread drives."""

    def add(self, request: Request, reply: Future[Reply]) -> None: ...

    def advance(self) -> None:
        """Do a short piece of work, and reply to the requests that it finishes."""


class QueuedModel(ABC):
    def __init__(self, name: str, concurrency: int) -> None:
        self._name = name
        self.concurrency = concurrency
        self._queue: SimpleQueue[tuple[Request, Future[Reply]] | None] = SimpleQueue()
        self._replies: WeakSet[Future[Reply]] = WeakSet()
        self._closing = Event()
        self._loaded = Event()
        # A daemon, because a download cannot be interrupted and must not hold up Ctrl-C.
        self._thread = Thread(target=self._work, name=f"likecases {name}", daemon=True)

    @abstractmethod
    def _load(self, closing: Event) -> Worker:
        """Called once, on the model's thread."""

    async def ask(self, request: Request) -> Reply:
        if self._closing.is_set():
            raise RunError(f"{self._name} was asked after it was closed.")
        if self._thread.ident is None:
            self._thread.start()
        reply: Future[Reply] = Future()
        self._replies.add(reply)
        self._queue.put((request, reply))
        return await asyncio.wrap_future(reply)

    async def close(self) -> None:
        self._closing.set()
        self._queue.put(None)
        for reply in list(self._replies):
            reply.cancel()
        if self._loaded.is_set():
            await asyncio.to_thread(self._thread.join)

    def _work(self) -> None:
        taken: list[Future[Reply]] = []
        try:
            with _TURN:
                runner = self._load(self._closing)
            self._loaded.set()
            self._serve(runner, taken)
        except LikecasesError as error:
            self._refuse(taken, error)
        except Exception as error:
            fault = RunError(f"{self._name} stopped: {type(error).__name__}: {error}")
            fault.__cause__ = error
            self._refuse(taken, fault)

    def _serve(self, runner: Worker, taken: list[Future[Reply]]) -> None:
        while not self._closing.is_set():
            taken[:] = [reply for reply in taken if not reply.done()]
            while not (taken and self._queue.empty()):
                if (asked := self._queue.get()) is None:
                    return
                taken.append(asked[1])
                runner.add(*asked)
            # Another model may hold the turn for a whole download, and closing must not wait for that.
            if _TURN.acquire(timeout=0.1):
                try:
                    runner.advance()
                finally:
                    _TURN.release()

    def _refuse(self, taken: list[Future[Reply]], fault: LikecasesError) -> None:
        """Give the fault to every request in hand, and to all that follow."""
        for reply in taken:
            _fail(reply, fault)
        while not self._closing.is_set() and (asked := self._queue.get()) is not None:
            _fail(asked[1], fault)


class LocalModel(QueuedModel):
    def __init__(self, spec: LocalSpec, downloading: Report | None = None) -> None:
        super().__init__(spec.model, spec.concurrency)
        self._spec = spec
        self._downloading = downloading

    async def ask(self, request: Request) -> Reply:
        read_settings(request.settings)
        return await super().ask(request)

    def _load(self, closing: Event) -> Worker:
        from likecases.models.local.loading import load_runner

        return load_runner(self._spec, closing, self._downloading)


def _fail(reply: Future[Reply], fault: LikecasesError) -> None:
    if not reply.done() and reply.set_running_or_notify_cancel():
        reply.set_exception(fault)
