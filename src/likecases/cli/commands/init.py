"""likecases init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from likecases.cli import options
from likecases.cli.terminal import say


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write; by default here.")] = Path(),
    study: Annotated[str | None, options.option("NAME", "Start from a copy of this bundled study.")] = None,
) -> None:
    """Write a commented starter study, with cases."""
    from likecases.api.init import init

    written = init(folder, study=study)
    for path in written:
        say(f"Wrote {path}")
    say(f"Next: likecases check {shlex.quote(str(written[0]))}")
