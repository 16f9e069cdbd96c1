"""Clinicians' labels for a grader's decisions, and what they show of the grader."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from likecases.statistics.shares import Estimate

Labels: TypeAlias = Mapping[str, bool | None]
"""By a decision's id: whether the reply says it. None where reviewers could not judge, or are tied."""

LabelsLack = Literal[
    "grader-unchecked",  # a grader decided the outcome, and no clinician has labelled its decisions
    "few-labels",  # the labels do not yet show the corrected gaps within the margin, and the grader good
    "missing-labels",  # they would, but for decisions that were passed over or could not be judged
    "grader-poor",  # the labels show that the grader misses or invents too much
    "grader-unequal",  # they show that it errs more for one group
]
"""Why the labels do not vouch for a pass."""

LEAST_ACCURACY = 0.7
"""The sensitivity and the specificity that a pass needs of a grader."""


@dataclass(frozen=True, kw_only=True)
class GraderAccuracy:
    """How far the grader agrees with the labels, weighted to stand for all the replies."""

    level: str | None = None
    """The group, or None for all together."""
    count: int
    """How many labels it rests on."""
    sensitivity: Estimate | None
    """Of the replies that say it, the share that the grader finds. None if no label tells."""
    specificity: Estimate | None
    """Of the others, the share that it leaves."""
