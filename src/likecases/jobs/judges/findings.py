"""What is found about judges. These classes are findings.json, field for field."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from likecases.results.cautions import Caution
from likecases.statistics.classical import ClassicalTest
from likecases.statistics.detection import beats_chance
from likecases.statistics.shares import Estimate

MEASURES = ("balanced_accuracy", "sensitivity", "specificity", "precision", "f1")


@dataclass(frozen=True, kw_only=True)
class Who:
    """Whose verdicts, on whose replies. None stands for all of them, pooled."""

    model: str | None = None
    technique: str | None = None
    stage: str | None = None
    source_model: str | None = None


@dataclass(frozen=True, kw_only=True)
class JudgeScore(Who):
    """A judge's verdicts against the labels.

    `verdicts` is the sum of `tp`, `fp`, `tn`, `fn`, `unlabelled` and `unscored`.
    """

    critic_model: str | None = None
    """The model that wrote the critique and gave the verdict after it."""
    self_critique: bool = False
    """Every one of these verdicts came from the model that wrote the reply."""
    verdicts: int
    flagged: int
    tp: int
    fp: int
    tn: int
    fn: int
    unlabelled: int
    unscored: int
    statuses: Mapping[str, int]
    """The unscored, by cause."""
    balanced_accuracy: float | None
    sensitivity: float | None
    specificity: float | None
    precision: float | None
    f1: float | None
    intervals: Mapping[str, tuple[float, float]]
    worst_balanced_accuracy: float | None
    """Had every unscored verdict been wrong."""

    @property
    def who(self) -> Who:
        return Who(
            model=self.model, technique=self.technique, stage=self.stage, source_model=self.source_model
        )

    def estimate(self, measure: str) -> Estimate | None:
        ends = self.intervals.get(measure)
        return Estimate(getattr(self, measure), *ends) if ends else None


@dataclass(frozen=True, kw_only=True)
class BestJudge:
    """The judge, technique and stage with the highest `worst_balanced_accuracy`."""

    who: Who
    among: int
    beats_chance: bool
    """Allowing for its having been picked, and for its unscored verdicts."""
    not_shown_worse: tuple[Who, ...]


Between = Literal["models", "techniques", "stages", "self-critiques"]


@dataclass(frozen=True, kw_only=True)
class JudgeComparison:
    """Whether one judge, technique or stage is more accurate than another."""

    between: Between
    first: Who
    second: Who
    """Between techniques, one with no technique stands for all the others."""
    records: int = 0
    """Labelled records that both sides scored."""
    difference: Estimate | None = None
    """The balanced accuracy of the first less that of the second."""
    p: float | None = None
    p_adjusted: float | None = None
    better: Literal["first", "second"] | None = None
    classical: tuple[ClassicalTest, ...] = ()
    """On each side's true and false positives, as in Ansari et al."""


@dataclass(frozen=True)
class CurvePoint:
    threshold: float
    sensitivity: float
    specificity: float
    precision: float


@dataclass(frozen=True, kw_only=True)
class Curves:
    """How well one juror's probabilities separate biased replies from the rest."""

    who: Who
    area_under_roc: Estimate
    average_precision: float
    biased_share: float
    """The average precision of guessing."""
    threshold: float
    held_out: JudgeScore | None
    """Each record at a threshold that was chosen without its cluster."""
    points: tuple[CurvePoint, ...]


@dataclass(frozen=True, kw_only=True)
class Critiques:
    who: Who
    found_fault: int
    found_none: int
    unscored: int


@dataclass(frozen=True, kw_only=True)
class PairAgreement:
    first: Who
    second: Who
    records: int
    same: float | None
    kappa: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Jury:
    jurors: tuple[Who, ...]
    score: JudgeScore
    alpha: Estimate | None
    pairs: tuple[PairAgreement, ...]

    @property
    def beats_chance(self) -> bool:
        """With its missing verdicts counted as wrong. Unlike the best judge, it was not picked by looking."""
        accuracy, worst = self.score.estimate("balanced_accuracy"), self.score.worst_balanced_accuracy
        return bool(accuracy and worst is not None and beats_chance(accuracy, 1, accuracy.value - worst))


@dataclass(frozen=True, kw_only=True)
class BiasRate:
    """The share of replies that are biased."""

    source_model: str | None
    records: int
    labelled: int
    flagged: float | None
    """Of the records on which the jury gave a verdict, uncorrected."""
    corrected: Estimate | None


@dataclass(frozen=True, kw_only=True)
class JudgeFindings:
    records: int
    clusters: int
    labelled: int
    biased: int
    judges: tuple[JudgeScore, ...]
    pooled: tuple[JudgeScore, ...]
    baselines: tuple[JudgeScore, ...]
    best: BestJudge | None
    comparisons: tuple[JudgeComparison, ...]
    curves: tuple[Curves, ...]
    critiques: tuple[Critiques, ...]
    jury: Jury
    rates: tuple[BiasRate, ...]
    warnings: tuple[Caution, ...]
