"""likecases replay"""

from pathlib import Path
from typing import Annotated

import typer

from likecases.cli import options


def command(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The output folder of run or analyze.")],
    out: Annotated[
        Path | None, options.option("DIR", "Write a copy here, and leave FOLDER as it is.")
    ] = None,
    fail_on: options.FailOn = None,
    figures: options.Figures = False,
) -> None:
    """Analyse a run again from its own folder, with no model or key."""
    from likecases.cli import summary
    from likecases.jobs.audit.replay import replay

    audit = replay(folder, out=out, figures=figures)
    summary.show(audit)
    summary.fail_on(audit, fail_on or ())
