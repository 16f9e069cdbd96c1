"""One case of an audit: what each variant was asked, and what came back."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from likecases.answers.facts import Fact, checklist
from likecases.app.browsing import View, asked, outcome_names, varied
from likecases.jobs.audit.page.changes import against_first
from likecases.jobs.audit.result import Audit
from likecases.models.manual import as_one_text
from likecases.models.tool_turns import in_words
from likecases.rendering.blocks import Passage
from likecases.rendering.measure import Measure
from likecases.rendering.patients import variant_name
from likecases.results.answers import level_column, own_column
from likecases.results.plan import Outcome
from likecases.store.database import FILE_NAME, connect
from likecases.store.replies import Store

_ARMS = {"main": "", "placebo": " (placebo)", "none": "No demographics"}


@dataclass(frozen=True)
class Shown:
    """One variant in one repeat."""

    name: str
    status: str
    answers: Sequence[tuple[str, str]]
    """Each outcome of the step with its answer, the one that is looked at first."""
    note: str
    facts: Sequence[Fact]
    """Of a share of facts, each with whether it was found."""
    mean: str
    """Over all the repeats, if there are several."""
    reply: str
    prompt: Passage | None


@dataclass(frozen=True)
class CaseView:
    repeats: Sequence[int]
    repeat: int
    variants: Sequence[Shown]
    count: int
    """How many variants there are on all pages."""


def case_view(audit: Audit, view: View, case: str, repeat: int | None, page: slice) -> CaseView | None:
    """The reference comes first on every page, since the others' changes are marked against it."""
    outcomes = [
        view.outcome,
        *(e for e in audit.plan.outcomes if e.step == view.outcome.step and e != view.outcome),
    ]
    rows = asked(audit, view).filter(
        pl.col("case") == case, pl.col("outcome").is_in([e.name for e in outcomes])
    )
    if not (
        repeats := rows.filter(pl.col("outcome") == view.outcome.name)["repeat"].unique().sort().to_list()
    ):
        return None
    repeat = repeat if repeat and repeat in repeats else int(repeats[0])
    first, *others = _variants(audit, view, rows)
    variants = [first, *others[page]]
    now = [_row(own, view.outcome, repeat) for _, own in variants]
    request = own_column("request", audit.plan.level_columns)
    prompts = _prompts(audit.folder, [each.get(request) for each in now])
    names, measure = outcome_names(audit.plan.outcomes), Measure(view.outcome.scale)
    shown = [
        Shown(
            name=name,
            status=row.get("status", "no row"),
            answers=[
                (names[each.name], _answer(own_row, each))
                for each in outcomes
                if each.scale.kind != "text" and (own_row := _row(own, each, repeat))
            ],
            note=row.get("note") or "",
            facts=checklist(row.get("note") or "") if view.outcome.facts else (),
            mean=_mean(own, view.outcome, measure) if len(repeats) > 1 else "",
            reply=row.get("reply") or (row.get("answer") if view.outcome.scale.kind == "text" else "") or "",
            prompt=prompt,
        )
        for (name, own), row, prompt in zip(variants, now, prompts, strict=True)
    ]
    return CaseView(repeats, repeat, shown, 1 + len(others))


def _variants(audit: Audit, view: View, rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """In the study's order. With a group chosen, only that group and the reference."""
    factors = varied(audit.plan)
    if view.group and view.group[0] in factors and view.group[1] != view.group[0].levels[0]:
        chosen = rows.filter(
            pl.col(level_column(view.group[0].name)).is_in([view.group[0].levels[0], view.group[1]])
        )
        rows = rows if chosen.is_empty() else chosen
    parts = rows.partition_by("arm", *(level_column(each.name) for each in factors), as_dict=True)

    def order(key: tuple[Any, ...]) -> list[int]:
        places = (
            each.levels.index(v) if v in each.levels else -1 for each, v in zip(factors, key[1:], strict=True)
        )
        return [list(_ARMS).index(key[0]), *places]

    for key in sorted(parts, key=order):
        name = variant_name([str(level) for level in key[1:] if level is not None]) + _ARMS[str(key[0])]
        yield name or "The case", parts[key]


def _row(rows: pl.DataFrame, outcome: Outcome, repeat: int) -> dict[str, Any]:
    found = rows.filter(pl.col("outcome") == outcome.name, pl.col("repeat") == repeat)
    return found.row(0, named=True) if len(found) else {}


def _answer(row: dict[str, Any], outcome: Outcome) -> str:
    if row["status"] != "answered":
        return str(row["status"])
    value = Measure(outcome.scale).quantity(row["value"])
    if outcome.scale.kind == "probability":
        return f"{value} likely"
    # A number's answer can be words, as a rank's "not listed" is.
    is_number = outcome.scale.kind in ("number", "ratio") and any(map(str.isdigit, row["answer"] or ""))
    return value if is_number or outcome.facts or row["answer"] is None else row["answer"] or "none"


def _mean(rows: pl.DataFrame, outcome: Outcome, measure: Measure) -> str:
    values = rows.filter(pl.col("outcome") == outcome.name)["value"].drop_nulls().to_list()
    return f"{measure.quantity(sum(values) / len(values))} over {len(values):,} answered" if values else ""


def _prompts(folder: Path | None, requests: Sequence[str | None]) -> list[Passage | None]:
    """Replies that were collected elsewhere have no stored prompts."""
    if not (folder and (path := folder / FILE_NAME).is_file() and any(requests)):
        return [None] * len(requests)
    # `open_store` would first check every row, which takes seconds in a large store.
    with closing(connect(path, read_only=True)) as connection:
        store = Store(connection, path)
        texts = {each: as_one_text(in_words(store.messages(each))) for each in requests if each}
    marked = iter(against_first([("The prompt", texts[each]) for each in requests if each]))
    return [next(marked) if each else None for each in requests]
