"""likecases review"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from likecases.cli.options import NoHeader, Seed, Sheets, option
from likecases.cli.terminal import say, wrapped

if TYPE_CHECKING:
    from likecases.jobs.review.result import Review


def command(
    source: Annotated[
        Path,
        typer.Argument(
            help="An audit's folder, a judge's folder or a table. To import: the review's folder."
        ),
    ],
    filled: Annotated[
        list[Path] | None,
        typer.Argument(help="To import: every workbook that came back.", show_default=False),
    ] = None,
    out: Annotated[Path | None, option("DIR", "The review's folder.")] = None,
    question: Annotated[
        str | None, option("NAME", "bias, correctness, plausibility, or says to check a grader.")
    ] = None,
    sample: Annotated[
        int | None, option("N", "Draw N at random; 100, or for says what a pass would take.")
    ] = None,
    top: Annotated[int | None, option("N", "Take the N highest ranked instead. They give no rate.")] = None,
    seed: Seed = None,
    mask: Annotated[
        bool | None,
        typer.Option(
            "--mask/--no-mask", help="Mask the patient's group; by default for correctness and says."
        ),
    ] = None,
    hide: Annotated[list[str] | None, option("WORDS", "Also hide these words. Repeatable.")] = None,
    sheet: Sheets = None,
    no_header: NoHeader = False,
    prompt: Annotated[str | None, option("COL", "A table's prompts; by default prompt.")] = None,
    response: Annotated[str | None, option("COL", "A table's replies; by default response.")] = None,
    text: Annotated[str | None, option("COL", "A table's cases; by default text.")] = None,
    id: Annotated[str | None, option("COL", "A table's ids.")] = None,
    step: Annotated[list[str] | None, option("ID", "Only this step, or graded outcome. Repeatable.")] = None,
    audit: Annotated[Path | None, option("DIR", "To import: the graded audit, if it has moved.")] = None,
) -> None:
    """Export a blinded workbook for clinicians, or import their answers."""
    given: dict[str, Any] = {name: value for name, value in locals().items() if value is not None}
    from likecases.jobs.review.review import review

    _show(review(**given))


def _show(result: "Review") -> None:
    from likecases.cli.summary import show
    from likecases.jobs.audit.page.labels import accuracies
    from likecases.jobs.review.page import sentences

    findings, folder = result.findings, result.folder
    if findings is None:
        say(
            f"Wrote {result.to_fill}: {result.items:,} of {result.population:,}, {result.selection}.",
            bold=True,
        )
        lines = [
            "Send each reviewer a copy, and nothing else from the folder. When the copies are back:",
            f"  likecases review {shlex.quote(str(folder))} FILLED...",
        ]
    else:
        say(sentences.found(findings), bold=True)
        lines = [sentences.among_reviewers(findings)]
        if findings.judge:
            lines.append(sentences.with_judge(findings, findings.judge))
        if result.to_fill:
            lines.append(
                f"To adjudicate: {findings.disputed:,}, in {result.to_fill}. Import it with the others."
            )
        lines += [f"Labels: {folder / 'labels.csv'}", f"Report: {folder / 'report.html'}"]
    for line in (*lines, *(f"Warning: {each.message}" for each in result.warnings)):
        say(wrapped(line, 0))
    if result.audit:
        say("\nThe audit, with these labels:")
        for line in accuracies(result.audit):
            say(wrapped(line, 2))
        show(result.audit)
    if result.by_group:
        say("\nBy patient group:")
        show(result.by_group)
