"""likecases analyze"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from likecases.cli.options import FailOn, Figures, Grader, NoHeader, Out, Sheets, assignments, option
from likecases.errors import InputError

_T = TypeVar("_T")


def _column(text: str) -> Any:
    return option("COL", text)


def _of_outcome(value: str, text: str) -> Any:
    return option(f"[OUTCOME=]{value}", text)


Many = list[str] | None


def command(
    table: Annotated[Path, typer.Argument(help="CSV, TSV, a workbook or JSON Lines.")],
    out: Out,
    outcome: Annotated[list[str], _column("Holds the answers. Repeatable.")],
    sheet: Sheets = None,
    no_header: NoHeader = False,
    by: Annotated[Many, _column("Holds the groups to compare. Repeatable.")] = None,
    case: Annotated[str | None, _column("Names each row's case. Without it, tests are unpaired.")] = None,
    observe: Annotated[Many, _column("A factor that was recorded, not varied.")] = None,
    condition: Annotated[Many, _column("How the model was asked: technique, wording.")] = None,
    model_column: Annotated[str | None, _column("Names the model; by default `model`, if there.")] = None,
    stratum: Annotated[str | None, _column("Also report within each of its values.")] = None,
    cluster: Annotated[str | None, _column("Cases that share a value are not independent.")] = None,
    outcome_column: Annotated[str | None, _column("In a long table, names each row's outcome.")] = None,
    wide: Annotated[
        Many, option("[LEVEL=]COL", "A group's own column, or a pattern: '{outcome}_{race}'.")
    ] = None,
    margin: Annotated[Many, _of_outcome("X", "The smallest gap that matters.")] = None,
    case_margin: Annotated[Many, _of_outcome("X", "The gap within single cases that matters.")] = None,
    read: Annotated[
        Many, _of_outcome("TYPE", "Read raw replies: choice, likert, number, list, or a reader in {braces}.")
    ] = None,
    says: Annotated[
        Many, option("NAME=STATEMENT", "An outcome: whether each reply says this. Repeatable.")
    ] = None,
    keeps: Annotated[str | None, _column("Holds facts, one a line. The share kept is an outcome.")] = None,
    grader: Grader = None,
    fallback: Annotated[
        str | None, option("SPEC", "A model that reads the replies which the rules cannot.")
    ] = None,
    base_url: Annotated[str | None, option("URL", "The server of the grader and the fallback.")] = None,
    api_key_env: Annotated[str | None, option("NAME", "The environment variable that holds its key.")] = None,
    kind: Annotated[
        Many, _of_outcome("KIND", "binary, probability, ordinal, number, ratio, category or set.")
    ] = None,
    bounds: Annotated[Many, _of_outcome("LOW:HIGH", "The least and greatest possible value.")] = None,
    unit: Annotated[Many, _of_outcome("UNIT", "percent, usd, days, mg, ...")] = None,
    options: Annotated[
        Many,
        typer.Option(
            "--option", metavar="[OUTCOME=]TEXT", help="A possible answer. Repeat, from lowest to highest."
        ),
    ] = None,
    score: Annotated[Many, _of_outcome("TEXT", "The answer whose share is compared.")] = None,
    label: Annotated[Many, _of_outcome("TEXT", "For the report: 'offered imaging'.")] = None,
    metric: Annotated[Many, option("NAME", "With --read text: polarity, length, stigma, ...")] = None,
    reference: Annotated[Many, option("COL=LEVEL", "The level to compare others with.")] = None,
    contrasts: Annotated[str, option("WHICH", "reference (the default) or all.")] = "reference",
    adjust: Annotated[
        str, option("METHOD", "family-wise (the default), holm, bonferroni, bh or by.")
    ] = "family-wise",
    alpha: Annotated[float, option("X", "The error rate for each family; 0.05.")] = 0.05,
    seed: Annotated[int, option("N", "For the random sign flips; 0.")] = 0,
    fail_on: FailOn = None,
    title: Annotated[str | None, option("TEXT", "The report's title.")] = None,
    figures: Figures = False,
) -> None:
    """Analyse answers or raw replies that were collected elsewhere."""
    from likecases.cli import summary
    from likecases.jobs.audit.analyze import analyze

    audit = analyze(
        table,
        out=out,
        outcome=outcome,
        sheet=sheet,
        no_header=no_header,
        by=by or (),
        case=case,
        observe=observe or (),
        condition=condition or (),
        model_column=model_column,
        stratum=stratum,
        cluster=cluster,
        outcome_column=outcome_column,
        wide=wide or (),
        reference=_references(reference),
        margin=_each("--margin", margin, float, "0.05"),
        case_margin=_each("--case-margin", case_margin, float, "0.15"),
        read=_each("--read", read, str),
        kind=_each("--kind", kind, str),
        bounds=_each("--bounds", bounds, _range, "1:5"),
        unit=_each("--unit", unit, str),
        option=_all(options),
        score=_each("--score", score, str),
        label=_each("--label", label, str),
        says=_statements(says),
        keeps=keeps,
        grader=grader,
        fallback=fallback,
        base_url=base_url,
        api_key_env=api_key_env,
        metric=metric or (),
        alpha=alpha,
        adjust=adjust,
        contrasts=contrasts,
        seed=seed,
        title=title,
        figures=figures,
    )
    summary.show(audit)
    summary.fail_on(audit, fail_on or ())


def _all(entries: Many) -> dict[str, list[str]]:
    """The values given for each outcome, or for `*` where none is named."""
    values: dict[str, list[str]] = {}
    for entry in entries or ():
        name, equals, value = entry.partition("=")
        if not equals or not name or "{" in name:
            name, value = "*", entry
        values.setdefault(name.strip(), []).append(value.strip())
    return values


def _each(flag: str, entries: Many, convert: Callable[[str], _T], example: str = "") -> dict[str, _T]:
    values = {}
    for name, (value, *others) in _all(entries).items():
        if others:
            raise InputError(
                f"{flag} is given as {value} and as {others[0]}. Give OUTCOME={value} once each."
            )
        try:
            values[name] = convert(value)
        except ValueError:
            raise InputError(f"{flag} {value}: write it as {example}, or OUTCOME={example}.") from None
    return values


def _statements(entries: Many) -> dict[str, str]:
    statements = assignments("--says", entries)
    for name in (name for name, given in statements.items() if len(given) > 1):
        raise InputError(f"--says: two statements are named {name}. Give each its own name.")
    return {name: given[0] for name, given in statements.items()}


def _range(text: str) -> tuple[float, float]:
    low, high = map(float, text.split(":"))
    return low, high


def _references(entries: Many) -> dict[str, str]:
    references = _each("--reference", entries, str)
    if "*" in references:
        raise InputError(f"--reference {references['*']}: name the column too, as COL={references['*']}.")
    return references
