"""Following a job from another thread, and stopping it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from likecases.engine.events import Downloading, Event, ModelOpened, Progress
from likecases.engine.runtime import Runtime


class Watch:
    """Give it to a job as `progress`. It keeps the latest news of the asking, in place of a bar."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self.waiting_for: ModelOpened | Downloading | None = None
        """A model that is being opened, until its first reply."""
        self.is_stopped = False
        self._runtime: Runtime | None = None
        self._lock = Lock()

    def listen(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.progress, self.waiting_for = event, None
        elif isinstance(event, ModelOpened | Downloading):
            self.waiting_for = event

    def stop(self) -> None:
        """Have the job send no more. It stores the replies on their way, and raises `Cancelled`."""
        with self._lock:
            self.is_stopped = True
            if self._runtime:
                self._runtime.cancel()

    @contextmanager
    def over(self, runtime: Runtime) -> Iterator[None]:
        """Let `stop` reach this runtime, even if it was called before there was one."""
        with self._lock:
            self._runtime = runtime
            if self.is_stopped:
                runtime.cancel()
        try:
            yield
        finally:
            with self._lock:
                self._runtime = None
