"""What the user says of each outcome of a table, with flags such as `--margin [OUTCOME=]X`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from likecases.cases.formats import column_key
from likecases.errors import InputError, suggest
from likecases.results.plan import Outcome

EVERY_OUTCOME = "*"

Options = Mapping[str, Mapping[str, Any]]
"""From an option (`margin`, `label`, or a field of `Stated`) to its value for each outcome, or for `*`."""


@dataclass(frozen=True, kw_only=True)
class Stated:
    """What the user says of one outcome. The rest is taken from its values."""

    kind: str | None = None
    bounds: tuple[float, float] | None = None
    unit: str | None = None
    score: str | None = None
    options: tuple[str, ...] = ()
    read: str | Mapping[str, Any] | None = None


def option_of(options: Options, option: str, *outcomes: str) -> Any:
    """What is given for the first of these outcomes that has a value, or else for every outcome."""
    given = {column_key(name): value for name, value in options.get(option, {}).items()}
    return next((given[key] for key in map(column_key, (*outcomes, EVERY_OUTCOME)) if key in given), None)


def with_margins(outcome: Outcome, options: Options, *names: str) -> Outcome:
    """The outcome with the margins that are given for the first of these names that has them."""
    full, margin, within = (
        outcome.name,
        *(option_of(options, key, *names) for key in ("margin", "case_margin")),
    )
    if margin and (fault := outcome.scale.margin_fault(margin)):
        raise InputError(f"--margin of {full}: {fault} To set it alone: --margin {full}=X.")
    if within and (fault := outcome.scale.margin_fault(within)):
        raise InputError(f"--case-margin of {full}: {fault}")
    return replace(outcome, margin=margin, case_margin=within)


def stated_for(options: Options, *outcomes: str) -> Stated:
    given = {option: option_of(options, option, *outcomes) for option in Stated.__dataclass_fields__}
    return Stated(**{option: value for option, value in given.items() if value is not None})


def check_names(options: Options, names: list[str]) -> None:
    """Refuse an option that is given for an outcome which is not among these."""
    known = set(map(column_key, names))
    for option, values in options.items():
        for name in values:
            if column_key(name) not in known:
                raise InputError(f"--{option}: there is no outcome named {name}. {suggest(name, names[1:])}")
