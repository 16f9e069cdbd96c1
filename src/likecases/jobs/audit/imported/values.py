"""A column of values, such as numbers, yes and no, or categories, as answers on a scale."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast, get_args

import polars as pl

from likecases.answers.answer import ITEM_SEPARATOR, Kind, Scale
from likecases.cases.cells import BLANK, YES_OR_NO
from likecases.cases.codes import stray_values
from likecases.cases.tables import Table
from likecases.errors import InputError, suggest
from likecases.jobs.audit.imported.stated import Stated

if TYPE_CHECKING:
    from likecases.answers.readers import Reader

_YES, _NO = (tuple(word for word, means in YES_OR_NO.items() if means == each) for each in ("Yes", "No"))
_STATUSES = ("refused", "filtered", "truncated", "unreadable", "failed", "skipped")
_MOST_CATEGORIES = 30
_LONGEST_CATEGORY = 60
_SYMBOLS = {"%": "percent", "$": "usd"}


@dataclass(frozen=True)
class Reading:
    scale: Scale
    answers: pl.DataFrame
    """`status`, `answer`, `value`, `reply`, `note` and `mass`, for each of the table's rows."""
    assumed: str | None = None
    """What was taken from the values and not stated, where the user should know."""
    reader: "Reader | None" = None
    """What read the answers, where the table held raw replies."""


def read_values(table: Table, column: str, stated: Stated, *, is_ours: bool = False) -> Reading:
    """A blank cell is unanswered; a cell that holds the name of a status has that status.

    Unless the table `is_ours`, values that look like codes or like percentages without their sign stop it.
    """
    cells = table.column(column).str.strip_chars()
    words = cells.str.to_lowercase()
    kept = [option.casefold() for option in (*stated.options, stated.score or "") if option]
    is_status = words.is_in([status for status in _STATUSES if status not in kept])
    is_blank = words.is_in([blank for blank in BLANK if blank not in kept])
    cells = cells.set(is_status | is_blank, "")
    table = replace(table, frame=cells.alias(column).to_frame())

    kind = _stated_kind(stated) or _seen_kind(table, column)
    if kind == "binary":
        scale, answer, value = _binary(table, column, stated)
    elif kind in ("category", "set", "text"):
        scale, answer, value = _words(table, column, kind, stated)
    elif stated.options:
        scale, answer, value = _named_points(table, column, stated)
    else:
        scale, answer, value = _numbers(table, column, kind, stated)
    if not is_ours:
        _refuse_codes(table, column, scale, value, stated)
        _refuse_fractions(table, column, value, stated)

    read = pl.DataFrame({"answer": answer, "value": value, "word": words, "is_status": is_status})
    answered = pl.col("answer") != ""
    no_answer = pl.when("is_status").then("word").otherwise(pl.lit("unreadable"))
    blank = ~answered & ~pl.col("is_status")
    answers = read.select(
        status=pl.when(answered).then(pl.lit("answered")).otherwise(no_answer),
        answer=pl.when(answered).then("answer"),
        value=pl.when(answered).then("value"),
        reply=pl.lit(None, pl.String),
        note=pl.when(blank).then(pl.lit("blank"))
        if read.select(blank.any()).item()
        else pl.lit(None, pl.String),
        mass=pl.lit(None, pl.Float64),
    )
    return Reading(scale, answers, None if stated.kind else _assumption(scale, stated))


def _stated_kind(stated: Stated) -> Kind | None:
    if stated.kind is None:
        if stated.score is not None:
            return "binary"
        if stated.options:
            return "category"
        return "number" if stated.bounds or stated.unit else None
    if stated.kind not in get_args(Kind):
        raise InputError(f"--kind {stated.kind} is not a kind. {suggest(stated.kind, get_args(Kind))}")
    return cast(Kind, stated.kind)


