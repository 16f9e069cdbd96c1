"""One model, open on every worker as workers come and go."""

import asyncio
import time
from contextlib import suppress

from likecases.errors import InputError, LikecasesError, RunError
from likecases.models.faults import TryAgain
from likecases.models.protocol import Reply, Request
from likecases.models.python import PythonSpec
from likecases.models.spec import ModelSpec
from likecases.models.workers.cluster import Cluster
from likecases.models.workers.link import Link

WATCH_EVERY = 0.5
LOSSES_PER_WORKER = 3
SHUNNED_SECONDS = 30.0
CLOSING_SECONDS = 10.0


class Pool:
    def __init__(self, spec: ModelSpec, cluster: Cluster) -> None:
        self.links: list[Link] = []
        """To the workers on which the model is open."""
        self._spec = spec
        self._cluster = cluster
        self._serving: dict[Link, asyncio.Task[None]] = {}
        self._settled = asyncio.Event()
        self._fault: LikecasesError | None = None
        self._most_workers = 0
        self._losses = 0
        self._watching = asyncio.create_task(self._watch())

    async def ready(self) -> None:
        """Wait until a worker can be asked."""
        while not (self.links or self._fault):
            self._settled.clear()
            await self._settled.wait()
        if self._fault:
            raise self._fault

    def idlest(self) -> Link:
        if not self.links:
            raise TryAgain("every worker was lost")
        now = time.monotonic()
        return min(self.links, key=lambda link: (link.shunned_until > now, link.load))

    async def __call__(self, request: Request, link: Link | None = None) -> Reply:
        """One attempt, which raises `TryAgain` if its worker is lost."""
        link = link or self.idlest()
        try:
            reply = await link.ask(request)
        except TryAgain as fault:
            if fault.cause == "unreachable":
                # A worker that cannot reach the server is always the idlest, and would draw every retry.
                link.shunned_until = time.monotonic() + SHUNNED_SECONDS
            raise
        self._losses = 0
        return reply

    async def close(self) -> None:
        self._watching.cancel()
        alive = [link for link, task in self._serving.items() if task.cancel()]
        await asyncio.gather(self._watching, *self._serving.values(), return_exceptions=True)
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await asyncio.gather(*(link.end() for link in alive), return_exceptions=True)

    async def _watch(self) -> None:
        try:
            while True:
                addresses = await self._cluster.addresses()
                self._most_workers = max(self._most_workers, len(addresses))
                for link, task in list(self._serving.items()):
                    # A computer that freezes closes no connection, and only its scheduler notices.
                    if task.done() or link.address not in addresses:
                        self._serving.pop(link).cancel()
                for address in addresses - {link.address for link in self._serving}:
                    link = Link(self._cluster, address)
                    self._serving[link] = asyncio.create_task(self._serve(link))
                await asyncio.sleep(WATCH_EVERY)
        except Exception as error:
            self._halt(error)

    async def _serve(self, link: Link) -> None:
        try:
            await link.begin(_pickled(self._spec), self._spec.identity())
            self.links.append(link)
            self._settled.set()
            try:
                await link.serve()
            finally:
                self.links.remove(link)
        except OSError:
            self._losses += 1
            if self._losses >= LOSSES_PER_WORKER * self._most_workers:
                cause = f"The workers keep dying as they run {self._spec.model}."
                self._halt(RunError(f"{cause} Give each more memory, or look in their logs."))
        except Exception as error:
            self._halt(error)

    def _halt(self, error: Exception) -> None:
        if not isinstance(error, LikecasesError):
            error = RunError(f"The cluster failed: {type(error).__name__}: {error}")
        self._fault = self._fault or error
        self._settled.set()


def _pickled(spec: ModelSpec) -> bytes:
    """A spec names the variable that holds a key, and each worker reads its own."""
    import cloudpickle

    if isinstance(spec, PythonSpec):
        spec = spec.model_copy(update={"path": spec.path.resolve()})
    try:
        return bytes(cloudpickle.dumps(spec))
    except Exception as error:
        raise InputError(
            f"{spec.provider}:{spec.model} cannot be sent to a worker ({error}). "
            "Put the function in a module, and name it as module:function."
        ) from error
