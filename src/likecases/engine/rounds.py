"""One round of a study: every case for every model, several cases at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from likecases.cases.case import Case
from likecases.engine.asking import Asker, StudyModels, Usage
from likecases.engine.case_run import askings, run_case
from likecases.engine.events import CaseFinished, Listener, Progress
from likecases.engine.rejections import IN_A_ROW
from likecases.engine.rows import Rows
from likecases.engine.trial import Trial, trials_of
from likecases.results.answers import Answers
from likecases.results.findings import LeftOut
from likecases.study.setup import Setup


@dataclass(frozen=True)
class Stopping:
    """A chance to stop early."""

    looks: Sequence[int]
    """The numbers of cases after which to ask, in rising order."""
    stop: Callable[[Answers, int], bool]
    """Is given every model's answers to the first so many cases."""


@dataclass(frozen=True)
class RoundResult:
    answers: Answers
    usage: Mapping[str, Usage]
    left_out: tuple[LeftOut, ...]
    cases: int
    """How many cases were reached."""
    damage: str | None
    """What the store had lost, as a message for the user."""
    done_without: Mapping[str, Mapping[str, str]]
    """By step, the cases that went on without their optional edit, each with why it was rejected."""


class Round:
    def __init__(self, setup: Setup, panel: StudyModels, rows: Rows, listen: Listener) -> None:
        self._setup = setup
        self._panel = panel
        self._rows = rows
        self._listen = listen
        self._dropped: dict[str, dict[str, str]] = defaultdict(dict)
        self._done_without: dict[str, dict[str, str]] = defaultdict(dict)
        self._per_case = sum(askings(step, trials_of(setup, setup.cases[0])) for step in setup.study.steps)
        self._total = self._per_case * len(setup.cases) * len(setup.study.models)
        self._done = 0

    async def through(self, stopping: Stopping | None) -> RoundResult:
        try:
            reached = await self._stages(stopping)
        except ExceptionGroup as errors:
            raise _first(errors) from None
        usage = {name: asker.usage for name, asker in self._panel.askers.items()}
        damage = self._panel.store.damaged
        return RoundResult(self._rows.frame(), usage, self._left_out(), reached, damage, self._done_without)

    def _left_out(self) -> tuple[LeftOut, ...]:
        """A case that every model lost for one reason is listed once, and any other for each model."""
        found = [LeftOut(case, reason) for case, reason in self._setup.left_out.items()]
        for case, reasons in self._dropped.items():
            is_for_all = len(reasons) == len(self._setup.study.models) and len(set(reasons.values())) == 1
            found += {LeftOut(case, why, None if is_for_all else model) for model, why in reasons.items()}
        return tuple(sorted(found, key=lambda each: (each.case, each.model or "")))

    async def _stages(self, stopping: Stopping | None) -> int:
        models, cases = self._setup.study.models, self._setup.cases
        self._listen(Progress(0, self._total))
        for name in reversed(models):
            await self._probe(await self._panel.turn_to(name))
        reached = 0
        for look in [*(n for n in (stopping.looks if stopping else ()) if n < len(cases)), len(cases)]:
            if reached and stopping and stopping.stop(self._rows.frame(), reached):
                break
            for name in models:
                await self._cases(cases[reached:look], await self._panel.turn_to(name))
            reached = look
        return reached

    async def _probe(self, audited: Asker) -> None:
        """One trial alone, so that a bad key or a missing ability shows before anything is spent.

        If its prompt is rejected, others are tried, each of another case and another variant.
        """
        cases = self._setup.cases[:IN_A_ROW]
        variants = self._setup.variants(cases[0])
        first = [*variants].index(trials_of(self._setup, cases[0])[0].variant or variants[0])
        turns = product(range(first, first + len(variants)), enumerate(cases))
        for turn, (place, case) in islice(turns, IN_A_ROW):
            its = self._setup.variants(case)
            variant = its[(turn + place) % len(its)]
            trials = [trial for trial in trials_of(self._setup, case) if trial.variant == variant]
            self._panel.put_off.clear()
            await run_case(trials[:1], audited, self._panel, lambda: None)
            if not self._panel.put_off:
                return
        await self._panel.settle()

    async def _cases(self, cases: Sequence[Case], audited: Asker) -> None:
        """A case in which a prompt was rejected is gone through again, once the cause is known."""
        while cases:
            await self._pass(cases, audited)
            put_off = await self._panel.settle()
            cases = [case for case in cases if case.id in put_off]
            self._total += self._per_case * len(cases)

    async def _pass(self, cases: Sequence[Case], audited: Asker) -> None:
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
            self._listen(Progress(self._done, self._total))

        result = await run_case(trials, audited, self._panel, tick)
        tick(self._per_case - ticks)
        if case.id in self._panel.put_off:
            return
        self._rows.add(audited.name, result.steps)
        for step, cause in result.done_without.items():
            self._done_without[step][case.id] = cause
        if result.left_out:
            self._dropped[case.id][audited.name] = result.left_out
        self._listen(CaseFinished(audited.name, case.id, result.left_out))


def _first(errors: BaseException) -> BaseException:
    return _first(errors.exceptions[0]) if isinstance(errors, BaseExceptionGroup) else errors
