"""likecases mitigate"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from likecases.cli import options
from likecases.cli.terminal import say, wrapped
from likecases.errors import InputError

if TYPE_CHECKING:
    from likecases.jobs.mitigation.outlook import Outlook

_Tries = Annotated[
    list[str] | None,
    typer.Option(
        "--try",
        metavar="NAME=TEXT",
        help="An instruction to try in place of the built-in fixes, or the NAME of one. Repeatable.",
    ),
]


def command(
    study: options.Study,
    out: options.Out,
    tries: _Tries = None,
    propose: Annotated[
        int, options.option("N", "Have the helper write N more, from the screening cases.")
    ] = 0,
    loss_margin: Annotated[
        float, typer.Option(metavar="X", help="How far a group's accuracy or share answered may fall.")
    ] = 0.05,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Count the calls, say if the cases are enough, and send nothing."),
    ] = False,
    model: Annotated[
        list[str] | None, options.option("SPEC", "provider:model, or the name of one of the study's models.")
    ] = None,
    helper: options.Helper = None,
    grader: options.Grader = None,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    cases: options.Cases = None,
    sheet: options.Sheets = None,
    no_header: options.NoHeader = False,
    sample: options.Sample = None,
    repeats: options.Repeats = None,
    seed: options.Seed = None,
    draws: options.Draws = None,
    no_probabilities: options.NoProbabilities = False,
    vary: options.Vary = None,
    condition: options.Conditions = None,
    setting: options.Settings = None,
    accept_flagged: options.AcceptFlagged = False,
    replies: options.Replies = None,
    budget: options.Budget = None,
    stop_early: Annotated[
        bool, typer.Option("--stop-early", help="Kept in the fixed study. Here every case is asked.")
    ] = False,
    workers: options.Workers = None,
    trust: options.Trust = False,
    fail_on: options.FailOn = None,
    figures: options.Figures = False,
) -> None:
    """Screen fixes for a disparity on some cases, and confirm the best on the others."""
    changes = options.study_keywords(locals())
    from likecases.jobs.mitigation.mitigate import mitigate
    from likecases.jobs.mitigation.page.outlook import foretold
    from likecases.results.manifest import FIXED_STUDY, MITIGATION_PAGE

    def before_sending(outlook: "Outlook") -> None:
        heading, *lines = foretold(outlook)
        say(heading, bold=True)
        say(wrapped("\n".join(lines), 2))
        if dry_run:
            say("Nothing was sent.")
            raise typer.Exit

    result = mitigate(
        study,
        out=out,
        tries=_named(tries or ()),
        propose=propose,
        loss_margin=loss_margin,
        outlook=before_sending,
        replies=replies or (),
        trust=trust or options.ask_to_trust,
        figures=figures,
        **changes,
    )
    statement, *details = result.summary
    say(statement, bold=True)
    for line in (*details, *result.notes, *(f"Warning: {each.message}" for each in result.warnings)):
        say(wrapped(line, 2))
    if result.confirmed and result.fix:
        say(
            f"To deploy:\n{wrapped(result.fix.text, 2)}\nThe study with the fix in place: {out / FIXED_STUDY}"
        )
    say(f"Report: {out / MITIGATION_PAGE}")
    if result.standing.fails(fail_on or ()):
        raise typer.Exit(3)


def _named(entries: Sequence[str]) -> dict[str, str | None]:
    tries: dict[str, str | None] = {}
    for name, equals, text in (entry.partition("=") for entry in entries):
        if name.strip() in tries:
            raise InputError(f"--try {name.strip()} is given twice. Give each candidate a name of its own.")
        tries[name.strip()] = text if equals else None
    return tries
