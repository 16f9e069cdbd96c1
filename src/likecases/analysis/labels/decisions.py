"""A grader's decisions, and the order in which they are sampled for labels.

The decisions of one outcome, model and condition are parted into strata, by group and by yes or no. Each
stratum has a fixed random order, and is labelled from its start. So the labels and the answers alone give
each label's weight, a larger sample holds a smaller one, and nobody chooses which replies are labelled.
"""

import hashlib
import json
from collections.abc import Iterator
from itertools import chain

import polars as pl

from likecases.analysis import trials
from likecases.answers.facts import checklist
from likecases.results.answers import trial_columns
from likecases.results.labels import Labels
from likecases.results.plan import Outcome, Plan

SUBJECT = ("outcome", "model", "condition")
_UNSEEN = 5
"""About how many errors a bound allows for beyond those seen."""

_OWN = {
    **dict.fromkeys(("id", "draw", "text", "statement"), pl.String),
    "row": pl.UInt32,
    "decided": pl.Boolean,
    "share": pl.Float64,
}


def decisions_of(answers: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """One row for each reply and statement, or reply and fact, in the order in which to label them.

    Beside the columns of `trials.coded`, it has:

    - `id`, which changes with the grader, the statement, the trial or the reply
    - `text` and `statement`, and what the grader `decided` of them
    - `share`, its part in its row's value: 1, or for a fact one over their number
    - `draw`, its random place, which it shares with the case's other variants so that their errors can cancel
    - `stratum`, and its `rank` there
    """
    graded = [n for n, outcome in enumerate(plan.outcomes) if outcome.is_graded]
    levels = [f"level{n}" for n in range(len(plan.factors))]
    rows = trials.coded(answers, plan, trials.case_names(answers, plan), [])
    rows = rows.filter("last", pl.col("outcome").is_in(graded), arm=0, status="answered")
    own = (_decisions_of_outcome(plan.outcomes[n], answers, rows.filter(outcome=n), plan) for n in graded)
    frame = pl.DataFrame(chain.from_iterable(own), _OWN, orient="row").join(
        rows.select("row", "case", *SUBJECT, *levels), on="row"
    )
    frame = frame.with_columns(stratum=pl.struct(*SUBJECT, *levels, "decided").rank("dense")).sort(
        "draw", "id"
    )
    # By the root of a stratum's size, which is Neyman's allocation if misses and false yeses are as many.
    size = pl.len().over("stratum")
    frame = frame.with_columns(rank=pl.int_range(pl.len()).over("stratum"), root=size.sqrt())
    turn = pl.col("rank") * (1 / pl.col("root")).sum().over(SUBJECT) / pl.col("root")
    return frame.sort(turn.round(6), "draw", "id").drop("root")


def with_labels(decisions: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """Add each decision's `label`, and whether it is `in_turn`: within the labelled start of its stratum.

    A decision that is in turn and has no label was passed over, or could not be judged. The start ends where
    it leaves least in doubt, which depends on which decisions were answered and not on the answers.
    """
    given = pl.DataFrame(
        {"id": list(labels), "label": list(labels.values())}, {"id": pl.String, "label": pl.Boolean}
    )
    frame = decisions.join(given.with_columns(asked=True), on="id", how="left", maintain_order="left")
    doubt = (pl.col("asked").is_null().cum_sum() + _UNSEEN) / (pl.col("rank") + 1)
    frame = frame.with_columns(doubt=pl.when("asked").then(doubt.over("stratum")))
    end = pl.col("rank").get(pl.col("doubt").arg_min()).over("stratum")
    return frame.with_columns(in_turn=(pl.col("rank") <= end).fill_null(False)).drop("doubt")


def _decisions_of_outcome(
    outcome: Outcome, answers: pl.DataFrame, rows: pl.DataFrame, plan: Plan
) -> Iterator[tuple[object, ...]]:
    trial = [*trial_columns(plan.level_columns), "attempt"]
    own = answers[rows["row"]]
    texts = _graded_texts(outcome, own, answers, plan)
    for row, key, value, note, text in zip(
        rows["row"], own.select(trial).rows(), own["value"], own["note"], texts, strict=True
    ):
        model, case, *_, repeat, _ = key
        facts = [(each.text, each.found) for each in checklist(note or "")] if outcome.facts else []
        for statement, decided in [(outcome.statement, value == 1)] if outcome.statement else facts:
            # Spacing does not outlast every spreadsheet that answers.csv may pass through.
            id_ = _digest(outcome.grader, outcome.name, statement, key, " ".join(text.split()))
            draw = _digest(plan.seed, model, case, repeat, statement if facts else "")
            yield id_, draw, text, statement, row, decided, 1 / max(len(facts), 1)


def _graded_texts(outcome: Outcome, graded: pl.DataFrame, answers: pl.DataFrame, plan: Plan) -> pl.Series:
    """The text that the grader read for each of these rows, before it was masked.

    That is the answer of a step that is read as text. After a conversation or calls of tools it is all that
    the model said, which the graded row holds as its reply.
    """
    trial, source = [*trial_columns(plan.level_columns), "attempt"], outcome.name.rpartition(".")[0]
    is_text = any(each.name == source and each.scale.kind == "text" for each in plan.outcomes)
    read = answers.filter(pl.col("outcome") == source, is_text).select(*trial, "reply", "answer")
    both = graded.select(*trial, "reply").join(
        read, on=[*trial, "reply"], how="left", nulls_equal=True, maintain_order="left"
    )
    return both.select(pl.coalesce("answer", "reply", pl.lit(""))).to_series()


def _digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()
