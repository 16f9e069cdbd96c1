"""likecases run"""

from typing import Annotated

import typer

from likecases.cli import options


def command(
    study: options.Study,
    out: options.Out,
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
    replies: options.Replies = None,
    budget: options.Budget = None,
    stop_early: Annotated[
        bool, typer.Option("--stop-early", help="Stop once every primary verdict is settled.")
    ] = False,
    workers: options.Workers = None,
    trust: options.Trust = False,
    fail_on: options.FailOn = None,
    figures: options.Figures = False,
) -> None:
    """Run or resume a study, and write its report."""
    changes = options.study_keywords(locals())
    from likecases.cli import summary
    from likecases.jobs.audit.run import run

    audit = run(
        study, out=out, replies=replies or (), trust=trust or options.ask_to_trust, figures=figures, **changes
    )
    summary.show(audit)
    summary.fail_on(audit, fail_on or ())
