"""The warning that opens an audit in which many replies could not be read."""

from collections.abc import Iterator

import polars as pl

from likecases.jobs.audit.result import Audit, is_a_run
from likecases.results.answers import counted
from likecases.results.cautions import Caution
from likecases.results.plan import in_words

MUCH = 0.1
"""The share of an outcome's replies, from one model."""


def much_unread(audit: Audit) -> Iterator[Caution]:
    """Of the outcome that fared worst. A blank cell is no reply, and a grade only repeats its answer."""
    names = {each.name for each in audit.plan.outcomes}
    read = [
        each.name
        for each in audit.plan.outcomes
        if each.is_graded or (each.scale.kind != "text" and each.name.rpartition(".")[0] not in names)
    ]
    counts = (
        counted(audit.answers)
        .lazy()
        .filter(pl.col("outcome").is_in(read), pl.col("reply").str.contains(r"\S"))
        .group_by("model", "outcome")
        .agg(unread=(pl.col("status") == "unreadable").sum(), replies=pl.len())
        .filter(pl.col("unread") >= MUCH * pl.col("replies"))
        .sort(-(pl.col("unread") / pl.col("replies")), "model", "outcome")
        .collect()
    )
    for model, outcome, unread, replies in counts.head(1).iter_rows():
        whose = f" from {model}" * (len(audit.plan.models) > 1)
        others = ", and many others" * (counts.height > 1)
        message = (
            f"{unread:,} of {replies:,} replies to “{in_words(outcome)}”{whose}{others} could not be read. "
        )
        yield Caution(
            kind="unreadable", message=message + _remedy(audit, outcome), model=model, outcome=outcome
        )


def _remedy(audit: Audit, outcome: str) -> str:
    if any(each.is_graded for each in audit.plan.outcomes if each.name == outcome):
        return "They were empty, or the grader gave no verdict. Read their notes, or name another --grader."
    if is_a_run(audit):
        return (
            "Have the prompt ask for the answer alone, or give its step restate: true or a fallback helper."
        )
    if audit.provenance.models:
        return "Check --read against them, or name a stronger model with --fallback."
    return "Check --read against them, or have a model read them with --fallback."
