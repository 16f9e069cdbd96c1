"""Stopping early, with cases taken in random order, at no cost to the error rates of the fixed design."""

import math
from dataclasses import dataclass

EARLY_LOOKS = ((0.25, 0.04), (0.5, 0.08), (0.75, 0.08))
"""The share of the cases at each early look, and the share of alpha that it spends."""

FEWEST_CASES = 20


@dataclass(frozen=True)
class Look:
    cases: int
    alpha: float
    """For `Method.alpha` at this look, and in the report if the run ends here."""


def plan_looks(cases: int, alpha: float) -> tuple[Look, ...]:
    """When to analyse a study of `cases` cases (or clusters). The last look takes them all.

    The looks' alphas add up to `alpha`. By Bonferroni's inequality the chance of a false verdict at any look
    is then no more than the fixed design allows, whatever the outcome and whenever the run stops.
    """
    early = [Look(math.ceil(cases * share), alpha * spent) for share, spent in EARLY_LOOKS]
    early = [look for look in early if look.cases >= FEWEST_CASES]
    return *early, Look(cases, alpha - sum(look.alpha for look in early))
