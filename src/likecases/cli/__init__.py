"""Thin commands over the public functions."""

import atexit
import gc
import pkgutil
import shlex
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from likecases.cli import commands
from likecases.cli.terminal import say
from likecases.errors import InputError, RunError
from likecases.rendering.charts import painter

_DRAWING = {"analyze", "calibrate", "drift", "judge", "mitigate", "power", "replay", "report", "run"}
"""The commands that write a page of charts."""


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"likecases {version('likecases')}")
        raise typer.Exit


def _likecases(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Audit language models for demographic bias in clinical work.

    Exit status: 0 done; 1 unfinished, and resumable; 2 bad input; 3 an alert, or a --fail-on verdict.
    """


def _explaining(command: Callable[..., None]) -> Callable[..., None]:
    """Turn the errors that are meant for users into a message and an exit status."""

    @wraps(command)
    def explained(**options: Any) -> None:
        try:
            command(**options)
        except InputError as error:
            say(str(error), error=True)
            raise typer.Exit(2) from None
        except (RunError, KeyboardInterrupt) as error:
            say(str(error) or "Interrupted. Every reply that arrived is stored.", error=True)
            say(f"To resume: {shlex.join(['likecases', *sys.argv[1:]])}", error=True)
            raise typer.Exit(1) from None

    return explained


def application() -> typer.Typer:
    app = typer.Typer(callback=_likecases, no_args_is_help=True, add_completion=False, rich_markup_mode=None)
    # A traceback's local variables could hold patient text or a key.
    app.pretty_exceptions_enable = False
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(_explaining(import_module(f"{commands.__name__}.{module.name}").command))
    return app


def main() -> None:
    if _DRAWING.intersection(sys.argv[1:2]) and "--help" not in sys.argv:
        painter.start()
    # Imports make some 300,000 objects that last to the end. By default the collector of cycles would go
    # through them again and again as they are made, and several times more on exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    application()(prog_name="likecases")
