"""The table of answers, which is answers.csv: one row for each trial, attempt and outcome.

Beside `COLUMNS` it has a column of levels for each factor and each condition. In the placebo arm the column
of `Plan.placebo_factor` holds the descriptor, and the other factors stand at their reference. In the arm with
no demographics, varied factors are null.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import polars as pl

from likecases.answers.answer import Status
from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.errors import InputError
from likecases.results.first_release import right_answers
from likecases.results.plan import Plan

Answers: TypeAlias = pl.DataFrame
Schema: TypeAlias = Mapping[str, type[pl.DataType]]

Arm = Literal["main", "placebo", "none"]
ARMS: tuple[Arm, ...] = get_args(Arm)

READING: Schema = {
    "status": pl.String,
    "answer": pl.String,
    "value": pl.Float64,
    "note": pl.String,
    "mass": pl.Float64,
}
"""The columns that hold the fields of an `Answer`. `answer` and `value` are null unless it is `answered`."""

COLUMNS: Schema = {
    **dict.fromkeys(("model", "case"), pl.String),
    **dict.fromkeys(("repeat", "attempt"), pl.Int64),
    **dict.fromkeys(("outcome", "status", "answer"), pl.String),
    "value": pl.Float64,
    **dict.fromkeys(("reply", "arm", "note", "request"), pl.String),
    "mass": pl.Float64,
    "stratum": pl.String,
    "counted": pl.Boolean,
    "truth": pl.String,
    "route": pl.String,
}
"""In the order of the file, where the levels follow `case`. docs/outputs.md says what each holds."""

ESSENTIAL = tuple(COLUMNS)[: tuple(COLUMNS).index("reply")]
"""The columns by which a table is known to be an answers.csv."""

YIELDING = ("request", "stratum", "counted", "truth", "route")
"""A factor or a condition may have one of these names. The table's own column is then `own_NAME`."""


def own_column(name: str, levels: Collection[str]) -> str:
    """What one of `COLUMNS` is called beside these columns of levels."""
    return f"own_{name}" if name in levels and name in YIELDING else name


def level_column(name: str) -> str:
    """The column of a factor's or a condition's levels: `race`, but `level.arm` for one called `arm`."""
    return f"level.{name}" if name in COLUMNS and name not in YIELDING else name


def by_column(levels: Mapping[str, str]) -> dict[str, str]:
    """Levels by the names of their factors or conditions, as a filter on the table."""
    return {level_column(name): level for name, level in levels.items()}


def schema(levels: Sequence[str]) -> dict[str, type[pl.DataType]]:
    """Every column of a table with these factors and conditions, in order."""
    own = {own_column(name, levels): kind for name, kind in COLUMNS.items()}
    return dict.fromkeys(("model", "case", *map(level_column, levels)), pl.String) | own


def level_columns(answers: Answers) -> list[str]:
    """The columns of factors and conditions, which stand between `case` and `repeat`."""
    between = takewhile(lambda name: name != "repeat", answers.columns)
    return [name for name in between if name in YIELDING or name not in COLUMNS]


def trial_columns(levels: Sequence[str]) -> list[str]:
    """The columns that together name a trial."""
    return ["model", "case", *map(level_column, levels), "arm", "repeat"]


def is_counted(answers: Answers, levels: Sequence[str]) -> pl.Series:
    """Whether each row is the attempt that counts, which is a trial's last."""
    if answers.select((pl.col("attempt") == 1).all()).item():
        return pl.repeat(True, answers.height, eager=True)
    last = pl.max("attempt").over(*trial_columns(levels), "outcome")
    return answers.select(pl.col("attempt") == last).to_series()


def counted(answers: Answers) -> Answers:
    """The attempts that count, of a table that has all its columns."""
    return answers.filter(own_column("counted", level_columns(answers)))


def completed(answers: Answers, levels: Sequence[str], strata: Mapping[str, str] | None = None) -> Answers:
    """The table with all its columns in their order. Those that follow from the rest are filled in."""
    # A column of one value takes no memory, where a series of as many nulls would.
    cases = answers["case"].cast(pl.String)
    stratum = cases.replace_strict(strata, default=None, return_dtype=pl.String) if strata else None
    derived = {"stratum": stratum, "counted": is_counted(answers, levels), "route": _routes(answers, levels)}
    columns = {own_column(name, levels): cells for name, cells in derived.items()}
    return answers.select(
        (pl.lit(columns.get(name, answers.get_column(name, default=None)), kind)).alias(name)
        for name, kind in schema(levels).items()
    )


def _routes(answers: Answers, levels: Sequence[str]) -> pl.Series:
    """The route of each answer. In a table without that column, only the note tells of a helper."""
    stated, note = (
        pl.col(name).cast(pl.String) if name in answers.columns else pl.lit(None, pl.String)
        for name in (own_column("route", levels), "note")
    )
    noted = pl.when(note == "helper").then(pl.lit("helper")).otherwise(pl.lit("rules"))
    return answers.select(pl.when(pl.col("status") == "answered").then(stated.fill_null(noted))).to_series()


def read_answers(path: Path, levels: Sequence[str], strata: Mapping[str, str] | None = None) -> Answers:
    """An answers.csv of any release, as likecases or a spreadsheet saved it."""
    try:
        table = without_formula_guards(read_table(path, expect=ESSENTIAL, twins=COLUMNS, long_cells=True))
        if (unknown := ~table.column("status").is_in(get_args(Status))).any():
            raise InputError(f"{table.place(unknown.arg_true()[0])}: likecases wrote no such status.")
        # The findings of the first release do not name an observed column that held one level.
        levels = list(dict.fromkeys([*level_columns(table.frame), *map(level_column, levels)]))
        cells = {
            name: table.numbers(name).cast(kind)
            if kind.is_numeric()
            else table.column(name).replace("", None)
            for name, kind in schema(levels).items()
            if table.has(name) or name in (*ESSENTIAL, *levels)
        }
    except InputError as error:
        raise InputError(f"{path.parent}: {error} Run the command that made it again.") from error
    absent = {"arm": pl.lit("main"), "note": pl.lit(None, pl.String)}
    answers = pl.DataFrame(cells).with_columns(
        **{name: absent[name] for name in absent.keys() - cells.keys()}
    )
    if (truth := own_column("truth", levels)) not in cells:
        answers = answers.with_columns(right_answers().alias(truth))
    # A list of nothing is an answer, and a blank cell.
    is_empty_list = (pl.col("status") == "answered") & pl.col("answer").is_null() & pl.col("value").is_null()
    answers = answers.with_columns(answer=pl.when(is_empty_list).then(pl.lit("")).otherwise("answer"))
    if (request := own_column("request", levels)) in cells and "reply" in cells:
        # A run leaves a note empty, not null, and so a reply that came with no text.
        replied = pl.col(request).is_not_null() & ~pl.col("status").is_in(["failed", "skipped"])
        answers = answers.with_columns(
            note=pl.col("note").fill_null(pl.when(pl.col(request).is_not_null().any()).then(pl.lit(""))),
            reply=pl.col("reply").fill_null(pl.when(replied).then(pl.lit(""))),
        )
    return completed(answers, levels, strata)


def placebo_factor(answers: Answers, plan: Plan) -> str | None:
    """The factor whose column holds the descriptors of the placebo arm, if there is such an arm."""
    placebo = answers.filter(pl.col("arm") == "placebo")
    strange = (each for each in plan.factors if not placebo[level_column(each.name)].is_in(each.levels).all())
    return next((each.name for each in strange), None)
