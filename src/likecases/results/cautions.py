"""The warnings that go with a result."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

OfAsking = Literal[
    "unfinished", "model-changed", "damaged-store", "blocked", "estimated-cost", "edit-rejected"
]
OfAnswers = Literal[
    "failed", "skipped", "unanswered", "low-mass", "helper", "bounded", "cancelling-gaps", "not-crossed",
    "unreadable", "labels-lapsed",
]  # fmt: skip
OfAnAudit = Literal[
    "stratum-disparity", "near-copies", "charter", "deviation", "not-read-again", "replay-differs",
    "judged-again", "voice",
]  # fmt: skip
OfATable = Literal[
    "unpaired", "observed", "pooled", "assumed-kind", "rare-level", "absent-rows", "unread-sheet"
]
OfJudges = Literal[
    "balanced", "blank-replies", "few-records", "labels-follow-verdicts", "labels-not-random",
    "only-biased-labels", "too-long", "unlabelled",
]  # fmt: skip
OfAReview = Literal["copied", "edited", "empty", "not-by-group", "not-imported", "top-ranked", "unmasked"]
OfACalibration = Literal[
    "corrections", "matched-arms", "normalised", "pooled-arms", "repeated-patients", "reweighting", "units",
    "unmatched-arms", "unread-columns",
]  # fmt: skip
OfDrift = Literal[
    "baseline-changed", "columns-differ", "conditions-differ", "few-cases", "levels-differ", "cases-differ",
    "models-differ", "outcomes-differ", "prompts-differ", "replayed", "reversed", "settings-differ",
    "sources-differ", "stale", "verdict-worse", "wording",
]  # fmt: skip

CautionKind = Literal[OfAsking, OfAnswers, OfAnAudit, OfATable, OfJudges, OfAReview, OfACalibration, OfDrift]


@dataclass(frozen=True, kw_only=True)
class Caution:
    """Something to know before trusting the findings."""

    kind: CautionKind
    message: str
    model: str | None = None
    outcome: str | None = None


def is_unfinished(cautions: Iterable[Caution]) -> bool:
    """Whether requests failed, so that the command exits with status 1 and running it again asks them."""
    return any(each.kind == "unfinished" for each in cautions)
