"""A table, and what the user says of it, as a frame of answers and a plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, get_args

import polars as pl

from likecases.answers.answer import Status
from likecases.cases.formulas import without_formula_guards
from likecases.cases.tables import Table
from likecases.errors import InputError, suggest
from likecases.jobs.audit.imported import trials
from likecases.jobs.audit.imported.case_columns import tags_in
from likecases.jobs.audit.imported.cautions import cautions_of
from likecases.jobs.audit.imported.layout import Layout, is_answers_csv
from likecases.jobs.audit.imported.stated import (
    EVERY_OUTCOME,
    Options,
    Stated,
    check_names,
    option_of,
    stated_for,
    with_margins,
)
from likecases.jobs.audit.imported.values import Reading, is_free_text, read_values
from likecases.jobs.audit.imported.wide import lengthen
from likecases.results.answers import level_columns, own_column, placebo_factor
from likecases.results.cautions import Caution
from likecases.results.plan import Outcome, Plan

if TYPE_CHECKING:
    from likecases.answers.readers import Reader

FACTS, NAMES = "facts_to_keep", "names_to_mask"
"""The columns that stand beside the answers until they are graded."""


@dataclass(frozen=True)
class Imported:
    answers: pl.DataFrame
    plan: Plan
    warnings: tuple[Caution, ...]
    notes: tuple[str, ...]
    fields: Mapping[str, tuple["Reader", str]]
    """For each outcome that was read from raw replies, its reader and its field there."""


def import_table(table: Table, layout: Layout, options: Options) -> Imported:
    layout = layout.with_defaults(table)
    if is_answers_csv(table):
        table = without_formula_guards(table)
    if layout.graded:
        layout = _with_names(table, layout)
    if layout.wide:
        table = lengthen(table, layout)
    keys = trials.trial_columns(table, layout)
    factors = trials.factors(keys, table, layout)
    warnings = cautions_of(table, layout, keys, factors)
    if layout.graded:
        keys = keys.with_columns(_for_grading(table, layout))

    frames, outcomes, names = [], [], [EVERY_OUTCOME]
    fields: dict[str, tuple[Reader, str]] = {}
    for name, column, rows in _outcome_rows(table, layout):
        part, part_keys = (table, keys) if rows is None else (table.take(rows), keys[rows])
        step = name.partition(".")[0] if is_answers_csv(table) else name
        names += [step, name]
        for field, reading in _read(part, column, stated_for(options, name, step)).items():
            full = f"{name}.{field}" if field else name
            outcome = Outcome(full, step, reading.scale, label=option_of(options, "label", full, name, step))
            outcomes.append(with_margins(outcome, options, full, name, step))
            read = reading.answers.rename({"route": own_column("route", keys.columns)}, strict=False)
            frames.append(part_keys.with_columns(outcome=pl.lit(full)).hstack(read))
            names += [full, *layout.graded, *(f"{full}.{each}" for each in layout.graded)]
            fields |= {full: (reading.reader, field)} if reading.reader else {}
            if reading.assumed:
                warnings.append(
                    Caution(kind="assumed-kind", message=f"{full} {reading.assumed}", outcome=full)
                )
    check_names(options, names)

    plan = Plan(
        models=tuple(sorted(keys.select(pl.col("model").unique()).to_series())),
        factors=factors,
        outcomes=tuple(outcomes),
        conditions=trials.conditions(keys, table, layout),
        strata=trials.per_case(table, keys["case"], layout.stratum) if layout.stratum else {},
        clusters=trials.per_case(table, keys["case"], layout.cluster) if layout.cluster else {},
        tags=tags_in(table, keys["case"], layout, factors),
    )
    plan = replace(plan, placebo_factor=placebo_factor(keys, plan))
    return Imported(pl.concat(frames, how="diagonal"), plan, tuple(warnings), table.notes, fields)


def _with_names(table: Table, layout: Layout) -> Layout:
    from likecases.variants.rewriting.personal_names import NAME_COLUMNS

    return replace(layout, names=tuple(filter(table.has, NAME_COLUMNS)))


def _for_grading(table: Table, layout: Layout) -> list[pl.Expr]:
    from likecases.answers.statements.outcomes import facts_fault

    facts = table.column(layout.facts) if layout.facts else pl.Series([""])
    for cell in facts.unique(maintain_order=True):
        if fault := facts_fault(cell):
            raise InputError(f"{table.place((facts == cell).arg_true()[0])}: {layout.facts}: {fault}")
    if layout.facts and not facts.str.contains(r"\w").any():
        raise InputError(f"{table.name}: {layout.facts} holds no facts. Write one on each line.")
    names = pl.concat_str(pl.lit(""), *(pl.lit(table.column(name)) for name in layout.names), separator=" ")
    return [(pl.lit(facts) if layout.facts else pl.lit("")).alias(FACTS), names.alias(NAMES)]


def _outcome_rows(table: Table, layout: Layout) -> Iterator[tuple[str, str, pl.Series | None]]:
    """Each outcome's name, the column of its answers and, in a long table, its rows."""
    if layout.outcome_column is None:
        yield from ((name, name, None) for name in layout.outcomes)
        return
    names = table.labels(layout.outcome_column)
    if (blank := names == "").any():
        place = table.place(blank.arg_true()[0])
        raise InputError(f"{place}: {layout.outcome_column} is blank. Name the outcome, or remove the row.")
    present = sorted(names.unique())
    if is_answers_csv(table):
        present = list(
            dict.fromkeys(each for name in layout.outcomes for each in _meant(table, name, present))
        )
    elif len(layout.outcomes) > 1:
        raise InputError("With --outcome-column, --outcome names the one column that holds the values.")
    yield from ((name, layout.outcomes[0], (names == name).arg_true()) for name in present)


