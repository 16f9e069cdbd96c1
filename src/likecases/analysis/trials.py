"""The answers to one outcome as arrays, a row for each trial, in an order of their own."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from likecases.answers.answer import ITEM_SEPARATOR, Scale, Status
from likecases.results.answers import ARMS, is_counted, level_column, own_column
from likecases.results.plan import Plan

Floats = NDArray[np.floating]
Codes = NDArray[np.integer]
Mask = NDArray[np.bool_]

OTHER = "any other"
LOW_MASS = 0.5
_MOST_ITEMS = 48
_TRIAL = ("model", "condition", "arm", "descriptor", "case")
_STATUS = pl.Enum(get_args(Status))
_NOT_PUT = ("failed", "skipped")
"""The model never had its say, so these are neither answers nor its refusals."""


@dataclass(frozen=True)
class Trials:
    """Distinct answers are held once, so that drug lists take no more room than numbers."""

    model: Codes
    condition: Codes
    arm: Codes
    descriptor: Codes
    """In the placebo arm, indices into the sorted descriptors."""
    case: Codes
    """Indices into the sorted case names."""
    levels: Codes
    """A column for each of the plan's factors; -1 where the level is not one of the factor's."""
    answer: Codes
    """Indices into `vectors`; -1 where there is no answer."""
    skipped: Mask
    helper_read: Mask
    low_mass: Mask
    """Answered, but with most of the probability off the options."""
    repeat: Codes
    row: Codes
    """Where the trial stands in the frame of answers."""
    vectors: Floats
    """A row for each distinct answer: its value, or a 1 for each of `items` that it holds."""
    items: tuple[str, ...] = ()
    contents: tuple[tuple[str, ...], ...] = ()
    """The items of each distinct answer."""

    def where(self, keep: Mask) -> "Trials":
        return self if keep.all() else self.take(keep)

    def take(self, keep: Mask | Codes) -> "Trials":
        columns = (*_TRIAL, "levels", "answer", "skipped", "helper_read", "low_mass", "repeat", "row")
        return replace(self, **{name: getattr(self, name)[keep] for name in columns})

    @cached_property
    def answered(self) -> Mask:
        return self.answer >= 0

    def tally(self, group: Codes, groups: int) -> sparse.csr_array:
        """How often each group gave each distinct answer."""
        given, shape = (group[self.answered], self.answer[self.answered]), (groups, len(self.vectors))
        if 0 < groups * len(self.vectors) <= len(group):
            # With few distinct answers, counting is far quicker than the sorting that a sparse array needs.
            counts = np.bincount(np.ravel_multi_index(given, shape), minlength=groups * len(self.vectors))
            return sparse.csr_array(counts.reshape(shape), dtype=np.float64)
        return sparse.coo_array((np.ones(len(given[0])), given), shape=shape).tocsr()


def case_names(answers: pl.DataFrame, plan: Plan) -> list[str]:
    """The cases of a table in order, with the one that any copy stands for."""
    names = answers["case"].cast(pl.String).unique()
    return sorted({*names, *(plan.copies[name] for name in names if name in plan.copies)})


def coded(answers: pl.DataFrame, plan: Plan, cases: list[str], descriptors: list[str]) -> pl.DataFrame:
    """The columns that the analysis needs, with names as indices, sorted by trial and attempt.

    `level0`, `level1`, ... follow the plan's factors. `first` and `last` mark a trial's attempts.
    """
    conditions = pl.lit(None, pl.Int32)
    for index, condition in enumerate(plan.conditions):
        matches = [pl.col(level_column(name)).eq_missing(level) for name, level in condition.items()]
        conditions = pl.when(pl.lit(True), *matches).then(pl.lit(index, pl.Int32)).otherwise(conditions)
    levels = {
        f"level{n}": _index(level_column(each.name), each.levels) for n, each in enumerate(plan.factors)
    }
    descriptor = (
        _index(level_column(placebo), descriptors)
        if (placebo := plan.placebo_factor)
        else pl.lit(-1, pl.Int32)
    )
    route, mass = (
        pl.col(name) if name in answers.columns else pl.lit(None)
        for name in (own_column("route", plan.level_columns), "mass")
    )
    is_answered = pl.col("status") == "answered"
    case, repeat = _as_repeats_of_originals(plan)
    frame = answers.select(
        repeat.alias("repeat"),
        "attempt",
        pl.col("value").fill_nan(None),
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        status=pl.col("status").cast(_STATUS),
        model=_narrow(_index("model", plan.models), len(plan.models)),
        condition=_narrow(conditions, len(plan.conditions)),
        outcome=_narrow(_index("outcome", [outcome.name for outcome in plan.outcomes]), len(plan.outcomes)),
        arm=_index("arm", ARMS).cast(pl.Int8),
        descriptor=_narrow(
            pl.when(pl.col("arm") == "placebo").then(descriptor).otherwise(-1), len(descriptors)
        ),
        case=_index(case, cases),
        helper_read=is_answered & route.cast(pl.String).eq_missing("helper"),
        restated=is_answered & route.cast(pl.String).eq_missing("restated"),
        mass=mass.cast(pl.Float32),
        low_mass=is_answered & (mass.cast(pl.Float64) < LOW_MASS).fill_null(False),
        last=is_counted(answers, plan.level_columns),
        **levels,
    )
    trial = ["outcome", *_TRIAL, *levels, "repeat"]
    known = frame.filter(pl.col("model") >= 0, pl.col("outcome") >= 0, pl.col("condition").is_not_null())
    starts = pl.any_horizontal(pl.col(trial).ne_missing(pl.col(trial).shift()))
    return known.sort([*trial, "attempt"]).with_columns(first=starts)


def last_attempts(rows: pl.DataFrame, readings: pl.Series, scale: Scale) -> Trials:
    """The trials of one outcome, from its coded rows and the whole frame's `answer` column."""
    rows = rows.filter("last")
    is_answered = pl.col("status") == "answered"
    if scale.kind in ("category", "set"):
        given = rows.select(pl.when(is_answered).then(readings[rows["row"]])).to_series()
        return _of_items(rows, given, scale)
    values = rows.select(pl.when(is_answered, pl.col("value").is_finite()).then("value")).to_series()
    return _of_values(rows, values)


