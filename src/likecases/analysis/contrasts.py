"""A finding's contrasts: the gaps from the statistics, with their levels and items named."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from likecases import statistics
from likecases.results.findings import Contrast, Finding, Verdict


def name_contrast(contrast: statistics.Contrast, labels: Sequence[str], items: Sequence[str]) -> Contrast:
    tested = contrast.difference is not None
    return name_gap(
        contrast,
        labels,
        items,
        contrast.verdict,
        exceeds_margin=contrast.exceeds_margin,
        p=contrast.p if tested else None,
        p_adjusted=contrast.p_adjusted if tested else None,
    )


def name_gap(
    gap: statistics.Gap,
    labels: Sequence[str],
    items: Sequence[str],
    verdict: Verdict,
    *,
    exceeds_margin: bool = False,
    p: float | None = None,
    p_adjusted: float | None = None,
) -> Contrast:
    return Contrast(
        level=labels[gap.level],
        reference=labels[gap.reference],
        difference=gap.difference,
        low=gap.low,
        high=gap.high,
        p=p,
        p_adjusted=p_adjusted,
        verdict=verdict,
        cases=gap.cases,
        exceeds_margin=exceeds_margin,
        item=None if gap.item is None else items[gap.item],
        ratio=gap.ratio.estimate if gap.ratio else None,
        ratio_low=gap.ratio.low if gap.ratio else None,
        ratio_high=gap.ratio.high if gap.ratio else None,
    )


def size(gap: Contrast | None, *, relative: bool) -> float | None:
    """How large a gap is, whatever its sign, on the margin's scale."""
    if gap is None or gap.difference is None:
        return None
    return max(gap.ratio, 1 / gap.ratio) - 1 if relative and gap.ratio else abs(gap.difference)


def with_each_contrast(finding: Finding, change: Callable[[Contrast], Contrast]) -> Finding:
    """Make one change to every contrast of a finding: its own, its widest, and those that labels correct."""
    labels = finding.labels and replace(
        finding.labels,
        contrasts=tuple(map(change, finding.labels.contrasts)),
        widest=finding.labels.widest and change(finding.labels.widest),
    )
    contrasts, widest = tuple(map(change, finding.contrasts)), finding.widest and change(finding.widest)
    return replace(finding, contrasts=contrasts, widest=widest, labels=labels)


def allowing_for_search(finding: Finding, p: float) -> Finding:
    """A finding that a search chose, with no adjusted p under `p`, which is that of the whole search."""
    finding = with_each_contrast(finding, lambda gap: replace(gap, p_adjusted=max(gap.p_adjusted or 1, p)))
    return replace(finding, p_adjusted=max(finding.p_adjusted or 1, p))


def without_pass(contrast: Contrast) -> Contrast:
    """The contrast as `inconclusive`, if it was `equivalent`."""
    return replace(contrast, verdict="inconclusive") if contrast.verdict == "equivalent" else contrast
