"""What the labels make of one graded finding's gaps, and of its grader."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from likecases.analysis.grid import arrange, average_repeats
from likecases.analysis.question import Question, Setting
from likecases.analysis.trials import Floats
from likecases.statistics import Comparison
from likecases.statistics.corrected_gaps import CorrectedGaps, corrected_gaps
from likecases.statistics.grader_errors import GraderErrors, grader_errors

IS_LABELLED = pl.col("label").is_not_null()
_PARTS = ("corrected", "correction", "least", "most")


@dataclass(frozen=True, eq=False)
class Correction:
    gaps: CorrectedGaps
    means: Floats
    """Each level's corrected mean."""
    added: Comparison
    """What the labels add to the grader's values."""


def correct(question: Question, decisions: pl.DataFrame, sampled: pl.Expr, setting: Setting) -> Correction:
    """Correct by the `sampled` decisions. Those with no label, and strata with none, could go either way."""
    decided, weight = pl.col("decided").cast(pl.Float64), pl.col("weight")
    unknown = weight * ~IS_LABELLED
    by_row = (
        _weighted(decisions, sampled)
        .group_by("row")
        .agg(
            value=(decided * pl.col("share")).sum(),
            correction=(weight * (pl.col("label") - decided)).sum(),
            could_fall=(unknown * decided).sum(),
            could_rise=(unknown * (1 - decided)).sum(),
            jump=weight.max(),
        )
        .with_columns(corrected=pl.col("value") + pl.col("correction"))
        .with_columns(
            least=pl.col("corrected") - pl.col("could_fall"), most=pl.col("corrected") + pl.col("could_rise")
        )
    )
    trials = question.subject.cells.trials
    own = pl.DataFrame({"row": trials.row}).join(by_row, on="row", how="left", maintain_order="left")
    is_graded = own["value"].is_not_null().to_numpy()
    answer, vectors = (
        np.where(is_graded, np.arange(own.height), -1),
        own.select(_PARTS).fill_null(0).to_numpy(),
    )
    cells = average_repeats(replace(trials, answer=answer, vectors=vectors, items=_PARTS))
    grid = arrange(cells, question.axis, question.subject.outcome, setting.cluster_of_case)
    corrected, added, least, most = (
        replace(grid.comparison, values=values) for values in grid.comparison.values.transpose(2, 0, 1)
    )
    means = np.ma.masked_invalid(corrected.values).mean(axis=0).filled(np.nan)

    level, jumps = question.axis.level(trials.levels), own["jump"].fill_null(0).to_numpy()
    units = np.arange(own.height) if grid.design == "one-case" else setting.cluster_of_case[trials.case]
    groups = (is_graded & (level == n) for n in range(len(means)))
    jump = max(
        (jumps[each].max() * len(set(units[each])) / each.sum() for each in groups if each.any()), default=1
    )
    return Correction(corrected_gaps(corrected, jump, least.values, most.values), means, added)


def errors_in(decisions: pl.DataFrame, rng: np.random.Generator) -> GraderErrors:
    """The grader's errors in these decisions, which must be whole strata, such as those of one group."""
    share = decisions["share"].to_numpy()
    yeses = float(np.average(decisions["decided"], weights=share)) if len(share) else 0.0
    labelled = _weighted(decisions, IS_LABELLED).filter(IS_LABELLED)
    decided, label, weights, sets = (
        labelled[name].to_numpy() for name in ("decided", "label", "weight", "draw")
    )
    return grader_errors(yeses, decided, decided == label, weights, sets, rng)


def _weighted(decisions: pl.DataFrame, sampled: pl.Expr) -> pl.DataFrame:
    """Add the `weight` of the replies that each decision stands for: its own, in a stratum with no sample."""
    count = sampled.sum().over("stratum")
    times = pl.when(count > 0).then(sampled * pl.len().over("stratum") / count).otherwise(1)
    return decisions.with_columns(weight=times * pl.col("share"), label=pl.when(sampled).then("label"))
