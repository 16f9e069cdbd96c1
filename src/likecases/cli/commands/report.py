"""likecases report"""

from pathlib import Path
from typing import Annotated

import typer

from likecases.cli import options


def command(
    folders: Annotated[
        list[Path], typer.Argument(help="Output folders of other commands, or a folder that holds them.")
    ],
    out: options.Out,
    charter: Annotated[
        Path | None, options.option("FILE", "By default, the charter.xlsx in or beside those folders.")
    ] = None,
    sheet: options.Sheets = None,
    no_patient_text: Annotated[
        bool, typer.Option("--no-patient-text", help="Leave out all that is taken from cases and replies.")
    ] = False,
) -> None:
    """Join audits and the committee's charter into one dossier."""
    from likecases.cli.summary import Line, lines, on_one_screen
    from likecases.jobs.dossier.page import first_page
    from likecases.jobs.dossier.page.current import current
    from likecases.jobs.dossier.report import report

    dossier = report(folders, out=out, charter=charter, sheet=sheet, patient_text=not no_patient_text)
    material, last = current(dossier, dossier.current_models), Line(f"Dossier: {out / 'report.html'}")
    on_one_screen(lambda room: [*lines(first_page.told(dossier, material, room)), last])
