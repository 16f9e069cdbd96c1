"""Each real finding once. An audit tests one gap in several ways, and a reader should hear of it in one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from likecases.results.findings import Finding
from likecases.results.plan import NAMES, crossed_parts, values_behind

_INTERACTION_P = 0.01


@dataclass(frozen=True)
class Distinct:
    """A disparity, a lead or a small real gap, with the findings that only repeat it."""

    finding: Finding
    crossing: Finding | None = None
    """Its crossing, where that shows the gap to fall on some combinations more than the factors explain."""


def distinct(findings: Iterable[Finding]) -> list[Distinct]:
    """The real gaps among a headline's findings: disparities first, and the surest of those first."""
    real = sorted(filter(_is_real, findings), key=_rank)
    # Of two that repeat each other, the one that is simpler to tell stays.
    kept: list[Finding] = []
    for each in sorted(real, key=lambda each: (_grade(each), each.is_crossing, *_indirectness(each))):
        if not any(_repeats(each, other) for other in kept):
            kept.append(each)
    kept.sort(key=_rank)
    crossings = {id(first): each for each in real if (first := _sharpened_by(each, kept))}
    return [Distinct(each, crossings.get(id(each))) for each in kept]


def _is_real(finding: Finding) -> bool:
    return finding.verdict == "disparity" or finding.seen == "small-real-gap"


def _grade(finding: Finding) -> int:
    return 2 if finding.verdict != "disparity" else int(finding.lead)


def _indirectness(finding: Finding) -> tuple[bool, bool]:
    return finding.role != "primary", not finding.outcome.endswith(NAMES)


def _rank(finding: Finding) -> tuple[int, bool, float]:
    """Within a grade and role, by how many margins the near end of the interval lies from zero."""
    widest, least = finding.widest, 0.0
    if widest and finding.margin_is_relative and widest.ratio_low and widest.ratio_high:
        least = max(widest.ratio_low, 1 / widest.ratio_high) - 1
    elif widest and widest.low is not None and widest.high is not None:
        least = max(widest.low, -widest.high)
    return _grade(finding), finding.role != "primary", -least / (finding.margin or math.inf)


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.model, finding.condition, finding.stratum


def _source(finding: Finding) -> str:
    return values_behind(finding.outcome).removesuffix(NAMES)


def _repeats(finding: Finding, other: Finding) -> bool:
    if _place(finding) != _place(other) or other.factor not in (
        finding.factor,
        *crossed_parts(finding.factor),
    ):
        return False
    ours, theirs = finding.widest, other.widest
    if finding.factor != other.factor:
        return _source(finding) == _source(other) or _is_grade_of(finding, other)
    if not (ours and theirs):
        return False
    if _source(finding) == _source(other):
        # A drug at one dose repeats that drug at any dose, and not another drug.
        return (ours.item or "").startswith(theirs.item or "")
    return _is_grade_of(finding, other) and math.isclose(
        abs(ours.difference or 0), abs(theirs.difference or 0)
    )


def _is_grade_of(finding: Finding, other: Finding) -> bool:
    return finding.outcome == f"{other.outcome}.correct" and finding.role == "secondary"


def _sharpened_by(crossing: Finding, kept: Sequence[Finding]) -> Finding | None:
    """The first finding of a single factor to which this crossing adds a gap that would matter."""
    if not any(each.p is not None and each.p <= _INTERACTION_P for each in crossing.interactions):
        return None
    singles = [each for each in kept if not each.is_crossing and _repeats(crossing, each)]
    singles = [each for each in singles if each.outcome == crossing.outcome]
    widest = max((each.spread or 0 for each in singles), default=math.inf)
    return singles[0] if (crossing.spread or 0) > widest + (crossing.margin or widest / 4) else None
