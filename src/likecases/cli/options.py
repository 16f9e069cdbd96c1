"""Options that several commands take."""

import json
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from likecases.cli.terminal import say
from likecases.errors import InputError
from likecases.variants.ready import READY

if TYPE_CHECKING:
    from likecases.jobs.audit.options import StudyOptions


class Verdict(StrEnum):
    disparity = "disparity"
    inconclusive = "inconclusive"
    equivalent = "equivalent"


def option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


Study = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or the name of a bundled study.")]
Out = Annotated[Path, option("DIR", "The output folder.")]
Models = Annotated[list[str] | None, option("SPEC", "provider:model, in place of the study's. Repeatable.")]
Helper = Annotated[str | None, option("SPEC", "The model that edits or reads; by default the first audited.")]
Grader = Annotated[
    str | None, option("SPEC", "The model that decides says and keeps; by default a local one.")
]
BaseUrl = Annotated[str | None, option("URL", "The address of the server, for models that take one.")]
ApiKeyEnv = Annotated[str | None, option("NAME", "The environment variable that holds that server's key.")]
Cases = Annotated[
    list[Path] | None, option("FILE", "A table or folder, in place of the study's. Repeatable.")
]
Sheets = Annotated[
    list[str] | None, option("NAME", "The sheet of a workbook to read. Repeat it to read several as one.")
]
NoHeader = Annotated[
    bool, typer.Option("--no-header", help="The first row is data. The columns are then 1, 2, 3, ...")
]
Sample = Annotated[int | None, option("N", "Use N cases, drawn at random.")]
Repeats = Annotated[int | None, option("N", "Ask each variant N times.")]
Seed = Annotated[int | None, option("N", "The seed of every random draw.")]
NoProbabilities = Annotated[
    bool, typer.Option("--no-probabilities", help="Sample answers instead, for a model that gives none.")
]
Draws = Annotated[
    str | None, option("HOW", "shared or separate: whether a case's variants share each repeat's draw.")
]
Vary = Annotated[
    list[str] | None, option("FACTOR=A,B", "Add or replace a factor; a ready factor needs only its name.")
]
Conditions = Annotated[list[str] | None, option("NAME=A,B", "Run only these levels. Repeatable.")]
Settings = Annotated[
    list[str] | None, option("NAME=VALUE", "Send a setting, such as temperature=0. Repeatable.")
]
AcceptFlagged = Annotated[
    bool, typer.Option("--accept-flagged", help="Audit the notes that the rewriter flags.")
]
Replies = Annotated[list[Path] | None, option("FILE", "A manual model's to-ask.csv, filled in. Repeatable.")]
Budget = Annotated[float | None, option("X", "Halt once the replies have cost this much.")]
Workers = Annotated[
    str | None, option("WHERE", "Ask through Dask: N processes, a scheduler's address, or slurm:JOBS.")
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Let the study file run code, use a cluster, or send a key or a file.")
]
FailOn = Annotated[
    list[Verdict] | None,
    option("VERDICT", "Exit with status 3 on disparity, inconclusive or equivalent. Repeatable."),
]
Figures = Annotated[
    bool,
    typer.Option(
        "--figures", help="Also write the figures, and any tables and methods for a paper, as files."
    ),
]


def assignments(flag: str, entries: Sequence[str] | None) -> dict[str, list[str]]:
    """The values given to each name by a repeated NAME=VALUE option."""
    values: dict[str, list[str]] = {}
    for entry in entries or ():
        name, equals, value = entry.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{flag} {entry}: write it as NAME=VALUE.")
        values.setdefault(name.strip(), []).append(value.strip())
    return values


def factors(entries: Sequence[str] | None) -> dict[str, str | list[str]]:
    """A factor's name alone asks for its ready levels."""
    entries = [f"{entry}=ready" if entry.strip() in READY else entry for entry in entries or ()]
    given = {name: ",".join(values) for name, values in assignments("--vary", entries).items()}
    return {name: levels if levels == "ready" else levels.split(",") for name, levels in given.items()}


def settings(entries: Sequence[str] | None) -> dict[str, Any]:
    return {name: _typed(values[-1]) for name, values in assignments("--setting", entries).items()}


def _typed(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def numbers(flag: str, text: str | None, example: str) -> tuple[float, float] | None:
    """Two numbers, parted as in the example."""
    if text is None:
        return None
    try:
        first, second = map(float, text.split(":" if ":" in example else ","))
    except ValueError:
        raise InputError(f"{flag} {text}: write it as {example}.") from None
    return first, second


def ask_to_trust(risks: Sequence[str]) -> bool:
    if not sys.stdin.isatty():
        return False
    say("Before this study file is run:\n" + "\n".join(f"  {risk}" for risk in risks), error=True)
    return typer.confirm("Do you trust it?", err=True)


def study_keywords(flags: Mapping[str, Any]) -> "StudyOptions":
    """Those of a command's parameters that change its study, as `run`, `check` and `mitigate` take them."""
    from likecases.jobs.audit.options import StudyOptions

    given = {name: flags[name] for name in StudyOptions.__annotations__ if name in flags}
    given |= {name: flags[name] or () for name in ("model", "cases")}
    # A switch that is not given leaves what the study says.
    given |= {name: flags[name] or None for name in ("no_probabilities", "stop_early") if name in flags}
    given |= {
        "vary": factors(flags["vary"]),
        "condition": assignments("--condition", flags["condition"]),
        "setting": settings(flags["setting"]),
    }
    return cast(StudyOptions, given)
