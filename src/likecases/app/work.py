"""Jobs that go on while no page is open: one thread for each, and at most one for an audit."""

import gc
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock, Thread
from typing import Literal

from likecases.app.messages import FAULT
from likecases.engine.runtime import Cancelled
from likecases.engine.watch import Watch
from likecases.errors import LikecasesError

Kind = Literal["run", "mitigate", "test", "paper", "labels"]
Task = Callable[[Watch], Sequence[str] | None]
"""It may return some sentences for the user."""

_PACE_SECONDS = 120


class Job:
    def __init__(self, kind: Kind, task: Task) -> None:
        self.kind = kind
        self.watch = Watch()
        self.said: Sequence[str] = ()
        self.error: LikecasesError | None = None
        self._pace: deque[tuple[float, int]] = deque()
        self._thread = Thread(target=self._do, args=[task], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def minutes_left(self) -> int | None:
        """By the pace between recent calls of this. Stored replies come at once, so none count at first."""
        if not (progress := self.watch.progress) or self.watch.waiting_for or not progress.done:
            self._pace.clear()
            return None
        now = time.monotonic()
        self._pace.append((now, progress.done))
        while len(self._pace) > 2 and now - self._pace[0][0] > _PACE_SECONDS:
            self._pace.popleft()
        since, done = self._pace[0]
        if now - since < 10 or progress.done <= done:
            return None
        return round((progress.total - progress.done) * (now - since) / (progress.done - done) / 60)

    def _do(self, task: Task) -> None:
        try:
            self.said = task(self.watch) or ()
        except Cancelled:
            pass
        except LikecasesError as error:
            self.error = error.with_traceback(None)  # Its frames could hold a whole model.
        except Exception:
            logging.getLogger("likecases").exception("The %s job failed.", self.kind)
            self.error = LikecasesError(FAULT)
        gc.collect()  # An idle app makes too little garbage for a local model's gigabytes to be freed.


class Work:
    """Each audit's latest job, by its folder."""

    def __init__(self) -> None:
        self._jobs: dict[Path, Job] = {}
        self._lock = Lock()

    def start(self, folder: Path, kind: Kind, task: Task) -> Job:
        """While a job runs there, as after a second click or from a second tab, that one is returned."""
        with self._lock:
            if not self.is_busy(folder):
                self._jobs[folder] = Job(kind, task)
            return self._jobs[folder]

    def latest(self, folder: Path, *kinds: Kind) -> Job | None:
        """The folder's latest job, if it is of one of these kinds or none is named."""
        job = self._jobs.get(folder)
        return job if job and (not kinds or job.kind in kinds) else None

    def is_busy(self, folder: Path) -> bool:
        return bool((job := self.latest(folder)) and job.is_running)

    def forget(self, folder: Path) -> None:
        """Drop what an ended job had to say, which a change to the study has outdated."""
        with self._lock:
            if not self.is_busy(folder):
                self._jobs.pop(folder, None)

    def running(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.is_running]

    def stop_all(self) -> None:
        for job in (jobs := self.running()):
            job.watch.stop()
        for job in jobs:
            job.wait()
