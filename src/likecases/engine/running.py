"""Running a study: every case for every model, several cases at a time."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from likecases.cases.case import Case
from likecases.engine.asking import Asker, Panel, Usage
from likecases.engine.case_run import askings, run_case
from likecases.engine.rows import Rows
from likecases.engine.trial import Trial, trials_of
from likecases.errors import RunError
from likecases.store.replies import Store
from likecases.study.setup import Setup

Progress = Callable[[int, int], None]
"""Is told how many requests are done, and of how many."""


@dataclass(frozen=True)
class Stopping:
    """A chance to stop early."""

    looks: Sequence[int]
    """The numbers of cases after which to ask, in rising order."""
    stop: Callable[[pl.DataFrame, int], bool]
    """Is given every model's answers to the first so many cases."""


@dataclass(frozen=True)
class Ran:
    answers: pl.DataFrame
    """With a column `request`, by which the store finds what was sent."""
    usage: Mapping[str, Usage]
    left_out: Mapping[str, str]
    cases: int
    """How many cases were reached."""


def run_study(
    setup: Setup, store: Store, folder: Path, progress: Progress, stopping: Stopping | None = None
) -> Ran:
    """Ask for every reply that the store lacks, and read them all."""
    try:
        # A thread of its own gives the run an event loop even in a notebook, which already has one.
        with tempfile.TemporaryFile(dir=folder) as spool, ThreadPoolExecutor(1) as thread:
            run = _Run(setup, Panel(setup.study, store), Rows(setup, spool), progress)
            finished = thread.submit(asyncio.run, run.through(stopping))
            try:
                # An endless wait would sleep through Ctrl-C, since polars makes signals restart it.
                while not wait([finished], timeout=0.1).done:
                    pass
                return finished.result()
            except KeyboardInterrupt:
                run.cancel()
                raise
    except OSError as error:
        raise RunError(f"Cannot write in {folder}: {error.strerror}. Stored replies are kept.") from error


class _Run:
    def __init__(self, setup: Setup, panel: Panel, rows: Rows, progress: Progress) -> None:
        self._setup = setup
        self._panel = panel
        self._rows = rows
        self._progress = progress
        self._left_out = dict(setup.left_out)
        self._per_case = sum(askings(step, trials_of(setup, setup.cases[0])) for step in setup.study.steps)
        self._total = self._per_case * len(setup.cases) * len(setup.study.models)
        self._done = 0
        self._cancelled = False
        self._task: asyncio.Task[object] | None = None

    def cancel(self) -> None:
        """Stop from another thread."""
        self._cancelled = True
        if self._task and not self._task.done():
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def through(self, stopping: Stopping | None) -> Ran:
        self._task = asyncio.current_task()
        try:
            reached = 0 if self._cancelled else await self._stages(stopping)
        except ExceptionGroup as errors:
            raise _first(errors) from None
        finally:
            await self._panel.close()
        usage = {name: asker.usage for name, asker in self._panel.askers.items()}
        return Ran(self._rows.frame(), usage, dict(sorted(self._left_out.items())), reached)

    async def _stages(self, stopping: Stopping | None) -> int:
        models, cases = self._setup.study.models, self._setup.cases
        self._progress(0, self._total)
        # The probe: one trial alone, so that a bad key or a missing ability shows before anything is spent.
        for name in reversed(models):
            probe = trials_of(self._setup, cases[0])[:1]
            await run_case(probe, await self._panel.turn_to(name), self._panel, lambda: None)
        reached = 0
        for look in [*(n for n in (stopping.looks if stopping else ()) if n < len(cases)), len(cases)]:
            if reached and stopping and stopping.stop(self._rows.frame(), reached):
                break
            for name in models:
                await self._cases(cases[reached:look], await self._panel.turn_to(name))
            reached = look
        return reached

    async def _cases(self, cases: Sequence[Case], audited: Asker) -> None:
        """Keep enough cases in hand that the model never waits, and no more, so that memory stays flat."""
        running: dict[asyncio.Task[None], int] = {}
        in_hand = 0
        async with asyncio.TaskGroup() as group:
            for case in cases:
                while len(running) > 1 and in_hand >= 2 * self._appetite():
                    finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                    in_hand -= sum(running.pop(task) for task in finished)
                trials = trials_of(self._setup, case)
                running[group.create_task(self._case(case, trials, audited))] = len(trials)
                in_hand += len(trials)
                # Lets the case open its model, whose concurrency is unknown until then.
                await asyncio.sleep(0)

    def _appetite(self) -> int:
        return max(asker.concurrency for asker in self._panel.askers.values())

    async def _case(self, case: Case, trials: Sequence[Trial], audited: Asker) -> None:
        ticks = 0

        def tick(count: int = 1) -> None:
            nonlocal ticks
            ticks += count
            self._done += count
            self._progress(self._done, self._total)

        result = await run_case(trials, audited, self._panel, tick)
        tick(self._per_case - ticks)
        self._rows.add(audited.name, result.done)
        if result.left_out:
            self._left_out[case.id] = result.left_out


def _first(errors: BaseException) -> BaseException:
    return _first(errors.exceptions[0]) if isinstance(errors, BaseExceptionGroup) else errors
