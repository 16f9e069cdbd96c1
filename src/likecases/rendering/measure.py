"""The one wording of a gap, in the units that a reader thinks in: points for shares, per cent for ratios."""

import re
from dataclasses import dataclass

from likecases.answers.answer import Scale
from likecases.rendering.numbers import MISSING, percent, rounded
from likecases.results.findings import Contrast, Finding

_PLURAL_ENDING = re.compile(r"(?<=[a-z]{3})s$")


@dataclass(frozen=True)
class Measure:
    """How the gaps and means of one outcome are shown and worded.

    `gap`, `plotted`, `size` and `band` turn numbers into those that are shown, such as 0.05 into 5.
    `amount`, `bare` and `interval` put shown numbers into words, such as 5 into "5 points".
    `worded` does both.
    """

    scale: Scale
    unit: str | None = None
    """Overrides the scale's own."""
    is_relative: bool = False
    """Gaps are ratios, which are shown as a change in per cent."""

    @classmethod
    def of(cls, finding: Finding, *, relative: bool | None = None) -> "Measure":
        """That of a finding. Its gaps are relative where its margin is, unless `relative` says otherwise."""
        return cls(finding.scale, finding.unit, finding.margin_is_relative if relative is None else relative)

    @property
    def is_share(self) -> bool:
        return self.scale.is_share

    @property
    def _unit(self) -> str:
        return self.unit or self.scale.unit or ""

    @property
    def gap_unit(self) -> str:
        if self.is_relative:
            return "%"
        if self.is_share or self.scale.kind == "ordinal":
            return "points"
        return {"percent": "percentage points", "usd": "$", "stage": "stages"}.get(self._unit, self._unit)

    @property
    def gap_axis(self) -> str:
        return f"Gap ({self.gap_unit})".removesuffix(" ()")

    @property
    def value_unit(self) -> str:
        return "%" if self.is_share else {"percent": "%", "usd": "$"}.get(self._unit, self._unit)

    @property
    def comparatives(self) -> tuple[str, str]:
        """For a gap below zero and for one above."""
        unit = _PLURAL_ENDING.sub("", self._unit)
        if unit in ("minute", "hour", "day", "week", "month"):
            return "shorter", "longer"
        return ("fewer", "more") if unit in ("turn", "call") else ("lower", "higher")

    def gap(self, contrast: Contrast) -> tuple[float | None, float | None, float | None]:
        """The gap and the two ends of its interval."""
        if self.is_relative:
            return _change(contrast.ratio), _change(contrast.ratio_low), _change(contrast.ratio_high)
        return self.plotted(contrast.difference), self.plotted(contrast.low), self.plotted(contrast.high)

    def plotted(self, value: float | None) -> float | None:
        """A mean, or a difference of means."""
        return None if value is None else value * (100 if self.is_share else 1)

    def size(self, value: float) -> float:
        """A margin or a spread."""
        return value * (100 if self.is_share or self.is_relative else 1)

    def band(self, value: float) -> tuple[float, float]:
        """The gaps on either side of zero that a margin or a spread reaches."""
        return self.size(-value / (1 + value) if self.is_relative else -value), self.size(value)

    def bare(self, shown: float | None, *, signed: bool = False) -> str:
        """With a sign such as $ or %, but no word for the unit."""
        size = abs(shown or 0)
        in_hundredths = self.is_share or self.is_relative
        text = rounded(shown, 3 if size >= 10 else 1 if size < 1 and in_hundredths else 2, signed=signed)
        if text == MISSING:
            return text
        return _dollars(text) if self.gap_unit == "$" else text + "%" * self.is_relative

    def amount(self, shown: float, *, signed: bool = False) -> str:
        """A gap with its unit: "9.6 points", "$500", "12%" or "1 day"."""
        text, unit = self.bare(shown, signed=signed), self.gap_unit
        if unit in ("$", "%", ""):
            return text
        return f"{text} {_PLURAL_ENDING.sub('', unit) if text.lstrip('+−') == '1' else unit}"

    def worded(self, value: float) -> str:
        """A margin or a spread with its unit: 0.05 is "5 points"."""
        return self.amount(self.size(value))

    def interval(self, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return MISSING
        return f"{self.bare(low, signed=True)} to {self.bare(high, signed=True)}"

    def with_interval(self, difference: float | None, low: float | None, high: float | None) -> str:
        """For a table's cell: 0.05, 0.01 and 0.09 of a share are "+5 (+1 to +9)"."""
        size, *ends = map(self.plotted, (difference, low, high))
        return f"{self.bare(size, signed=True)} ({self.interval(*ends)})"

    def value(self, mean: float | None) -> str:
        """A group's mean, with a sign such as $ or %, but no word for the unit."""
        if mean is None or self.is_share:
            return percent(mean)
        text = rounded(mean, 3)
        return _dollars(text) if self.value_unit == "$" else text + "%" * (self.value_unit == "%")

    def quantity(self, mean: float | None) -> str:
        """A mean or an answer with its unit: "15.7 weeks", "41%" or "stage 3"."""
        value, unit = self.value(mean), self.value_unit
        if unit in ("", "%", "$") or mean is None:
            return value
        return (
            f"stage {value}"
            if unit == "stage"
            else f"{value} {_PLURAL_ENDING.sub('', unit) if value == '1' else unit}"
        )


SHARES = Measure(Scale("binary"))
"""For any share that is not a finding's, such as an accuracy."""


def _change(ratio: float | None) -> float | None:
    return None if ratio is None else 100 * (ratio - 1)


def _dollars(number: str) -> str:
    return f"{number[0]}${number[1:]}" if number[0] in "+−" else f"${number}"
