"""What an uncertain gap implies: how likely it is to lie beyond a margin, and how large it then is."""

from dataclasses import dataclass

from scipy import stats


@dataclass(frozen=True)
class Excess:
    chance: float
    """That the true gap lies beyond the margin, on either side."""
    size: float
    """The mean of the gap's size, counting a gap inside the margin as zero."""


def expected_excess(gap: float, error: float, margin: float) -> Excess:
    """For a true gap that is normal about its estimate, which is what a flat prior gives."""
    if error <= 0:
        return Excess(1.0, abs(gap)) if abs(gap) > margin else Excess(0.0, 0.0)
    chance = size = 0.0
    for centre in (gap, -gap):
        reach = (centre - margin) / error
        tail = float(stats.norm.cdf(reach))
        chance += tail
        size += centre * tail + error * float(stats.norm.pdf(reach))
    return Excess(chance, size)
