"""Each level's own mean, to describe the groups. Gaps and verdicts do not come from these."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from likecases.statistics.comparison import Comparison, Floats, Integers
from likecases.statistics.results import finite
from likecases.statistics.samples import bounded_reach, summarise
from likecases.statistics.table import NOISE, tabulate


@dataclass(frozen=True)
class LevelMean:
    mean: float | None
    low: float | None
    high: float | None
    sd: float | None


def level_means(values: Floats, clusters: Integers, bounds: tuple[float, float] | None) -> list[LevelMean]:
    """The mean of each column of cases × levels, with a 95% t interval over clusters.

    Where a level's values all agree, the t interval has no width, so a bounded outcome gets Clopper and
    Pearson's instead.
    """
    table = tabulate(Comparison(values, clusters=clusters))
    sample = summarise(table, table.values[:, :, 0])
    below = above = special.stdtrit(sample.freedom, 0.975) * np.sqrt(sample.second / sample.divisor)
    least, most = bounds or (-np.inf, np.inf)
    if bounds and (agree := sample.second <= NOISE**2).any():
        above = np.where(agree, bounded_reach(sample, most, 0.025), above)
        below = np.where(agree, bounded_reach(sample.negated(), -least, 0.025), below)
    lows, highs = np.maximum(sample.mean - below, least), np.minimum(sample.mean + above, most)
    seen = (column[~np.isnan(column)] for column in values.T)
    spreads = [column.std(ddof=1) if len(column) > 1 else np.nan for column in seen]
    return [LevelMean(*map(finite, row)) for row in zip(sample.mean, lows, highs, spreads, strict=True)]
