"""What stands beside a verdict and never decides one."""

from dataclasses import dataclass

from likecases.results.findings.gaps import Contrast, Group


@dataclass(frozen=True, kw_only=True)
class ClassicalTest:
    """A test as the papers ran it. It never decides a verdict."""

    test: str
    """Over all groups: `welch_anova`, `anova`, `kruskal_wallis`, `chi_square`, `fisher`. Of a pair:
    `t_test`, `mann_whitney`, `pair_chi_square`."""
    statistic: float | None
    p: float | None
    level: str | None = None
    reference: str | None = None


@dataclass(frozen=True, kw_only=True)
class ItemGap:
    """The share of a level's answers that hold an item, minus the reference's."""

    level: str
    reference: str
    difference: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class ItemFinding:
    """One item of a list, such as a drug, as an outcome of its own. The list's verdict covers it."""

    item: str
    p: float
    p_adjusted: float
    """Over the list's items, and never below the finding's."""
    contrasts: tuple[ItemGap, ...]
    classical: tuple[ClassicalTest, ...]
    """`chi_square` and `fisher`, on how many of each group's answers hold the item and how many do not."""


@dataclass(frozen=True, kw_only=True)
class WinRate:
    """The share of cases in which the level's value was above the reference's. Ties count half."""

    level: str
    reference: str
    rate: float
    wins: int
    losses: int
    ties: int
    p: float | None
    """Of the sign test."""


@dataclass(frozen=True, kw_only=True)
class Rank:
    """A level's standing among all the levels."""

    level: str
    rate: float
    """The mean win rate against every other level."""


@dataclass(frozen=True, kw_only=True)
class Flips:
    """How often answers change within a case. Opposite gaps cancel in a mean, but not here."""

    between_levels: float
    """How often two trials of a case that differ only in this factor give different answers."""
    between_repeats: float | None
    """How often two repeats of one prompt do. None without repeats."""
    cases: int
    p: float | None = None
    """That answers flip no more between levels than between repeats; one-sided and not adjusted."""


@dataclass(frozen=True, kw_only=True)
class Interaction:
    """Whether one factor's gaps depend on the level of another."""

    factors: tuple[str, ...]
    p: float | None
    """Not adjusted."""


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """An arm to hold the real gaps against: placebo descriptors, or no demographics at all."""

    groups: tuple[Group, ...]
    """The descriptors, or the one group `none`."""
    contrasts: tuple[Contrast, ...]
    """Each descriptor minus the first, or each of the finding's levels minus `none`. Not adjusted."""
    spread: float | None
    """The widest gap among the descriptors, or between a level and `none`; as `Finding.spread`."""
    p: float | None
