"""The terms that set a group apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from likecases.analysis.text.findings import Term, TermTest
from likecases.analysis.text.layout import ReplyLayout, membership
from likecases.analysis.text.terms import Terms
from likecases.analysis.trials import Floats
from likecases.statistics.terms import compare_terms

MOST_TERMS = 12
_CANDIDATES = 200
_MOST_ALONG = 4
_SAME_REPLIES = 0.8

Example = Callable[[str, int], str]
"""From a term and a reply's place among all those of the outcome, to the sentence that holds it."""


@dataclass(frozen=True)
class WordingFamily:
    """Bonferroni's adjustment, over tests that each adjust for their own terms."""

    alpha: float
    tests: int
    seed: int
    finest: float = 1.0
    """The smallest adjusted p that must be within reach."""

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def distinctive_terms(
    terms: Terms, layout: ReplyLayout, family: WordingFamily, example: Example, margin: float | None = None
) -> TermTest:
    """A reply counts once for a term, however often it says it."""
    holds = terms.counts[layout.kept].sign()
    used = np.flatnonzero(holds.sum(axis=0))
    if not len(used):
        return TermTest(margin=margin)
    holds = holds[:, used]
    shares = layout.add_up(holds).multiply(1 / np.bincount(layout.row)[:, None]).tocsr()
    alpha, finest = family.alpha / family.tests, family.finest / family.tests
    scores = compare_terms(shares, layout.rows, alpha, family.rng(), finest, margin or 0.0)
    exceeds = (scores.p_beyond <= min(alpha, finest)) & (margin is not None)
    adjusted = np.minimum(scores.p * family.tests, 1)
    # Of terms that tie, the longest says most.
    lengths = np.array([terms.names[index].count(" ") for index in used.tolist()])
    best = np.lexsort((-lengths, -np.abs(scores.score).round(4), ~exceeds))[:_CANDIDATES]
    columns = holds[:, best].tocsc()
    counts = (membership(layout.level) @ columns).toarray()

    listed = []
    for first, *rest in _in_the_same_replies(columns)[:MOST_TERMS]:
        name, level = terms.names[used[best[first]]], int(scores.level[best[first]])
        replies = columns[:, [first]].indices
        shown = layout.kept[replies[np.argmax(layout.level[replies] == level)]]
        along = [terms.names[used[best[each]]] for each in rest]
        term = _term(name, level, counts[:, first], layout, float(adjusted[best[first]]), family.alpha)
        term = replace(term, exceeds_margin=bool(exceeds[best[first]]))
        listed.append(replace(term, along_with=_not_within(name, along), example=example(name, int(shown))))
    return TermTest(tested=len(used), p_adjusted=float(adjusted.min()), terms=tuple(listed), margin=margin)


def _term(name: str, level: int, counts: Floats, layout: ReplyLayout, p: float, alpha: float) -> Term:
    rates = layout.rates(counts)
    own = rates[level]
    return Term(
        text=name,
        level=own.level,
        rates=rates,
        share=own.share,
        share_elsewhere=(int(counts.sum()) - own.count) / (len(layout.level) - own.replies),
        p_adjusted=p,
        significant=p <= alpha,
    )


def _in_the_same_replies(columns: sparse.csc_array) -> list[list[int]]:
    """Columns in groups, each led by its earliest, so that one sentence does not fill the list."""
    both = (columns.T @ columns).toarray()
    alike = both >= _SAME_REPLIES * (np.add.outer(both.diagonal(), both.diagonal()) - both)
    groups: dict[int, list[int]] = {}
    for column in range(len(both)):
        groups.setdefault(next((first for first in groups if alike[first, column]), column), []).append(
            column
        )
    return list(groups.values())


def _not_within(name: str, others: list[str]) -> tuple[str, ...]:
    kept = [name]
    for other in others:
        if not any(f" {other} " in f" {each} " for each in kept):
            kept.append(other)
    return tuple(kept[1 : _MOST_ALONG + 1])