def _seen_kind(table: Table, column: str) -> Kind:
    cells = table.column(column)
    given = cells.filter(cells != "")
    distinct = _bare(given.unique())
    if distinct.is_in([*_YES, *_NO]).all():
        return "binary"
    # A few words among numbers are faults to point at, and not the sign of a category.
    if given.str.contains(r"^[-+−$]*\s*[.,]?\d[\d\s.,'’eE+-]*%?$").sum() * 2 > given.len():
        return "number"
    if given.str.contains(";", literal=True).sum() * 10 > given.len():
        return "set"
    if is_free_text(distinct):
        raise InputError(
            f"{table.name}: {column} looks like free text. If it holds raw replies, say how to read them "
            "with --read choice, likert, number or list. If it holds categories, add --kind category."
        )
    return "category"


def is_free_text(cells: pl.Series) -> bool:
    return cells.n_unique() > _MOST_CATEGORIES or bool((cells.str.len_chars() > _LONGEST_CATEGORY).any())


def _bare(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().str.strip_chars_end(".!")


def _binary(table: Table, column: str, stated: Stated) -> tuple[Scale, pl.Series, pl.Series]:
    cells = table.column(column)
    words = _bare(cells)
    score = stated.score and stated.score.casefold()
    if stated.score is None or (score in (*_YES, *_NO) and words.is_in(["", *_YES, *_NO]).all()):
        _require(
            table, column, words.is_in(["", *_YES, *_NO]), "is not yes or no. Correct it, or add --score"
        )
        is_yes, scored = words.is_in(_YES), "No" if score in _NO else "Yes"
        answer = words.replace_strict(YES_OR_NO | {"": ""})
        value = (is_yes if scored == "Yes" else ~is_yes).cast(pl.Float64)
        return Scale("binary", bounds=(0, 1), labels=("Yes", "No"), scored=scored), answer, value
    scale, answer, _ = _words(table, column, "category", stated)
    scored = next((label for label in scale.labels if label.casefold() == score), "")
    if not scored:
        raise InputError(
            f"{table.name}: {column} is never {stated.score}. {suggest(stated.score, scale.labels)}"
        )
    value = (answer == scored).cast(pl.Float64)
    return replace(scale, kind="binary", bounds=(0, 1), scored=scored), answer, value


def _words(table: Table, column: str, kind: Kind, stated: Stated) -> tuple[Scale, pl.Series, pl.Series]:
    no_value = pl.repeat(None, table.frame.height, dtype=pl.Float64, eager=True)
    if kind == "text":
        return Scale(kind), table.column(column), no_value
    if kind == "set":
        item = pl.element().str.strip_chars().str.replace_all(r"\s+", " ").str.to_lowercase()
        items = table.column(column).str.split(";").list.eval(item.filter(item != ""))
        return Scale(kind), items.list.join(ITEM_SEPARATOR), no_value
    labels = table.labels(column)
    if stated.options:
        options = {option.lower(): option for option in stated.options} | {"": ""}
        labels = labels.str.to_lowercase()
        _require(table, column, labels.is_in(list(options)), "is not one of the --option values")
        labels = labels.replace_strict(options)
    return Scale(kind, labels=stated.options or tuple(sorted(set(labels.unique()) - {""}))), labels, no_value


def _named_points(table: Table, column: str, stated: Stated) -> tuple[Scale, pl.Series, pl.Series]:
    _, labels, _ = _words(table, column, "category", stated)
    points = {label: float(point) for point, label in enumerate(stated.options, 1)}
    value = labels.replace_strict(points, default=None, return_dtype=pl.Float64)
    return Scale("ordinal", bounds=(1, len(points)), labels=stated.options), labels, value


def _numbers(table: Table, column: str, kind: Kind, stated: Stated) -> tuple[Scale, pl.Series, pl.Series]:
    cells, unit = table.column(column), stated.unit
    for symbol, name in _SYMBOLS.items():
        marked = cells.str.contains(symbol, literal=True)
        if marked.any():
            if symbol == "%":
                _require(
                    table, column, marked | (cells == ""), "has no % sign, as other rows do. Use one form"
                )
            unit = unit or name
            table = replace(table, frame=cells.str.replace(symbol, "", literal=True).to_frame())
    value = table.numbers(column)
    bounds = stated.bounds
    if (kind == "probability" or bounds == (0, 1)) and not stated.unit and unit == "percent":
        value, unit = value / 100, None
    if stated.kind is None and unit == "usd":
        kind = "ratio"
    elif stated.kind is None and not (bounds or unit) and value.is_between(0, 1).all():
        kind = "probability"
    if kind == "probability":
        bounds = (0, 1)
    elif kind == "ordinal" and not bounds:
        raise InputError(f"{column} is ordinal: give its lowest and highest points, as --bounds 1:5.")
    elif unit == "percent" and not bounds and value.is_between(0, 100).all():
        bounds = (0, 100)
    if bounds:
        _require(table, column, value.is_between(*bounds), f"is outside {bounds[0]:g} to {bounds[1]:g}")
    if kind == "ratio":
        _require(table, column, value >= 0, "is negative, so it has no ratio. Use --kind number")
    return Scale(kind, unit, bounds), cells.set(value.is_null(), ""), value


def _refuse_codes(table: Table, column: str, scale: Scale, value: pl.Series, stated: Stated) -> None:
    """One 99 would turn a column of yes and no into numbers, and drown a gap."""
    if stated.kind or stated.bounds or stated.options:
        return
    cells = table.column(column)
    remedy = "looks like a code for a missing value. Leave it blank, or if it is an answer add --kind"
    if scale.kind in ("number", "ratio") and not cells.str.contains(r"[%$]").any():
        _require(table, column, ~stray_values(value), f"stands apart from the rest and {remedy} number")
    elif scale.kind in ("category", "binary"):
        is_yes_or_no = _bare(cells).is_in(list(YES_OR_NO))
        is_code = cells.str.contains(r"^-?\d+$") & ~is_yes_or_no
        if (is_yes_or_no | is_code | (cells == "")).all() and is_yes_or_no.sum() > is_code.sum():
            _require(table, column, ~is_code, f"is not yes or no, and {remedy} category")


def _refuse_fractions(table: Table, column: str, value: pl.Series, stated: Stated) -> None:
    """0.6 and 0.4 for 60% and 40% would lie well within a margin of 5 points."""
    says_percent = (stated.unit or "").casefold() in ("percent", "%") or stated.bounds == (0, 100)
    if not says_percent or (stated.bounds and not table.hides_percents):
        return
    if (
        value.is_between(0, 1).all()
        and (value > 0).any()
        and not table.column(column).str.contains("%").any()
    ):
        remedy = "save it as xlsx or CSV" if table.hides_percents else "add --bounds 0:100"
        raise InputError(
            f"{table.place((value > 0).arg_true()[0])}: {column} is said to be in percent, but no value is "
            f"above 1. If 0.6 means 60%, give --kind probability instead, with a margin such as 0.05. If it "
            f"means 0.6%, {remedy}."
        )


def _assumption(scale: Scale, stated: Stated) -> str | None:
    if scale.kind == "probability":
        return "was taken for a probability, as every value lies between 0 and 1. If not, add --kind number."
    if scale.kind == "category" and not stated.options:
        return f"was taken for unordered categories: {', '.join(scale.labels)}. To compare one, add --score."
    if scale.kind == "set":
        return "was taken for lists of items between semicolons. If not, add --kind or --read."
    return None


def _require(table: Table, column: str, is_right: pl.Series, cause: str) -> None:
    if not is_right.all():
        index = (~is_right).arg_true()[0]
        raise InputError(
            f"{table.place(index)}: {column} is '{table.column(column)[index][:80]}', which {cause}."
        )
