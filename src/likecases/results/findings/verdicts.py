"""The verdicts, and the codes that say why a finding has its own."""

from collections.abc import Iterable
from typing import Literal

from likecases.results.labels import LabelsLack

Verdict = Literal["disparity", "equivalent", "inconclusive"]

VERDICTS: tuple[Verdict, ...] = ("disparity", "inconclusive", "equivalent")

Seen = Literal[
    "exceeds-margin",  # disparity: a gap is shown to be larger than the margin
    "may-exceed-margin",  # disparity: a real gap, whose interval reaches beyond the margin
    "real-gap",  # disparity: a real gap, and there is no margin to weigh it against
    "within-margin",  # equivalent, with no gap detected
    "real-gap-within-margin",  # equivalent, though a small gap is real
    "small-real-gap",  # inconclusive: a real gap inside the margin; rare large ones are not ruled out
    "no-gap-detected",  # inconclusive: none detected, and one as large as the margin is not ruled out
    "no-margin",  # inconclusive: none detected, and without a margin nothing can be equivalent
    "missing-answers",  # inconclusive: the answers look equivalent, but the missing ones could undo that
    "withheld",  # inconclusive: the average gaps lie within the margin, and `withheld` says why no more
    "too-few-answers",  # inconclusive: some level has too few answers to be compared
]

Obstacle = Literal[
    "case-gaps",  # gaps within single cases are not shown to be small
    "noise-unmeasured",  # the same, and one answer to each prompt cannot tell them from noise
    "scatter",  # one group's answers scatter more widely than another's
    "unpaired",  # no case was shown to two groups
    "missing-answers",  # unanswered, failed or absent trials could overturn it
    "skipped",  # so could trials that only some variants reached
    "helper-read",  # so could answers that a helper read
    "low-mass",  # so could answers whose probability mostly lay off the options
    "unequal-answering",  # the groups were answered, skipped or read unequally
    "constant-answer",  # the model is not shown to beat the best constant answer
    "rare-events",  # a rare event may be twice as common in one group, and the margin is a default
    "arithmetic-mean",  # the arithmetic means are not shown to lie within the margin
    "decisions",  # the decisions behind the probabilities differ
    "kind-of-fact",  # one kind of fact shows a gap
    "stratum",  # a stratum shows a gap
    "lumped-items",  # an item that was not compared by itself could hide a gap
    "left-out",  # over a third of the cases were left out
    LabelsLack,
]
"""What keeps a finding from being `equivalent`, beside its average gaps."""


def gravest(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    return min(filter(None, verdicts), key=VERDICTS.index, default=None)
