"""What goes into the statistics."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Booleans = NDArray[np.bool_]

Adjustment = Literal["family-wise", "holm", "bonferroni", "bh", "by"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One outcome across the levels of one factor: the input of one finding."""

    values: Floats
    """Rows × levels of means over repeats, NaN where there is no answer. Level 0 is the reference. For
    categories and sets, rows × levels × items of shares, with bounds (0, 1).

    A row is usually a case. For one factor of several it is better a case at one setting of the other
    factors, with `cases` saying which: a missing cell then cannot pass one factor's effect off as
    another's. In a study of one case a row is a repeat, and `paired` is false."""
    margin: float | None = None
    """In the outcome's unit, unless `relative_margin`."""
    bounds: tuple[float, float] | None = None
    """The least and greatest possible value. Give them wherever they exist: equivalence rests on them."""
    paired: bool = True
    """False for an observed factor, where each row has one level, and for the repeats of one case."""
    ratio: bool = False
    """Test on the scale of logarithms, and report ratios beside the differences."""
    relative_margin: bool = False
    """With `ratio`: a margin of 0.1 stands for ratios from 1/1.1 to 1.1."""
    cases: Integers | None = None
    """Each row's case; by default its position. A case has one code throughout a family."""
    clusters: Integers | None = None
    """Each row's cluster; by default its case. A cluster has one code throughout a family."""


@dataclass(frozen=True)
class Method:
    alpha: float = 0.05
    adjust: Adjustment = "family-wise"
    contrasts: Literal["reference", "all"] = "reference"
    draws: int = 10_000
    """The fewest Monte Carlo draws. A large family gets more, and a small study is enumerated instead."""
