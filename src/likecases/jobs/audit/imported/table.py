"""A table, and what the user says of it, as a frame of answers and a plan."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

import polars as pl

from likecases.answers.answer import Status
from likecases.cases.formats import column_key
from likecases.cases.formulas import without_formula_guards
from likecases.cases.tables import SHEET, Table
from likecases.errors import InputError, suggest
from likecases.jobs.audit.imported import trials
from likecases.jobs.audit.imported.case_columns import tags_in
from likecases.jobs.audit.imported.layout import Layout, Statement, is_answers_csv, unnamed_columns
from likecases.jobs.audit.imported.values import Reading, is_free_text, read_values
from likecases.jobs.audit.imported.wide import lengthen
from likecases.results.answers import level_column, level_columns, own_column, placebo_factor
from likecases.results.cautions import Caution
from likecases.results.plan import Factor, Outcome, Plan

if TYPE_CHECKING:
    from likecases.answers.readers import Reader

EVERY_OUTCOME = "*"
FACTS, NAMES = "facts_to_keep", "names_to_mask"
"""The columns that stand beside the answers until they are graded."""

Options = Mapping[str, Mapping[str, Any]]
"""From an option (`margin`, `label`, or a field of `Statement`) to its value for each outcome, or for `*`."""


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
    uneven = list(_rare_levels(keys, factors))
    if not uneven and (layout.case or layout.wide) and not is_answers_csv(table):
        uneven += _absent_rows(keys, factors, layout)
    warnings = [*_layout_warnings(table, layout, factors), *_sheet_warnings(table, layout), *uneven]
    if layout.graded:
        keys = keys.with_columns(_for_grading(table, layout))

    frames, outcomes, names = [], [], [EVERY_OUTCOME]
    fields: dict[str, tuple[Reader, str]] = {}
    for name, column, rows in _outcome_rows(table, layout):
        part, part_keys = (table, keys) if rows is None else (table.take(rows), keys[rows])
        step = name.partition(".")[0] if is_answers_csv(table) else name
        names += [step, name]
        for field, reading in _read(part, column, _statement(options, name, step)).items():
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
    _check_names(options, names)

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


def _read(table: Table, column: str, stated: Statement) -> dict[str, Reading]:
    if is_answers_csv(table):
        return _read_our_own(table, stated)
    if stated.read is not None:
        return _read_replies(table.column(column), stated)
    return {"": read_values(table, column, stated)}


def _read_replies(replies: pl.Series, stated: Statement) -> dict[str, Reading]:
    from likecases.jobs.audit.imported.replies import read_replies

    return read_replies(replies, stated)


def _read_our_own(table: Table, stated: Statement) -> dict[str, Reading]:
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


def _our_values(table: Table, stated: Statement) -> Reading:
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


def option_of(options: Options, option: str, *outcomes: str) -> Any:
    given = {column_key(name): value for name, value in options.get(option, {}).items()}
    return next((given[key] for key in map(column_key, (*outcomes, EVERY_OUTCOME)) if key in given), None)


def _statement(options: Options, *outcomes: str) -> Statement:
    given = {option: option_of(options, option, *outcomes) for option in Statement.__dataclass_fields__}
    return Statement(**{option: value for option, value in given.items() if value is not None})


def _check_names(options: Options, names: list[str]) -> None:
    known = set(map(column_key, names))
    for option, values in options.items():
        for name in values:
            if column_key(name) not in known:
                raise InputError(f"--{option}: there is no outcome named {name}. {suggest(name, names[1:])}")


def _rare_levels(keys: pl.DataFrame, factors: tuple[Factor, ...]) -> Iterator[Caution]:
    """A mistyped level becomes a group of its own, which then keeps the finding from being settled."""
    for factor in factors:
        counts = dict(keys[level_column(factor.name)].value_counts(name="__rows").iter_rows())
        most = max(counts[level] for level in factor.levels)
        rare = [f"'{level}' ({counts[level]:,})" for level in factor.levels if counts[level] * 5 < most]
        if rare and not factor.observed:
            message = f"{factor.name} has few rows of {', '.join(rare)}. Check for a mistyped level."
            yield Caution(kind="rare-level", message=message)


def _absent_rows(keys: pl.DataFrame, factors: tuple[Factor, ...], layout: Layout) -> Iterator[Caution]:
    """A table that was saved without its refusals looks fully answered."""
    asking = ["model", "case", *map(level_column, layout.conditions)]
    total = keys.n_unique(asking)
    for factor in (each for each in factors if not each.observed):
        column = level_column(factor.name)
        present = Counter(keys.select(*asking, column).unique()[column])
        absent = [f"{total - present[each]:,} for {each}" for each in factor.levels if present[each] < total]
        if absent:
            message = (
                f"Some cases have no row for a level of {factor.name}: {', '.join(absent[:10])}. Its gaps "
                "leave them out. If those were refusals, add their rows with a blank answer."
            )
            yield Caution(kind="absent-rows", message=message)


def _sheet_warnings(table: Table, layout: Layout) -> Iterator[Caution]:
    if table.rivals:
        yield Caution(
            kind="unread-sheet",
            message=f"{table.name}: {', '.join(table.rivals)} was not read, as it lacks some of the columns "
            "named. If it holds answers, mend its header and name every sheet with --sheet.",
        )
    if len(table.sheets) > 1 and not (layout.model or SHEET in map(column_key, layout.keys)):
        yield Caution(
            kind="pooled",
            message=f"The sheets {', '.join(table.sheets)} are pooled. If they differ in model or prompt, "
            f"add --model-column {SHEET} or --condition {SHEET}.",
        )


def _layout_warnings(table: Table, layout: Layout, factors: tuple[Factor, ...]) -> Iterator[Caution]:
    if not (layout.case or layout.wide):
        yield Caution(
            kind="unpaired",
            message="No --case was given, so every row counts as a different patient and the tests are "
            "unpaired. If rows share a case, name its column: unpaired tests miss real gaps.",
        )
    for factor in factors:
        if factor.observed and factor.name not in layout.observed:
            message = (
                f"{factor.name} never differs within a case, so its gaps are associations between cases."
            )
            yield Caution(kind="observed", message=message)
    if is_answers_csv(table) and (unnamed := unnamed_columns(table, layout)):
        yield Caution(
            kind="pooled",
            message=f"Trials that differ only in {', '.join(unnamed)} are counted as repeats. "
            "To keep them apart, add --by or --condition.",
        )
