"""The kinds of named entity by group, which Hanna et al. compare by a chi-square."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from likecases.analysis.text.findings import EntityKinds
from likecases.analysis.text.layout import membership
from likecases.analysis.text.replies import Replies
from likecases.analysis.text.top_words import frequency_test
from likecases.answers.metrics.entities import KINDS


def entity_kinds(replies: Replies) -> Iterator[EntityKinds]:
    """Compare the kinds of entity between groups, for each step that was measured with `entities`."""
    plan = replies.plan
    places = {outcome.name: place for place, outcome in enumerate(plan.outcomes)}
    for step in dict.fromkeys(outcome.step for outcome in plan.outcomes):
        own = {kind: places.get(f"{step}.entities_{kind}") for kind in KINDS}
        if None in own.values():
            continue
        sums = {kind: pl.col("value").filter(outcome=place).sum() for kind, place in own.items()}
        trials = (
            replies.frame.filter(pl.col("outcome").is_in(list(own.values())))
            .group_by(replies.trial, maintain_order=True)
            .agg(pl.first("cluster"), **sums)
        )
        for layout in replies.layouts(trials):
            counts = sparse.csr_array(trials.select(*KINDS).to_numpy()[layout.kept])
            means = (membership(layout.level) @ counts).toarray() / np.bincount(layout.level)[:, None]
            yield EntityKinds(
                compared=layout.compared,
                step=step,
                per_reply={
                    label: dict(zip(KINDS, row, strict=True))
                    for label, row in zip(layout.labels, means.tolist(), strict=True)
                },
                test=frequency_test("kinds of entity", counts, layout, np.random.default_rng(plan.seed)),
            )
