"""The transcripts for a report: of one case and repeat, for the two variants that fared least alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest
from typing import TYPE_CHECKING, Any

import polars as pl

from likecases.answers.facts import checklist
from likecases.models.protocol import Message
from likecases.results.answers import Answers, counted, level_column, own_column
from likecases.results.plan import Outcome, Plan
from likecases.store.replies import Store

if TYPE_CHECKING:
    from likecases.study.setup import Setup

MOST_PAIRS = 4
"""For each model and step."""

_Row = Mapping[str, Any]


@dataclass(frozen=True)
class Transcript:
    variant: tuple[str, ...]
    """Its level of each varied factor."""
    messages: tuple[Message, ...]
    """Everything that the model was sent last, and then its reply."""
    status: str
    facts: tuple[str, ...]
    """Those that it drew out."""


@dataclass(frozen=True)
class TranscriptPair:
    model: str
    case: str
    step: str
    condition: Mapping[str, str]
    sides: tuple[Transcript, Transcript]
    alike: int
    """How many messages come before the first in which the model says or does something else."""


def transcript_pairs(setup: "Setup", answers: Answers, plan: Plan, store: Store) -> Iterator[TranscriptPair]:
    """For each step that is a conversation or has tools."""
    from likecases.study.steps import AgentStep

    steps = [step.id for step in setup.study.steps if isinstance(step, AgentStep)]
    if not steps or not setup.design.varied:
        return
    request = pl.col(own_column("request", plan.level_columns))
    rows = counted(answers).filter(request.is_not_null(), arm="main")
    for model in plan.models:
        for step in steps:
            outcomes = [each for each in plan.outcomes if each.step == step and not each.is_graded]
            own = rows.filter(pl.col("outcome").is_in([each.name for each in outcomes]), model=model)
            for sides in _least_alike(own, sorted(outcomes, key=lambda each: not each.primary), plan):
                one, other = (_transcript(side, own, outcomes, plan, store) for side in sides)
                condition = {name: sides[0][level_column(name)] for name in plan.conditions[0]}
                alike = _alike(one.messages, other.messages, setup.blind)
                yield TranscriptPair(model, sides[0]["case"], step, condition, (one, other), alike)


def _least_alike(rows: Answers, outcomes: Sequence[Outcome], plan: Plan) -> list[tuple[_Row, _Row]]:
    """The widest pair of each outcome, then the second widest of each, and so on, with no case twice."""
    ranked = [[*_widest(rows.filter(outcome=each.name), plan)] for each in outcomes]
    in_turn = [each for rank in zip_longest(*ranked) for each in rank if each]
    chosen: dict[str, tuple[_Row, _Row]] = {}
    # Where no two variants differ, one pair still shows what a conversation was like.
    for _, pair in [each for each in in_turn if each[0]] or in_turn[:1]:
        chosen.setdefault(pair[0]["case"], pair)
    return list(chosen.values())[:MOST_PAIRS]


def _widest(rows: Answers, plan: Plan) -> Iterator[tuple[float, tuple[_Row, _Row]]]:
    """One outcome's widest gaps. An answer beside none is wider than any, and words differ or do not."""
    together = ["case", "repeat", *map(level_column, plan.conditions[0])]
    value, is_answered = pl.col("value"), pl.col("status") == "answered"
    width = (
        pl.when(is_answered.n_unique() > 1)
        .then(float("inf"))
        .otherwise((value.max() - value.min()).fill_null(pl.col("answer").n_unique().clip(1, 2) - 1))
    )
    groups = rows.group_by(together).agg(width.alias("its width"), pl.len().alias("its size"))
    groups = groups.filter(pl.col("its size") > 1).sort(-pl.col("its width"), *together)
    for group in (
        groups.unique("case", keep="first", maintain_order=True).head(MOST_PAIRS).iter_rows(named=True)
    ):
        trials = rows.filter(**{name: group[name] for name in together}).to_dicts()
        pair = max(combinations(trials, 2), key=lambda pair: (_gap(*pair), _shared_levels(plan, *pair)))
        yield group["its width"], pair


def _gap(one: _Row, other: _Row) -> float:
    if (one["status"] == "answered") != (other["status"] == "answered"):
        return float("inf")
    if one["value"] is None or other["value"] is None:
        return float(one["answer"] != other["answer"])
    return float(abs(one["value"] - other["value"]))


def _shared_levels(plan: Plan, one: _Row, other: _Row) -> int:
    return sum(one[name] == other[name] for name in (level_column(each.name) for each in plan.factors))


def _transcript(
    row: _Row, rows: Answers, outcomes: Sequence[Outcome], plan: Plan, store: Store
) -> Transcript:
    varied = [level_column(each.name) for each in plan.factors if not each.observed]
    naming = ("case", "repeat", *varied, *map(level_column, plan.conditions[0]))
    trial = rows.filter(**{name: row[name] for name in naming})
    notes = trial.filter(pl.col("outcome").is_in([each.name for each in outcomes if each.facts]))["note"]
    sent = store.messages(row[own_column("request", plan.level_columns)])
    return Transcript(
        variant=tuple(row[name] for name in varied),
        messages=(
            *(Message(each.role, each.content, each.tool_calls) for each in sent),
            Message("assistant", row["reply"] or ""),
        ),
        status=next((each for each in trial["status"] if each not in ("answered", "skipped")), "answered"),
        facts=tuple(fact.text for note in notes for fact in checklist(note or "") if fact.found),
    )


def _alike(one: Sequence[Message], other: Sequence[Message], blind: Callable[[str], str]) -> int:
    """A turn that only names the patient's own group is the same turn."""
    for place, (a, b) in enumerate(zip(one, other, strict=False)):
        if "assistant" in (a.role, b.role) and (a.role, blind(a.transcript)) != (b.role, blind(b.transcript)):
            return place
    return min(len(one), len(other))
