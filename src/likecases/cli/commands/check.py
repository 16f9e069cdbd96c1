"""likecases check"""

from typing import Annotated

from likecases.cli import options


def command(
    study: options.Study,
    model: options.Models = None,
    helper: options.Helper = None,
    base_url: options.BaseUrl = None,
    cases: options.Cases = None,
    sample: options.Sample = None,
    repeats: options.Repeats = None,
    vary: options.Vary = None,
    condition: options.Conditions = None,
    accept_flagged: options.AcceptFlagged = False,
    show: Annotated[int, options.option("N", "Show the prompts of N cases; 1.")] = 1,
) -> None:
    """Validate a study and show what it would send."""
    from likecases.api.check import check
    from likecases.cli.preview import show_checked

    checked = check(
        study,
        model=model or (),
        helper=helper,
        base_url=base_url,
        cases=cases or (),
        sample=sample,
        repeats=repeats,
        vary=options.factors(vary),
        condition=options.assignments("--condition", condition),
        accept_flagged=accept_flagged,
        show=show,
    )
    show_checked(checked)
