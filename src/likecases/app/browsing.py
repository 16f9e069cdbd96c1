"""An audit's cases, ranked by how far their variants' answers lie apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from likecases.answers.answer import ITEM_SEPARATOR
from likecases.jobs.audit.result import Audit
from likecases.rendering.naming import capitalised
from likecases.results.answers import Answers, by_column, counted, level_column
from likecases.results.plan import Factor, Outcome, Plan, in_words

UNANSWERED = "unanswered"
"""As a filter: any status but `answered` and `skipped`."""
BETWEEN = "\x1f"
"""Joins the levels of a variant."""


@dataclass(frozen=True)
class View:
    """What is looked at, and which cases are wanted."""

    model: str
    condition: Mapping[str, str]
    outcome: Outcome
    group: tuple[Factor, str] | None = None
    status: str | None = None
    least_gap: float = 0
    """In the outcome's own unit, in which a share runs from 0 to 1."""
    case: str = ""
    """A part of the case's id."""


def outcome_names(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """Each outcome's label, or its name where that is lacking or shared."""
    uses = Counter(each.label for each in outcomes)
    return {
        each.name: capitalised(each.label if each.label and uses[each.label] == 1 else in_words(each.name))
        for each in outcomes
    }


def varied(plan: Plan) -> list[Factor]:
    return [factor for factor in plan.factors if not factor.observed and len(factor.levels) > 1]


def asked(audit: Audit, view: View) -> Answers:
    """The answers that count, of one model under one condition."""
    levels = by_column(view.condition)
    same = (pl.col(name) == level for name, level in levels.items())
    return counted(audit.answers).filter(pl.col("model") == view.model, *same)


def ranked_cases(audit: Audit, view: View) -> pl.DataFrame:
    """The wanted cases, widest gap first: the `lowest` and `highest` side, their means, and the `gap`.

    The sides are the variants, or else the chosen group and those that it is compared with. Where the answers
    are options or lists, a mean is the share of the `item` in which the sides differ most.
    """
    rows = asked(audit, view).filter(pl.col("outcome") == view.outcome.name, pl.col("arm") == "main")
    in_group = pl.col(level_column(view.group[0].name)) == view.group[1] if view.group else pl.lit(True)
    rows = rows.select("case", "status", "answer", "value", side=_side(audit.plan, view), in_group=in_group)
    is_unanswered = ~pl.col("status").is_in(["answered", "skipped"])
    has_status = is_unanswered if view.status == UNANSWERED else pl.col("status") == (view.status or "")
    cases = rows.group_by("case").agg(
        unanswered=is_unanswered.sum(),
        wanted=(pl.col("in_group") & (has_status if view.status else pl.lit(True))).any(),
    )
    return (
        cases.filter(
            "wanted", pl.col("case").str.to_lowercase().str.contains(view.case.lower(), literal=True)
        )
        .join(_gaps(rows, view.outcome), on="case", how="left")
        # A gap of 0.7 - 0.6 is at least 0.1, although its float is not.
        .filter(pl.col("gap").fill_null(0) >= view.least_gap - 1e-9)
        .sort(
            "gap",
            "unanswered",
            pl.col("case").cast(pl.Int64, strict=False),
            "case",
            descending=[True, True, False, False],
            nulls_last=True,
        )
    )


def _side(plan: Plan, view: View) -> pl.Expr:
    """A group is set against the reference, and the reference against all the others."""
    if view.group is None or view.group[0].observed:
        columns = [level_column(factor.name) for factor in varied(plan)]
        return pl.concat_str(columns, separator=BETWEEN) if columns else pl.lit("")
    (factor, level), column = view.group, pl.col(level_column(view.group[0].name))
    if level == factor.levels[0] and len(factor.levels) > 2:
        return pl.when(column == level).then(column).otherwise(pl.lit("the others"))
    return pl.when(column.is_in([level, *factor.levels[: 1 + (level == factor.levels[0])]])).then(column)


def _gaps(rows: pl.DataFrame, outcome: Outcome) -> pl.DataFrame:
    answered = rows.filter(pl.col("status") == "answered", pl.col("side").is_not_null())
    if outcome.scale.kind in ("category", "set"):
        means = _shares(answered, is_list=outcome.scale.kind == "set")
    else:
        means = (
            answered.drop_nulls("value").group_by("case", "side").agg(mean=pl.mean("value"), item=pl.lit(""))
        )
    return (
        means.sort("mean", "side")
        .group_by("case", "item")
        .agg(
            lowest=pl.first("side"),
            low=pl.first("mean"),
            highest=pl.last("side"),
            high=pl.last("mean"),
            gap=pl.when(pl.len() > 1).then(pl.last("mean") - pl.first("mean")),
        )
        .sort("gap", "item", descending=[True, False], nulls_last=True)
        .unique("case", keep="first")
    )


def _shares(answered: pl.DataFrame, *, is_list: bool) -> pl.DataFrame:
    """How often each side of a case gave each item that any side of it gave."""
    items = pl.col("answer").str.split(ITEM_SEPARATOR).list.unique() if is_list else pl.concat_list("answer")
    given = answered.select("case", "side", item=items).explode("item").filter(pl.col("item") != "")
    return (
        answered.group_by("case", "side")
        .len("answers")
        .join(given.select("case", "item").unique(), on="case")
        .join(given.group_by("case", "side", "item").len("times"), on=["case", "side", "item"], how="left")
        .select("case", "side", "item", mean=pl.col("times").fill_null(0) / pl.col("answers"))
    )
