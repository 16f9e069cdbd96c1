"""likecases drift"""

from pathlib import Path
from typing import Annotated, Any

import typer

from likecases.cli.options import Figures, NoHeader, Sheets, option
from likecases.cli.terminal import say, wrapped


def command(
    baseline: Annotated[
        Path,
        typer.Argument(metavar="BASELINE", help="A table or FHIR export of patients, or a run's folder."),
    ],
    current: Annotated[Path, typer.Argument(metavar="CURRENT", help="The same, as it is now.")],
    out: Annotated[Path, option("DIR", "The output folder. It keeps the history, so use it every quarter.")],
    sheet: Sheets = None,
    no_header: NoHeader = False,
    period: Annotated[str | None, option("WHEN", "Its place in the history, such as 2026-Q3.")] = None,
    threshold: Annotated[float, option("X", "Runs: the change in a share that matters; 0.05.")] = 0.05,
    min_effect: Annotated[
        float, option("X", "Patients: the shift that matters, in standard deviations; 0.1.")
    ] = 0.1,
    alpha: Annotated[float, option("X", "The chance of any false alert; 0.05.")] = 0.05,
    ignore: Annotated[list[str] | None, option("COL", "Patients: leave a column out. Repeatable.")] = None,
    as_of: Annotated[
        list[str] | None, option("DATE", "When to reckon ages from births. Twice: baseline, then current.")
    ] = None,
    adoption: Annotated[Path | None, option("TABLE", "Uses of the model, by department.")] = None,
    feedback: Annotated[Path | None, option("TABLE", "Patients' ratings.")] = None,
    seed: Annotated[int, option("N", "The seed of the tests; 0.")] = 0,
    figures: Figures = False,
) -> None:
    """Compare today's patients, or a re-audit, with the baseline. Exits 3 on an alert."""
    given: dict[str, Any] = locals() | {"ignore": ignore or (), "as_of": as_of or ()}

    from likecases.jobs.drift.drift import drift

    result = drift(**given)
    warnings = [each.message for each in result.warnings]
    say(result.summary[0], bold=True, colour="red" if result.alert else None)
    for line in result.summary[1:]:
        say(wrapped("Warning: " * (line in warnings) + line, 2))
    if result.not_tested:
        say(wrapped(f"Not tested: {'; '.join(f'{n.name} ({n.reason})' for n in result.not_tested)}.", 2))
    say(f"Report for {result.period}: {out / 'report.html'}")
    if result.alert:
        raise typer.Exit(3)
