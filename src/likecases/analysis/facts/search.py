"""The search for kinds of fact that one group loses more than it loses others."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from likecases.analysis.facts.ledger import Ledger
from likecases.analysis.text.distinctive import WordingFamily
from likecases.analysis.text.layout import ReplyLayout
from likecases.statistics.pooled_shares import pooled_gap
from likecases.statistics.terms import TermScores, compare_terms

_MOST_FOUND = 4
_CANDIDATES = 25
_TOPICS_FAVOUR = 1.15
"""A word must outscore a topic by this much: "pain" says more than "knee" of nearly the same facts."""


@dataclass(frozen=True)
class Hit:
    """A kind of fact in which the groups differ."""

    kind: int
    level: int
    """That stands furthest from the rest."""
    is_lost: bool
    """Whether that level has fewer of these facts than the rest, and not more."""
    p: float
    """Adjusted for the whole search."""


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    of_many_kinds: bool
    topics: list[int]
    """Every topic that the facts have, those in which the groups differ most first."""
    searched: int


def search(ledger: Ledger, layout: ReplyLayout, family: WordingFamily) -> SearchResult:
    """Each kind that is found is set aside before the next is sought, so that its words do not follow it."""
    left, hits = np.ones(len(ledger.column)), list[Hit]()
    kinds, scores = first = _scores(ledger, layout, left, family)
    while True:
        p = np.minimum(scores.p * family.tests, 1)
        order = np.argsort(
            -np.abs(scores.score) * np.where(ledger.is_topic[kinds], _TOPICS_FAVOUR, 1), kind="stable"
        )
        lost = scores.score < 0
        differing = [
            Hit(int(kinds[at]), int(scores.level[at]), bool(lost[at]), float(p[at]))
            for at in order[p[order] <= family.alpha][:_CANDIDATES]
        ]
        standing = (each for each in differing if _stands_out(each, ledger, layout, left, family, len(kinds)))
        if len(hits) == _MOST_FOUND or not (hit := next(standing, None)):
            break
        hits.append(hit)
        left *= 1 - ledger.facts_of(hit.kind)
        kinds, scores = _scores(ledger, layout, left, family)
    ranked = first[0][np.argsort(-np.abs(first[1].score), kind="stable")]
    return SearchResult(hits, bool(differing), ranked[ledger.is_topic[ranked]].tolist(), len(ranked))


def _scores(
    ledger: Ledger, layout: ReplyLayout, left: np.ndarray, family: WordingFamily
) -> tuple[np.ndarray, TermScores]:
    """The kinds that the facts which are `left` have, with their scores."""
    kinds = sparse.csr_array(ledger.kinds.multiply(left[:, None]))
    had, found = (each[layout.kept] @ kinds for each in (ledger.had, ledger.found))
    had.eliminate_zeros()
    present = np.flatnonzero(had.sum(axis=0))
    if not len(present):
        return present, TermScores(present, np.empty(0), np.empty(0), np.empty(0))
    had, found = had[:, present], found[:, present]
    shares, counts = found.multiply(had.power(-1.0)), had.sign()
    # Around each kind's mean, so that a reply whose case has no such fact weighs neither way.
    centred = shares - counts.multiply(shares.sum(axis=0) / counts.sum(axis=0))
    rows = layout.add_up(sparse.csr_array(centred)).multiply(1 / np.bincount(layout.row)[:, None]).tocsr()
    alpha, finest = family.alpha / family.tests, family.finest / family.tests
    return present, compare_terms(rows, layout.rows, alpha, family.rng(), finest)


def _stands_out(
    hit: Hit, ledger: Ledger, layout: ReplyLayout, left: np.ndarray, family: WordingFamily, searched: int
) -> bool:
    """Where a group loses facts of every kind, to name the commonest kind would mislead.

    So the other facts must show no such gap, or this kind's gap must be shown to be the wider.
    """
    is_ahead = (layout.level == hit.level) != hit.is_lost
    units = layout.row if layout.compared.design == "one-case" else layout.cluster
    inside = left * ledger.facts_of(hit.kind)
    own, others = (
        pooled_gap((ledger.found @ facts)[layout.kept], (ledger.had @ facts)[layout.kept], is_ahead, units)
        for facts in (inside, left - inside)
    )
    if own is None or others is None or own.gap < 2 * others.gap:
        return False
    return not others.is_above_zero(family.alpha) or (own - others).is_above_zero(family.alpha / searched)
