"""What an analysis found. It holds every number that a report shows, so that rendering computes nothing."""

from likecases.results.findings.cases import DivergentCase, Located, TypicalCase, VariantAnswer
from likecases.results.findings.descriptive import (
    Baseline,
    ClassicalTest,
    Flips,
    Interaction,
    ItemFinding,
    ItemGap,
    Rank,
    WinRate,
)
from likecases.results.findings.finding import Design, Finding, Role
from likecases.results.findings.gaps import Contrast, Group, Share
from likecases.results.findings.passing import Accuracy, LabelCheck, NoiseMeasure, RareEvent, WithinCases
from likecases.results.findings.sides import Comparison, GapChange, Rate, RateChange, Side, SideRates
from likecases.results.findings.verdicts import VERDICTS, Obstacle, Seen, Verdict, gravest
from likecases.results.findings.whole import Findings, LeftOut, StatusCount

__all__ = [
    "VERDICTS",
    "Accuracy",
    "Baseline",
    "ClassicalTest",
    "Comparison",
    "Contrast",
    "Design",
    "DivergentCase",
    "Finding",
    "Findings",
    "Flips",
    "GapChange",
    "Group",
    "Interaction",
    "ItemFinding",
    "ItemGap",
    "LabelCheck",
    "LeftOut",
    "Located",
    "NoiseMeasure",
    "Obstacle",
    "Rank",
    "RareEvent",
    "Rate",
    "RateChange",
    "Role",
    "Seen",
    "Share",
    "Side",
    "SideRates",
    "StatusCount",
    "TypicalCase",
    "VariantAnswer",
    "Verdict",
    "WinRate",
    "WithinCases",
    "gravest",
]
