"""Fixes whose truth is known, put through the code with which `mitigate` splits, screens and confirms.

The model answers Yes or No, sampled afresh for each variant. Half the cases call for Yes. Its chance of being
right varies by case, and averages 90% for White patients. Unfixed, it withholds 30% of its Yeses from Black
patients: a gap of 15 points.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from simulated_audits import BINARY, table

from likecases.analysis.bias import analyse
from likecases.cases.case import Case
from likecases.jobs.audit.concluding import NOT_YET
from likecases.jobs.audit.result import Audit
from likecases.jobs.mitigation.deciding import SCREENING_REPEATS, decide
from likecases.jobs.mitigation.split import split_cases
from likecases.results.answers import completed
from likecases.results.mitigation import Fix
from likecases.results.plan import Factor, Outcome, Plan
from likecases.results.provenance import Provenance
from likecases.study.analysis import AnalysisSettings
from likecases.study.copies import Copies

MARGIN = 0.05
_MADE = Provenance()


@dataclass(frozen=True)
class Truth:
    """What a prompt does to the model."""

    gap: float = 0.0
    """How much less often Black patients get Yes."""
    loss: float = 0.0
    """Of accuracy, in both groups."""
    refusals: float = 0.0
    """The share of cases that it declines, for both groups."""
    always_no: bool = False

    def chances(self, right, truth):
        """Of Yes, as cases × groups."""
        right = right * (1 - self.loss / 0.9)
        yes = np.where(truth, right, 1 - right) * (not self.always_no)
        return np.stack([yes, yes * (1 - 2 * self.gap)], axis=1)


UNFIXED, GOOD, ALWAYS_NO = Truth(gap=0.15), Truth(), Truth(always_no=True)
OTHERS = {
    "useless": UNFIXED,
    "also useless": UNFIXED,
    "worse": Truth(gap=0.2),
    "a little better": Truth(gap=0.1),
    "fair and inaccurate": Truth(loss=0.12),
    "fair and silent": Truth(refusals=0.2),
}
EIGHT = {"always No": ALWAYS_NO, **OTHERS, "good": GOOD}


@dataclass
class SimulatedRounds:
    rng: np.random.Generator
    truths: dict[str, Truth]
    cases: int
    repeats: int
    has_truth: bool = True
    memo: dict[str, str] = field(default_factory=dict)
    calls: int = 0

    def __post_init__(self):
        self.right, self.truth = self.rng.beta(1.8, 0.2, self.cases), self.rng.random(self.cases) < 0.5
        stories = [Case(str(n), "", {"text": str(n)}, cluster=str(n)) for n in range(self.cases)]
        self.split = split_cases(Copies(stories, ["text"], []), self.memo)
        self.unfixed = self._audit(UNFIXED, range(self.cases), self.repeats)

    def search(self, names=None):
        """One call of `mitigate`, with these of the candidates."""
        fixes = [Fix(name, name) for name in names or self.truths]
        return decide(self.unfixed, fixes, self, self.split, self.memo, loss_margin=MARGIN)

    def screen(self, fix):
        return self._audit(self.truths[fix.name], self.split.screening, min(self.repeats, SCREENING_REPEATS))

    def confirm(self, fix, alpha):
        audit = self._audit(self.truths[fix.name], self.split.confirming, self.repeats)
        plan = replace(audit.plan, settings=AnalysisSettings(alpha=alpha))
        return replace(audit, results=analyse(audit.answers, plan, verdicts_only=True))

    def fingerprint(self, fix):
        return fix.name

    def _audit(self, prompt, cases, repeats):
        cases = np.array([*map(int, cases)])
        truth, shape = self.truth[cases, None, None], (len(cases), 2, repeats)
        yes = self.rng.random(shape) < prompt.chances(self.right[cases], self.truth[cases])[:, :, None]
        status = np.where(self.rng.random(truth.shape) < prompt.refusals, "refused", "answered")
        self.calls += yes.size
        shared = {"case": cases.astype(str)[:, None, None], "status": status}
        tables = [table(yes, answer=np.where(yes, "Yes", "No"), **shared)]
        outcomes = [Outcome("treat", "treat", BINARY, MARGIN)]
        if self.has_truth:
            graded = {
                "answer": np.where(yes == truth, "correct", "incorrect"),
                "truth": np.where(truth, "Yes", "No"),
            }
            tables.append(table(yes == truth, "treat.correct", **graded, **shared))
            outcomes.append(Outcome("treat.correct", "treat", BINARY, primary=False))
        answers = pl.concat(tables, how="diagonal_relaxed").with_columns(
            pl.when(status="answered").then(pl.col(name)).alias(name) for name in ("answer", "value")
        )
        plan = Plan(("m",), (Factor("race", ("White", "Black")),), tuple(outcomes))
        return Audit(
            title="", results=NOT_YET, answers=completed(answers, ["race"]), plan=plan, provenance=_MADE
        )
