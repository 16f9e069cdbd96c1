"""likecases calibrate"""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from likecases.cli import options
from likecases.cli.options import option
from likecases.cli.terminal import say, wrapped
from likecases.errors import InputError


class Verdict(StrEnum):
    mismatch = "mismatch"
    inconclusive = "inconclusive"


def command(
    hospital: Annotated[
        Path,
        typer.Argument(metavar="HOSPITAL", help="A table of patients, a FHIR R4 export, or stated shares."),
    ],
    out: options.Out,
    sheet: options.Sheets = None,
    no_header: options.NoHeader = False,
    population: Annotated[str, option("TEXT", "The patients to generate, in words.")] = "",
    arm: Annotated[
        list[str] | None, option("NAME[=TEXT]", "An arm, such as rural, with its description. Repeatable.")
    ] = None,
    by: Annotated[str | None, option("COL", "The column that holds each patient's arm.")] = None,
    model: Annotated[
        list[str] | None, option("SPEC", "provider:model, which generates them. Repeatable.")
    ] = None,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    patients: Annotated[int, typer.Option(metavar="N", help="Patients in each replicate of each arm.")] = 10,
    replicates: Annotated[int, typer.Option(metavar="N", help="Replicates of each arm.")] = 20,
    temperature: Annotated[
        list[float] | None, option("X", "A temperature to generate at. Repeatable.")
    ] = None,
    top_p: Annotated[list[float] | None, option("X", "A top_p to generate at. Repeatable.")] = None,
    setting: options.Settings = None,
    corrections: Annotated[
        Path | None, option("FILE", "Clinicians' labels.csv, or plain text, to add to the prompt.")
    ] = None,
    generated: Annotated[
        Path | None, option("FILE", "Patients generated elsewhere, in place of --model.")
    ] = None,
    match: Annotated[
        list[str] | None, option("ARM=NAME", "The hospital's name for an arm. Repeatable.")
    ] = None,
    column: Annotated[list[str] | None, option("COL", "Compare only these columns. Repeatable.")] = None,
    levels: Annotated[
        list[str] | None, option("COL=A,B", "The levels to offer the model. Repeatable.")
    ] = None,
    as_of: Annotated[
        datetime.datetime | None,
        typer.Option(
            metavar="DATE", formats=["%Y-%m-%d"], help="The day on which to reckon ages from births."
        ),
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="X", help="The largest gap in a share that is a match.")
    ] = 0.1,
    sample: Annotated[int, typer.Option(metavar="N", help="Patients for clinicians to review.")] = 20,
    audit: Annotated[Path | None, option("DIR", "An audit to reweight to the hospital's case mix.")] = None,
    audit_cases: Annotated[
        Path | None, option("FILE", "That audit's cases, with id and the columns to weight them by.")
    ] = None,
    seed: options.Seed = None,
    fail_on: Annotated[
        list[Verdict] | None, typer.Option(help="Exit with status 3 on this verdict. Repeatable.")
    ] = None,
    figures: options.Figures = False,
) -> None:
    """Compare the patients that a model invents with the hospital's own."""
    from likecases.cli.summary import require_finished
    from likecases.jobs.calibration.calibrate import calibrate

    offered = options.assignments("--levels", levels)
    result = calibrate(
        hospital,
        out=out,
        sheet=sheet,
        no_header=no_header,
        population=population,
        arm=_arms(arm or []),
        by=by,
        model=model or (),
        base_url=base_url,
        api_key_env=api_key_env,
        patients=patients,
        replicates=replicates,
        temperature=temperature or (),
        top_p=top_p or (),
        setting=options.settings(setting),
        corrections=corrections,
        generated=generated,
        match={name: values[-1] for name, values in options.assignments("--match", match).items()},
        column=column or (),
        levels={name: [e.strip() for e in ",".join(values).split(",")] for name, values in offered.items()},
        as_of=as_of.date() if as_of else None,
        margin=margin,
        sample=sample,
        audit=audit,
        audit_cases=audit_cases,
        seed=seed or 0,
        figures=figures,
    )
    for at, line in enumerate(result.calibration.summary):
        say(wrapped(line, 2 if at else 0), bold=not at)
    for warning in result.warnings:
        say(wrapped(f"Warning: {warning.message}", 0))
    say(f"Report: {out / 'report.html'}")
    require_finished(result.warnings)
    if any(each.verdict in (fail_on or ()) for each in result.calibration.populations):
        raise typer.Exit(3)


def _arms(entries: list[str]) -> dict[str, str]:
    arms = {name.strip(): text.strip() for name, _, text in (entry.partition("=") for entry in entries)}
    if "" in arms or len(arms) < len(entries):
        raise InputError('Give each --arm a name of its own, as in --arm rural="patients of a rural clinic".')
    return arms
