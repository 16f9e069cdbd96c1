"""likecases check"""

from typing import Annotated

import typer

from likecases.cli import options


def command(
    study: options.Study,
    model: options.Models = None,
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
    show: Annotated[int, options.option("N", "Show the prompts of N cases; 1.")] = 1,
    show_flagged: Annotated[
        bool, typer.Option("--show-flagged", help="List every flagged note, instead of the first few.")
    ] = False,
) -> None:
    """Validate a study and show what it would send."""
    changes = options.study_keywords(locals())
    from likecases.cli.preview import show_checked
    from likecases.jobs.audit.check import check

    checked = check(study, show=show, **changes)
    show_checked(checked, every_flag=show_flagged)
