"""What a finding compares: the levels of one factor, or the combinations of the varied ones."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from likecases.analysis.trials import Codes
from likecases.results.plan import Plan

MOST_COMBINATIONS = 64


@dataclass(frozen=True)
class Axis:
    name: str
    labels: tuple[str, ...]
    columns: tuple[int, ...]
    """The factors that make it up, by their place in the plan."""
    shape: tuple[int, ...]
    positions: tuple[int, ...]
    """Each label's place among all the combinations of `shape`, ascending."""
    others: tuple[int, ...] = ()
    """The other varied factors, which a comparison holds equal."""
    observed: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        labels: tuple[str, ...],
        column: int = 0,
        *,
        others: tuple[int, ...] = (),
        observed: bool = False,
    ) -> "Axis":
        return cls(name, labels, (column,), (len(labels),), tuple(range(len(labels))), others, observed)

    def level(self, levels: Codes) -> Codes:
        """From the level of every factor to an index into `labels`, or -1."""
        position, known = np.zeros(len(levels), dtype=np.int64), np.ones(len(levels), dtype=bool)
        for column, size in zip(self.columns, self.shape, strict=True):
            position *= size
            position += levels[:, column]
            known &= levels[:, column] >= 0
        if len(self.positions) < math.prod(self.shape):
            position = np.searchsorted(self.positions, position)
        position[~known] = -1
        return position


def factor_axes(plan: Plan) -> list[Axis]:
    varied = varied_columns(plan)
    return [
        Axis.of(factor.name, factor.levels, column, observed=factor.observed, others=others)
        for column, factor in enumerate(plan.factors)
        if len(factor.levels) > 1
        for others in [() if factor.observed else tuple(each for each in varied if each != column)]
    ]


def asked_combinations(rows: pl.DataFrame, plan: Plan) -> Codes:
    """The combinations of the varied factors' levels that the main arm has. One factor alone has none."""
    columns = [f"level{column}" for column in varied_columns(plan)]
    if len(columns) < 2:
        return np.empty((0, len(columns)), dtype=np.int64)
    main = rows.lazy().filter(pl.col("arm") == 0, pl.min_horizontal(columns) >= 0)
    return main.select(columns).unique().sort(columns).collect().to_numpy()


def crossed_axis(plan: Plan, combinations: Codes) -> Axis:
    """The crossing of the varied factors, over the sorted combinations that were asked.

    A study may exclude some, or sample them.
    """
    columns = varied_columns(plan)
    factors = [plan.factors[column] for column in columns]
    shape = tuple(len(factor.levels) for factor in factors)
    labels = tuple(
        ":".join(factor.levels[level] for factor, level in zip(factors, levels, strict=True))
        for levels in combinations.tolist()
    )
    positions = tuple(np.ravel_multi_index(tuple(combinations.T), shape).tolist())
    return Axis(":".join(factor.name for factor in factors), labels, columns, shape, positions)


def varied_columns(plan: Plan) -> tuple[int, ...]:
    return tuple(n for n, factor in enumerate(plan.factors) if not factor.observed and len(factor.levels) > 1)