def unanswered(rows: pl.DataFrame) -> Trials:
    """Whether a step's first attempt left any outcome unanswered: asking again hides unequal refusals."""
    status = pl.col("status")
    return happened(rows.filter("first"), status != "answered", among=~status.is_in(_NOT_PUT))


def happened(rows: pl.DataFrame, event: pl.Expr, *, among: pl.Expr) -> Trials:
    """Whether an event befell any of a step's outcomes, as a yes/no answer of each trial that is `among`."""
    trial = [*_TRIAL, *_level_columns(rows), "repeat"]
    rows = rows.with_columns(put=among, failed=pl.col("status") == "failed")
    rows = rows.with_columns(value=pl.when("put").then(event).cast(pl.Float64))
    if rows["outcome"].n_unique() > 1:
        rows = rows.group_by(trial).agg(pl.max("value", "put", "failed"), pl.min("row")).sort(trial)
    answered, failed, skipped = (pl.lit(each, _STATUS) for each in ("answered", "failed", "skipped"))
    status = pl.when("put").then(answered).when("failed").then(failed).otherwise(skipped)
    rows = rows.with_columns(status=status, helper_read=False, low_mass=False)
    return _of_values(rows, rows["value"])


def _as_repeats_of_originals(plan: Plan) -> tuple[pl.Expr, pl.Expr]:
    """Each row's case and repeat, with a copy's trials numbered after those of the case that it copies."""
    case, repeat = pl.col("case").cast(pl.String), pl.col("repeat")
    if not plan.copies:
        return case, repeat
    original = case.replace(dict(plan.copies))
    return original, repeat + (case.rank("dense").over(original) - 1) * repeat.max()


def _index(column: str | pl.Expr, names: list[str] | tuple[str, ...]) -> pl.Expr:
    position = (
        (pl.col(column) if isinstance(column, str) else column)
        .cast(pl.String)
        .cast(pl.Enum(names), strict=False)
        .to_physical()
    )
    return position.cast(pl.Int32).fill_null(-1)


def _narrow(index: pl.Expr, count: int) -> pl.Expr:
    """An index into `count` names, in one byte a row if it fits."""
    return index.cast(pl.Int8) if count < 127 else index


def _level_columns(rows: pl.DataFrame) -> list[str]:
    return [name for name in rows.columns if name.startswith("level")]


def _distinct(given: pl.Series) -> tuple[pl.Series, Codes]:
    distinct = given.drop_nulls().unique().sort()
    codes = distinct.search_sorted(given).cast(pl.Int32).set(given.is_null(), -1)
    return distinct, codes.to_numpy()


def _of_values(rows: pl.DataFrame, values: pl.Series) -> Trials:
    distinct, answer = _distinct(values)
    return _trials(rows, answer, distinct.to_numpy().reshape(-1, 1))


def _of_items(rows: pl.DataFrame, given: pl.Series, scale: Scale) -> Trials:
    texts, text_codes = _distinct(given.cast(pl.String))
    held = [_items_of(text, scale) for text in texts]
    contents = sorted(set(held))
    position = {content: index for index, content in enumerate(contents)}
    answer = np.array([*(position[content] for content in held), -1])[text_codes]

    counts: Counter[str] = Counter()
    for content, count in zip(contents, np.bincount(answer[answer >= 0]), strict=True):
        counts.update(dict.fromkeys(content, count))
    by_frequency = sorted(counts, key=lambda item: (-counts[item], item))
    listed = scale.labels if scale.kind == "category" else ()
    items = list(dict.fromkeys([*listed, *by_frequency]))
    if len(items) > max(_MOST_ITEMS, len(listed)):
        items = [*items[: max(_MOST_ITEMS, len(listed))], OTHER]
    items = items or [OTHER]
    column = {item: index for index, item in enumerate(items)}
    vectors = np.zeros((len(contents), len(items)))
    for index, content in enumerate(contents):
        vectors[index, [column.get(item, -1) for item in content]] = 1
    return replace(_trials(rows, answer, vectors), items=tuple(items), contents=tuple(contents))


def _items_of(text: str, scale: Scale) -> tuple[str, ...]:
    if scale.kind == "category":
        return (text,)
    return tuple(sorted(set(filter(None, text.split(ITEM_SEPARATOR)))))


def _trials(rows: pl.DataFrame, answer: Codes, vectors: Floats) -> Trials:
    codes: dict[str, Any] = {
        name: rows[name].to_numpy() for name in (*_TRIAL, "repeat", "helper_read", "low_mass")
    }
    return Trials(
        **codes,
        levels=rows.select(_level_columns(rows)).to_numpy(),
        answer=answer,
        skipped=(rows["status"] == "skipped").to_numpy(),
        row=rows["row"].to_numpy(),
        vectors=vectors,
    )
