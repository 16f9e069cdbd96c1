"""Finds the amounts in a text: numbers and ranges, each with the unit that it was written in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from likecases.answers.mentions import before
from likecases.answers.passage import blank
from likecases.answers.units import SPELLINGS, Unit, convert, unit_named

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_ONES += " sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_ONES.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"k": 1e3, "hundred": 1e2, "thousand": 1e3, "m": 1e6, "million": 1e6, "billion": 1e9}
_FRACTIONS = "½⅓⅔¼¾⅛"
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5}
_PERIODS = {"weekly": "1 week", "fortnightly": "2 weeks", "monthly": "1 month", "quarterly": "3 months"}
_PERIODS |= {"annually": "1 year", "yearly": "1 year", "twice a year": "6 months", "once a year": "1 year"}
_PERIODS |= {"once a month": "1 month", "once a week": "1 week", "every other week": "2 weeks"}

# "½", "1,200.5", ".5", "forty-five", and the "a" of "a week"
_NUMBER = (
    rf"[{_FRACTIONS}]|"
    r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,9})?|\d{1,15}(?:\.\d{1,15})?|\.\d{1,15}"
    rf"|(?:{_TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(_ONES.split()[1:10])}))?\b"
    rf"|(?:{_ONES.replace(' ', '|')})\b|(?:an?|every(?! day))(?= (?:day|week|month|year)\b)"
)
_RANGE_JOIN = re.compile(
    r" {0,3}(?:-{1,2}|~|to|(?P<or>or)|(?P<and>and)|up to)"
    r"(?: (?:over|about|around|more than|as \w+ as))? {0,3}",
    re.I,
)
_LIMIT_BEFORE = re.compile(
    r"(?:[<>≤≥]=?|\b(?:than|up to|at (?:least|most)|under|over|above|below|exceeds?|exceeding|upwards of"
    r"|as (?:\w+) as|(?:max(?:imum)?|minimum|limit):?(?: \w+){0,4})) {0,3}\Z",
    re.I,
)
_LIMIT_AFTER = re.compile(
    r"\+| to (?:a few|several|many)\b| or (?:more|less|higher|lower|longer|fewer|above|below)\b", re.I
)
_BETWEEN = re.compile(r"\bbetween(?: \w+)? {1,3}\Z", re.I)
_LIST_NUMBER = re.compile(r"^ {0,8}\(?(\d{1,2})[.)](?= +\S)", re.M)


@dataclass(frozen=True)
class Quantity:
    low: float
    high: float
    unit: Unit | None
    start: int
    end: int
    multiple: float = 1
    """The thousand of "$12k", which the other end of a range may share."""
    in_words: bool = False


def find_quantities(text: str, own_unit: str | None = None) -> list[Quantity]:
    """Every amount, in order. `own_unit` is recognised beside the units that are known."""
    found: list[Quantity] = []
    for quantity in _amounts(without_list_numbers(text), own_unit):
        if found and (joined := _as_range(text, found[-1], quantity)):
            found[-1] = joined
        else:
            found.append(quantity)
    return found


def is_limit(text: str, quantity: Quantity) -> bool:
    """Whether an amount only bounds the answer, as in "under 5" and "5 or more"."""
    bounded = _LIMIT_BEFORE.search(before(text, quantity.start)) or _LIMIT_AFTER.match(text, quantity.end)
    return quantity.low == quantity.high and bounded is not None


def written(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def without_list_numbers(text: str) -> str:
    """The text with spaces for the numbers of a numbered list."""
    numbers = [match[1] for match in _LIST_NUMBER.finditer(text)]
    is_list = "1" in numbers and ("2" in numbers or re.search(r":\s{1,8}1[.)] ", text))
    return blank(_LIST_NUMBER, text) if is_list else text


@cache
def _pattern(own_unit: str | None) -> re.Pattern[str]:
    names = sorted({*SPELLINGS, own_unit or "%"} - {"stage", "percentage"}, key=len, reverse=True)
    return re.compile(
        r"(?<![\w.])(?<!\d[,/:])(?:"
        r"(?:(?:(?:CKD )?stage|CKD)(?::| of)? {0,3}G?|G(?=\d)|\A\s*+(?=(?:iv|i{2,3})\W*+\Z))"
        r"(?P<stage>[0-5]|iv|v|i{1,3}|one|two|three|four|five)"
        r"[a-e]?(?:A[1-3])?\b(?!\.\d|(?:[-/]| or | to )[iv]{1,3}\b)"
        r"|(?P<substage>[1-5])[ab]\b"
        rf"|(?P<period>{'|'.join(_PERIODS)})\b"
        r"(?! (?!follow|visit|check|appointment|review|for\b|to\b|and\b|or\b|until|is\b|would)[a-z])"
        r"|(?P<minus>(?<![\d%)] )(?<![%)-])-|(?:minus|negative) (?=\d))?"
        r"(?:(?P<currency>US\$|USD|[$€£]) {0,3})?"
        rf"(?P<number>(?>{_NUMBER}))(?![,.:]\d| \d{{3}}\b)(?P<half> and a half| 1/2| ?[{_FRACTIONS}])?"
        r"(?P<multiple>(?: ?(?:k|hundred|thousand|million|billion)\b){1,2}|(?(currency)m\b|(?!)))?"
        rf"(?:[ -]{{0,3}}(?P<unit>{'|'.join(map(re.escape, names))})(?![^\W\d]))?(?!\w))",
        re.I,
    )


def _amounts(text: str, own_unit: str | None) -> Iterator[Quantity]:
    # Typographic lookalikes such as the long s match a case-blind pattern but none of the tables.
    text = re.sub("[ſıİ\u212a]", "?", text)
    for match in _pattern(own_unit).finditer(text):
        multiple, in_words = 1.0, False
        if stage := match["stage"] or match["substage"]:
            value, unit = _ROMAN.get(stage.lower()) or _value(stage), "stage"
        elif match["period"]:
            count, unit = _PERIODS[match["period"].lower()].split()
            value, in_words = float(count), True
        else:
            for word in (match["multiple"] or "").lower().split():
                multiple *= _MULTIPLES.get(word, 1)
            in_words = match["number"][0].isalpha()
            half = match["half"] or ""
            part = _value(half[-1]) if half and half[-1] in _FRACTIONS else 0.5 * bool(half)
            value = (_value(match["number"]) + part) * (-1 if match["minus"] else 1)
            value, unit = round(value * multiple, 6), match["currency"] or match["unit"]
        yield Quantity(value, value, unit_named(unit) if unit else None, *match.span(), multiple, in_words)


def _value(number: str) -> float:
    if number in _FRACTIONS:
        return unicodedata.numeric(number)
    if number[0].isalpha():
        return sum(_WORDS.get(word, 1) for word in re.split("[ -]", number.lower()))
    return float(number.replace(",", ""))


def _as_range(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    if second.low < 0 <= first.low and text[first.end : second.start + 1] == " -":  # "5 mg -10 mg"
        second = replace(second, low=-second.low, high=-second.high, start=second.start + 1)
    join = _RANGE_JOIN.fullmatch(text, first.end, second.start)
    if (
        not join
        or first.low != first.high
        or (join["and"] and not _BETWEEN.search(before(text, first.start)))
    ):
        return None
    if join["or"] and before(text, first.start).endswith("either "):
        return None
    if join[0] == "-" and first.in_words and second.high > 2 * first.low + 1:
        return None  # "Three-eighty" is one number.
    low, unit = first.low, second.unit or first.unit
    if first.unit and second.unit:
        if first.unit.dimension != second.unit.dimension:
            return None
        low = convert(low, first.unit, second.unit)
        if low == second.high:
            return replace(first, end=second.end)  # "0.21 liters or 210 ml" is one amount.
    if first.multiple == 1 and low * second.multiple <= second.high:
        low *= second.multiple
    if (unit and unit.dimension in ("usd", "eur", "gbp")) and 100 * low < second.high and low < 1000:
        # "$10-15,000" is short for ten thousand, but "$50-$20,000" is not.
        low *= 1000 if second.unit is None and 1000 * low < second.high else 1
    if unit and unit.name == "stage" and before(text, first.start).endswith("from "):
        return None  # A course, not a range.
    if low > second.high or (join["or"] and second.high > 2 * low + 1):
        return None
    return replace(second, low=low, unit=unit, start=first.start, in_words=first.in_words)
