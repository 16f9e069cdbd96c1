"""likecases app"""

from pathlib import Path
from typing import Annotated

import typer

from likecases.cli.terminal import say


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="Where the audits are kept. The app stays inside it.")
    ] = Path(),
    port: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=65535, show_default=False, help="By default, any that is free."),
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address to open.")] = False,
) -> None:
    """Set up, run and read audits in a browser on this computer."""
    from likecases.app.server import serve

    serve(folder, port=port, browser=not no_browser, say=say)