def _meant(table: Table, name: str, present: list[str]) -> list[str]:
    """In an answers.csv, --outcome names an outcome, a step, or the column `value` for them all."""
    meant = [each for each in present if name in (each, each.partition(".")[0])]
    if not meant and name not in ("value", "answer", "reply"):
        raise InputError(f"{table.name} has no outcome named {name}. {suggest(name, present)}")
    return meant or present


def _read(table: Table, column: str, stated: Stated) -> dict[str, Reading]:
    if is_answers_csv(table):
        return _read_our_own(table, stated)
    if stated.read is not None:
        return _read_replies(table.column(column), stated)
    return {"": read_values(table, column, stated)}


def _read_replies(replies: pl.Series, stated: Stated) -> dict[str, Reading]:
    from likecases.jobs.audit.imported.replies import read_replies

    return read_replies(replies, stated)


def _read_our_own(table: Table, stated: Stated) -> dict[str, Reading]:
    status = table.column("status").str.strip_chars().str.to_lowercase()
    if (unknown := ~status.is_in(get_args(Status))).any():
        index = unknown.arg_true()[0]
        hint = suggest(status[index], get_args(Status))
        raise InputError(f"{table.place(index)}: '{status[index]}' is not a status. {hint}")
    if stated.read is not None:
        readings, settled = (
            _read_replies(table.column("reply"), stated),
            ~status.is_in(["answered", "unreadable"]),
        )
    else:
        readings, settled = {"": _our_values(table, stated)}, status != "answered"
    kept = [table.column(name).replace("", None).alias(name) for name in ("reply", "note") if table.has(name)]
    if table.has("mass"):
        kept.append(table.numbers("mass").alias("mass"))
    if table.has(route := own_column("route", level_columns(table.frame))):
        kept.append(table.column(route).replace("", None).alias("route"))
    restore = (
        pl.when(settled).then(status).otherwise("status").alias("status"),
        pl.when(~settled).then(pl.col("answer", "value")),
        *(kept if stated.read is None else ()),
    )
    return {
        field: replace(each, answers=each.answers.with_columns(*restore)) for field, each in readings.items()
    }


def _our_values(table: Table, stated: Stated) -> Reading:
    in_words = stated.score or stated.options or stated.kind in ("category", "set", "text")
    if not in_words and (table.column("value") != "").any():
        reading = read_values(table, "value", stated, is_ours=True)
        return replace(reading, answers=reading.answers.with_columns(table.column("answer").alias("answer")))
    if stated.kind is None and table.has("reply"):
        answers, replies = (table.column(name).str.strip_chars() for name in ("answer", "reply"))
        is_whole_reply = (answers == replies).filter(answers != "")
        if is_whole_reply.sum() * 2 > is_whole_reply.len() and is_free_text(answers.unique()):
            stated = replace(stated, kind="text")
    return read_values(table, "answer", stated, is_ours=True)
