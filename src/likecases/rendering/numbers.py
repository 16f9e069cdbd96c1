"""Numbers, dates and lists as a reader would write them."""

import math
import re
from collections.abc import Sequence
from datetime import date

MISSING = "–"


def rounded(value: float | None, digits: int = 2, *, signed: bool = False) -> str:
    """To `digits` significant figures, but keeping every whole digit: 9.6, 17, 12,480, 0.034."""
    if value is None or not math.isfinite(value):
        return MISSING
    if abs(value) < 1e-9:
        return "0"
    places = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{abs(value):,.{places}f}"
    sign = "−" if value < 0 else "+" if signed else ""
    return sign + (text.rstrip("0").rstrip(".") if places else text)


def percent(share: float | None) -> str:
    """A share as a percentage, which reads 0% or 100% only if it is."""
    if share is None or not math.isfinite(share):
        return MISSING
    if 1e-12 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-12:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def p_value(p: float | None) -> str:
    if p is None or not math.isfinite(p):
        return MISSING
    return "<0.0001" if p < 0.0001 else f"{p:.4f}".rstrip("0").rstrip(".")


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], *, most: int | None = None, joint: str = "and") -> str:
    """`a, b and c`, or with `most=2`, `a, b and 1 more`."""
    if most is not None and len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def in_sentences(text: str) -> list[str]:
    """Our own prose, parted at each full stop that a space follows."""
    return re.split(r"(?<=\.) ", text)
