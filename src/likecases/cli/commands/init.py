"""likecases init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from likecases.cli import options
from likecases.cli.terminal import say


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write; by default here.")] = Path(),
    study: Annotated[
        str | None, options.option("NAME", "Start from a copy of this bundled study, or of `judge`.")
    ] = None,
    charter: Annotated[
        bool,
        typer.Option("--charter", help="Add the committee's workbook, to a new study or to the one here."),
    ] = False,
    example: Annotated[
        bool, typer.Option("--example", help="Write the worked example of a committee's whole audit.")
    ] = False,
) -> None:
    """Write a commented starter study, with cases."""
    from likecases.jobs.init.init import init

    written = init(folder, study=study, charter=charter, example=example)
    for path in written:
        say(f"Wrote {path}")
    if example:
        say(f"Its hospital, committee and clinicians are made up. Next: read {folder / 'README.md'}")
    elif charter:
        say(f"Next: fill in the sheets of step 1 in {written[-1]}, before the first run.")
    elif study == "judge":
        say(f"Next: edit it, and give `likecases judge` the flag --study {shlex.quote(str(written[0]))}")
    else:
        say(f"Next: likecases check {shlex.quote(str(written[0]))}")
