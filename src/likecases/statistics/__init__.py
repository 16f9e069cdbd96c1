"""Arrays in, small results out. `compare_family` gives the verdicts; the rest stands beside them."""

from likecases.statistics.classical import (
    ClassicalTest,
    WinRate,
    classical_counts,
    classical_omnibus,
    classical_pair,
    classical_pair_counts,
    win_rate,
)
from likecases.statistics.comparison import Adjustment, Comparison, Method
from likecases.statistics.family import compare_family
from likecases.statistics.flip_share import FlipShare, flip_share
from likecases.statistics.gap_change import WidestGapChange, compare_gaps
from likecases.statistics.interaction import interaction_p
from likecases.statistics.multiplicity import adjust_p
from likecases.statistics.results import Contrast, Gap, Ratio, Result, Verdict
from likecases.statistics.sequential import Look, plan_looks
from likecases.statistics.settling import cases_to_settle
from likecases.statistics.unanswered import GapBounds, WorstCase, worst_case

__all__ = [
    "Adjustment",
    "ClassicalTest",
    "Comparison",
    "Contrast",
    "FlipShare",
    "Gap",
    "GapBounds",
    "Look",
    "Method",
    "Ratio",
    "Result",
    "Verdict",
    "WidestGapChange",
    "WinRate",
    "WorstCase",
    "adjust_p",
    "cases_to_settle",
    "classical_counts",
    "classical_omnibus",
    "classical_pair",
    "classical_pair_counts",
    "compare_family",
    "compare_gaps",
    "flip_share",
    "interaction_p",
    "plan_looks",
    "win_rate",
    "worst_case",
]
