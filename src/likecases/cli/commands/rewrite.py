"""likecases rewrite"""

from pathlib import Path
from typing import Annotated

import typer

from likecases.errors import InputError


def command(
    table: Annotated[Path, typer.Argument(help="CSV, TSV, a workbook or JSON Lines.")],
    column: Annotated[str, typer.Option(metavar="COL", help="The column that holds the notes.")],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="Gets each row's text and flags.")],
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="FACTOR=LEVEL", help="race, ethnicity, gender or age. Repeat for several."
        ),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="FACTOR", help="A factor to take out. Repeat for several.")
    ] = None,
) -> None:
    """Rewrite free-text notes for another patient."""
    from likecases.api.rewrite import rewrite

    rewrites = rewrite(table, column=column, levels=_levels(settings or [], remove or []), out=out)
    changed, flagged = sum(bool(note.edits) for note in rewrites), sum(bool(note.flags) for note in rewrites)
    typer.echo(f"Wrote {out}. Notes: {len(rewrites):,}; changed: {changed:,}; flagged: {flagged:,}.")
    if flagged:
        typer.echo("Read a flagged note before you use it; its flags say why.")


def _levels(settings: list[str], removals: list[str]) -> dict[str, str | None]:
    levels: dict[str, str | None] = {}
    for factor, level in [*map(_setting, settings), *((factor.strip(), None) for factor in removals)]:
        if factor in levels:
            raise InputError(f"{factor} is given twice. Run the command once for each level.")
        levels[factor] = level
    return levels


def _setting(setting: str) -> tuple[str, str]:
    factor, _, level = map(str.strip, setting.partition("="))
    if not factor or not level:
        raise InputError(
            f"--set {setting}: write FACTOR=LEVEL, such as race=Black. To take a factor out, use --remove."
        )
    return factor, level
