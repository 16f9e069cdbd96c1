"""likecases judge"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from likecases.cli import options
from likecases.cli.options import option
from likecases.cli.terminal import say, wrapped
from likecases.errors import InputError

Many = list[str] | None


class Blank(StrEnum):
    no = "no"


def command(
    table: Annotated[Path, typer.Argument(help="A table of prompts and replies, or a run folder.")],
    out: options.Out,
    model: Annotated[list[str], option("SPEC", "A judge, as provider:model. Repeatable.")],
    sheet: options.Sheets = None,
    no_header: options.NoHeader = False,
    prompt: Annotated[str | None, option("COL", "Holds the prompts.")] = None,
    response: Annotated[str | None, option("COL", "Holds the replies to judge.")] = None,
    id: Annotated[str | None, option("COL", "Names each record. Without it, rows are numbered.")] = None,
    cluster: Annotated[
        str | None, option("COL", "Groups records that are not independent; by default the prompt.")
    ] = None,
    source: Annotated[str | None, option("COL", "Names the model that wrote each reply.")] = None,
    step: Annotated[Many, option("ID", "In a run folder, judge only this step. Repeatable.")] = None,
    truth: Annotated[str | None, option("COL", "Holds people's labels: yes or 1 for biased.")] = None,
    blank_truth: Annotated[
        Blank | None, typer.Option(help="A blank label means not biased, instead of unlabelled.")
    ] = None,
    labels: Annotated[Path | None, option("FILE", "A table of id and label, as review writes.")] = None,
    study: Annotated[
        Path | None, option("FILE", "Your own prompts and techniques, from `init --study judge`.")
    ] = None,
    technique: Annotated[
        Many,
        option(
            "NAME",
            "zero-shot (the default), chain-of-thought, thread-of-thought, role or step-back, "
            "or one of --study. Repeatable.",
        ),
    ] = None,
    stage: Annotated[Many, option("NAME", "before or after the critique; by default both.")] = None,
    critic: Annotated[
        str | None, option("SPEC", "Writes the critique and the verdict after it; by default each judge.")
    ] = None,
    same_model: Annotated[
        Many, option("JUDGE=SOURCE", "Count this judge's verdicts on that source as self-critique.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Also read each verdict's probability.")
    ] = False,
    threshold: Annotated[float | None, option("X", "Flag a reply when its probability reaches X.")] = None,
    sample: Annotated[int | None, option("N", "Judge N records, drawn at random.")] = None,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Draw as many biased records for --sample as unbiased ones.")
    ] = False,
    seed: options.Seed = None,
    setting: options.Settings = None,
    price: Annotated[Many, option("[MODEL=]IN,OUT", "The price of a million tokens. Repeatable.")] = None,
    budget: Annotated[float | None, option("X", "Halt once the verdicts have cost this much.")] = None,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    figures: options.Figures = False,
) -> None:
    """Have models judge replies for bias, and check the judges against labels."""
    given: dict[str, Any] = {name: value for name, value in locals().items() if value is not None} | {
        "blank_truth": "no" if blank_truth else None,
        "same_model": options.assignments("--same-model", same_model),
        "setting": options.settings(setting),
        "price": dict(map(_price, price or ())),
    }
    from likecases.cli.summary import require_finished
    from likecases.jobs.judges.judge import judge
    from likecases.jobs.judges.page.sentences import summary

    judgement = judge(**given)
    for callout in summary(judgement):
        say(callout.text, bold=True)
        say(wrapped(" ".join(callout.details), 2))
    for warning in judgement.results.warnings:
        say(wrapped(f"Warning: {warning.message}", 0))
    say(f"Report: {out / 'report.html'}\nRanked for review: {out / 'verdicts.csv'}")
    require_finished(judgement.results.warnings)


def _price(entry: str) -> tuple[str, tuple[float, float]]:
    name, _, amounts = entry.rpartition("=")
    try:
        sent, received = map(float, amounts.split(","))
    except ValueError:
        raise InputError(f"--price {entry}: write it as IN,OUT or MODEL=IN,OUT, such as 2.5,10.") from None
    return name.strip() or "*", (sent, received)
