"""The cluster that a run's models share. It starts only when a reply is missing."""

import asyncio
import getpass
import logging
import subprocess
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from likecases.errors import RunError
from likecases.extras import require
from likecases.models.workers.setting import SlurmJobs, Workers

PATIENCE = 300.0
"""Seconds to wait for a worker, where no job is queued."""
LOOK_EVERY = 15.0
"""Seconds between looks at SLURM's queue, which all its users share."""


class Cluster:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._stack = AsyncExitStack()
        self._starting: asyncio.Task[Any] | None = None
        self._client: Any = None
        self._empty_since: float | None = None
        self._looks = 0

    async def addresses(self) -> set[str]:
        """The workers that are there now. Raises `RunError` once it is no use waiting for any."""
        if self._starting is None:
            require("cluster", "distributed")
            from likecases.models.workers.starting import start

            self._starting = asyncio.create_task(start(self._workers, self._stack))
        self._client = await asyncio.shield(self._starting)
        try:
            addresses = set(await self._connected().nthreads())
        except OSError as error:
            raise RunError("The Dask scheduler has gone. Stored replies are kept.") from error
        if addresses:
            self._empty_since, self._looks = None, 0
        else:
            await self._bear_with_none()
        return addresses

    async def run(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function on one worker, once. Raises `OSError` if the worker is lost.

        A Dask task would not do: its scheduler queues and repeats tasks, which would get round a rate limit.
        """
        return (await self._connected().run(function, *arguments, workers=[address]))[address]

    async def close(self) -> None:
        if self._starting:
            # Jobs and processes that are half started could not be stopped.
            if isinstance(self._workers, str):
                self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        # A cluster that failed raises its fault again as it closes, which would hide our own message.
        with suppress(Exception):
            await self._stack.aclose()

    def _connected(self) -> Any:
        if self._client.status != "running" or self._client.scheduler is None:
            raise ConnectionError
        return self._client

    async def _bear_with_none(self) -> None:
        self._empty_since = self._empty_since or time.monotonic()
        waited = time.monotonic() - self._empty_since
        is_slurm = isinstance(self._workers, SlurmJobs)
        if not is_slurm and waited > PATIENCE:
            raise RunError(f"The Dask scheduler has had no worker for {PATIENCE:g} s. Start some.")
        if waited < (self._looks + 1) * LOOK_EVERY:
            return
        self._looks += 1
        if is_slurm and await asyncio.to_thread(_have_ended, self._job_ids()):
            raise RunError(
                "Every SLURM job has ended: its time ran out, or it failed, as its log will say. "
                "Resuming submits new ones."
            )
        if self._looks == 1:
            logging.getLogger("likecases").warning("Waiting for a worker to start.")

    def _job_ids(self) -> set[str]:
        return {job.job_id for job in self._client.cluster.workers.values()}


def _have_ended(jobs: set[str]) -> bool:
    """Whether SLURM says so. While it does not answer, the jobs may well be waiting."""
    command = ["squeue", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
    return jobs.isdisjoint(listed.stdout.split())
