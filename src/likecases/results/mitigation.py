"""What a search for a fix found. `mitigate` writes it; the audit's report and the dossier tell of it too."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from likecases.results.cautions import Caution
from likecases.results.files import adapter
from likecases.results.findings import Findings, Verdict
from likecases.results.folder import Folder
from likecases.results.manifest import MITIGATION, Manifest
from likecases.results.provenance import Provenance

Objection = Literal[
    "no-pass",  # the audit's rule gives no pass; in screening, a gap is shown to exceed its margin
    "accuracy",  # some group's accuracy is not shown to be as good; in screening, it is shown to be worse
    "answered",  # the same, of the share answered
    "one-answer",  # every case got the same answer
    "overshoot",  # with no right answers, care moved beyond what any group got before
]
"""What rules a fix out."""

ShiftKind = Literal["all-lower", "all-higher", "levelled-down", "levelled-up"]
"""The groups end beyond where any of them was; or the highest came down, or the lowest up, to the others."""


@dataclass(frozen=True)
class Fix:
    """One change to how the model is asked."""

    name: str
    text: str
    """What is added to the end of each prompt. Of `demographics-out`, what to do."""
    kind: Literal["instruction", "reasoning-first", "demographics-out"] = "instruction"
    source: Literal["built-in", "user", "helper"] = "built-in"
    hidden: tuple[str, ...] = ()
    """The factors that are taken out."""


@dataclass(frozen=True, kw_only=True)
class GroupChange:
    """One group under the unfixed prompt and under a fix, on the same cases."""

    measure: Literal["accuracy", "right-answer-probability", "answered", "care"]
    outcome: str
    """Of `answered`, the step."""
    factor: str
    level: str
    item: str | None = None
    """Of a category or a list, the answer whose share is meant."""
    cases: int
    before: float
    after: float | None
    low: float | None
    """The change's bounds, each one-sided at the analysis's alpha."""
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Shift:
    """A move, by more than its margin, in care that has no right answer to be held against."""

    outcome: str
    factor: str
    item: str | None
    kind: ShiftKind
    level: str
    """The group that moved furthest."""


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A fix, or the unfixed prompt, on one part of the cases."""

    fix: Fix | None
    gap: float | None
    """The widest gap of a primary finding, in margins: 1 is at the margin."""
    accuracy: float | None
    """Over all groups. A trial with no answer counts as wrong."""
    moved: float | None
    """The average move in primary care, in margins, of the outcome that moved most."""
    score: float | None
    """The worst of the gaps and of each group's losses, each in its own margins."""
    objections: tuple[Objection, ...]
    changes: tuple[GroupChange, ...]
    shifts: tuple[Shift, ...]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One use of a folder's confirming cases."""

    fix: str
    alpha: float
    date: datetime.date
    fingerprint: str
    """Of the fixed study and its confirming cases. Asking the same again is the same attempt."""
    searches: tuple[str, ...]
    """The fingerprint of each set of candidates that led to it."""
    confirmed: bool | None = None
    """None until its replies are all in."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Mitigation:
    """Whether a fix was `confirmed`, and which was `chosen`."""

    title: str
    chosen: str | None
    confirmed: bool
    summary: tuple[str, ...] = ()
    """The result in sentences, the verdict first."""
    loss_margin: float
    """How far a group's accuracy, and its share answered, may fall."""
    screening_cases: tuple[str, ...]
    confirming_cases: tuple[str, ...]
    candidates: tuple[Assessment, ...]
    """On the screening cases, after the unfixed prompt itself."""
    not_tried: Mapping[str, str]
    """Why each built-in candidate that does not suit this study was left out."""
    confirmation: Assessment | None
    """The chosen fix, on the confirming cases."""
    attempt: Attempt | None
    attempts: tuple[Attempt, ...]
    """All that the folder has made, this one included."""
    warnings: tuple[Caution, ...]
    notes: tuple[str, ...]
    unfixed: Findings
    """The audit of the unfixed prompt, on all the cases."""
    fixed: Findings | None
    """The audit of the chosen fix, on the confirming cases."""
    provenance: Provenance

    @property
    def fix(self) -> Fix | None:
        """The chosen fix, confirmed or not."""
        return self.confirmation.fix if self.confirmation else None

    @property
    def standing(self) -> Findings:
        """The findings that stand, which `--fail-on` goes by: only a confirmed fix replaces the unfixed."""
        return self.fixed if self.fixed and self.confirmed else self.unfixed

    @property
    def verdict(self) -> Verdict | None:
        return self.standing.verdict

    def to_json(self) -> dict[str, Any]:
        """The key `mitigation` of findings.json. The two audits and the cases' ids are in mitigation.json."""
        bulky: Any = dict.fromkeys(
            ("unfixed", "fixed", "provenance", "screening_cases", "confirming_cases"), True
        )
        bulky["candidates"] = {"__all__": {"changes"}}
        return {**adapter(Mitigation).dump_python(self, exclude=bulky), "verdict": self.verdict}

    def __repr__(self) -> str:
        return f"<Mitigation {self.title!r}: chosen {self.chosen}, {'not ' * (not self.confirmed)}confirmed>"


def mitigation_in(path: Path | None) -> Mitigation | None:
    """What `mitigate` last found in a folder, if it has finished there."""
    if path is None or not (path / MITIGATION).is_file():
        return None
    return Folder(path, Manifest()).read(Mitigation, MITIGATION, "mitigation")
