import gc
import weakref
from pathlib import Path

from likecases.app.work import Work


class Model:
    def __init__(self):
        self.itself = self


def test_what_a_job_held_is_freed_when_it_ends():
    held = []
    gc.disable()
    try:
        Work().start(Path("audit"), "run", lambda watch: held.append(weakref.ref(Model()))).wait()
    finally:
        gc.enable()
    assert held[0]() is None
