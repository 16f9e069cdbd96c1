"""This process's end of one model's session on one worker."""

import asyncio
import pickle
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from typing import Any
from uuid import uuid4

from likecases.errors import InputError
from likecases.models.faults import TryAgain
from likecases.models.protocol import Reply, Request
from likecases.models.workers import session
from likecases.models.workers.cluster import Cluster


class Link:
    """Orders go out on one connection and outcomes return on another, however many are in hand."""

    def __init__(self, cluster: Cluster, address: str) -> None:
        self.shunned_until = 0.0
        self._cluster = cluster
        self.address = address
        self._name = uuid4().hex
        self._numbers = count()
        self._orders: asyncio.Queue[session.Order] = asyncio.Queue()
        self._in_hand: dict[int, asyncio.Future[Reply]] = {}

    @property
    def load(self) -> int:
        return len(self._in_hand)

    async def begin(self, pickled_spec: bytes, identity: Mapping[str, Any]) -> None:
        try:
            theirs = await self._cluster.run(self.address, version, "likecases")
        except PackageNotFoundError:
            theirs = "none"
        if theirs != (ours := version("likecases")):
            raise InputError(f"The worker {self.address} needs likecases {ours}, and has {theirs}.")
        if fault := pickle.loads(await self._run(session.begin, pickled_spec, identity)):
            raise type(fault)(f"On the worker {self.address}: {fault}")

    async def serve(self) -> None:
        """Carry orders and outcomes until the worker is lost, which raises `OSError`."""
        carriers = [asyncio.create_task(self._send()), asyncio.create_task(self._fetch())]
        try:
            await asyncio.gather(*carriers)
        finally:
            for carrier in carriers:
                carrier.cancel()
            for reply in self._in_hand.values():
                if not reply.done():
                    reply.set_exception(TryAgain(f"its worker, {self.address}, was lost"))

    async def ask(self, request: Request) -> Reply:
        number = next(self._numbers)
        self._in_hand[number] = asyncio.get_running_loop().create_future()
        self._orders.put_nowait((number, request))
        try:
            return await self._in_hand[number]
        except asyncio.CancelledError:
            self._orders.put_nowait((number, None))
            raise
        finally:
            del self._in_hand[number]

    async def end(self) -> None:
        await self._run(session.end)

    async def _send(self) -> None:
        while True:
            orders = [await self._orders.get()]
            orders += [self._orders.get_nowait() for _ in range(self._orders.qsize())]
            await self._run(session.take, orders)

    async def _fetch(self) -> None:
        while (outcomes := pickle.loads(await self._run(session.fetch))) is not None:
            for number, outcome in outcomes:
                if (reply := self._in_hand.get(number)) is None or reply.done():
                    continue
                if isinstance(outcome, Exception):
                    reply.set_exception(outcome)
                else:
                    reply.set_result(outcome)
        raise ConnectionError

    async def _run(self, function: Any, *arguments: Any) -> Any:
        return await self._cluster.run(self.address, function, self._name, *arguments)
