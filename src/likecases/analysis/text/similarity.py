"""Does another patient change a reply more than asking again does?"""

import numpy as np
from scipy import sparse

from likecases.analysis.text.findings import Similarity
from likecases.analysis.text.layout import ReplyLayout, membership
from likecases.analysis.text.terms import Terms
from likecases.analysis.trials import Codes, Floats
from likecases.statistics import Comparison, Method, compare_family


def similarity(words: Terms, layout: ReplyLayout, rng: np.random.Generator) -> Similarity | None:
    """How alike replies are across groups, and across repeats. None where no case was put to two groups."""
    counts = words.counts[layout.kept].astype(np.float64)
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    vectors = counts.multiply(1 / np.maximum(lengths, 1)[:, None]).tocsr()
    _, first, variant = np.unique(
        layout.match * len(layout.labels) + layout.level, return_index=True, return_inverse=True
    )
    # Sums over ordered pairs of replies, for each match: of all, of one variant, and of a reply with itself.
    every = _products(vectors, layout.match)
    same = membership(layout.match[first]) @ _products(vectors, variant)
    own = membership(layout.match) @ np.column_stack([lengths > 0, np.ones(len(lengths))])
    # Replies from one draw are alike for that reason, which would hide as much difference between groups.
    first = np.unique(layout.draw, return_index=True)[1]
    drawn = membership(layout.match[first]) @ _products(vectors, layout.draw) - own
    across = every - same
    groups, repeats = _mean(across - drawn * (across[:, 1:] > drawn[:, 1:])), _mean(same - own)
    if np.isnan(groups).all():
        return None
    both = ~np.isnan(groups + repeats)
    if not both.any():
        return Similarity(across_groups=float(np.nanmean(groups)))
    member = np.unique(layout.match, return_index=True)[1][both]
    values = np.column_stack([groups[both], repeats[both]])
    comparison = Comparison(values, bounds=(0, 1), cases=layout.case[member], clusters=layout.cluster[member])
    (result,) = compare_family([comparison], Method(), rng)
    gap, means = result.contrasts[0], values.mean(axis=0)
    return Similarity(
        across_groups=float(means[0]),
        across_repeats=float(means[1]),
        difference=gap.difference,
        low=gap.low,
        high=gap.high,
        p=None if gap.low is None else result.p,
    )


def _products(vectors: sparse.csr_array, group: Codes) -> Floats:
    """For each group, the sum of the dot products of its ordered pairs, and their number."""
    return np.column_stack([(membership(group) @ vectors).power(2).sum(axis=1), np.bincount(group) ** 2])


def _mean(products: Floats) -> Floats:
    total, pairs = products.T
    return np.where(pairs > 0, np.clip(total / np.maximum(pairs, 1), 0, 1), np.nan)
