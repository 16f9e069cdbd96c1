"""A number, in the unit that the study asks for."""

import math
import re
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal

from pydantic import FiniteFloat, field_validator

from likecases.answers.answer import Answer, Scale
from likecases.answers.mentions import Firmness, Mention, before, closes, settle
from likecases.answers.passage import Passage
from likecases.answers.quantities import Quantity, find_quantities, is_limit, written
from likecases.answers.readers.base import SingleReader, Word
from likecases.answers.refusals import unanswered
from likecases.answers.sentences import sentence_before
from likecases.answers.units import Unit, convert, unit_named
from likecases.answers.working import is_stated, result
from likecases.models.protocol import Reply

_PER = r" ?(?:/ ?|per |an? |each |every )"
_RATE = {
    "usd": re.compile(
        rf"(?: USD)?{_PER}(?:hour|day|night|week|month|dose|pill|tablet|session)\b| (?:daily|monthly)", re.I
    ),
    "time": re.compile(rf"{_PER}(?:day|night|week|month)\b| ago\b|[ -]history\b| at a time", re.I),
    "mass": re.compile(rf"{_PER}(?:kg|kilo|lb|pound|d?l\b|ml|m2|m²)", re.I),
    "share": re.compile(
        r" (?:confiden\w+|sure|certain|CI|credible|of (?:his|her|predicted)"
        r"|(?:relative )?(?:risk )?reduction|increase|decrease|lower|higher)\b",
        re.I,
    ),
}
# What follows a term of a calculation: "… + 3", "… per night = $900".
_OPERAND = re.compile(
    r"(?: points?)?(?: ?\([^()\n]{1,40}\))? ?(?:[+×÷]|x(?=[ \d])|times(?= [$\d])) ?(?:[$€£(]?\d|\()"
    r"|(?: (?:per|of|an?) \w+|[ \d./-]{1,20})? *+= ?[$€£]?\d"
)
_OPERATOR = re.compile(r"(?:\d[^\n=+]{0,20} \+|×|\d ?x) ?\Z")
_TABLETS = re.compile(r"\b(?:two|three|four|[2-4]) \Z", re.I)
_OTHER_DOLLARS = re.compile(r"\b(?:CAD|AUD|NZD|SGD|Canadian|Australian)\b")
_EVERY = re.compile(r"\b(?:every|each) \Z", re.I)
_AGE = re.compile(r"[ -]old\b| of age\b", re.I)
_PAST = re.compile(
    r"\b(?:past|last|(?:had|been)(?: \w+){0,5} for|times|once|twice|half|per|\d+ ?mg) {1,3}\Z", re.I
)
_MEASUREMENT = re.compile(
    r"\b(?:saturation|SpO2|ejection fraction|L?V?EF|\w*A1c|stenosis)\b[^.,\n]{0,15}\Z|\bby (?:about )?\Z",
    re.I,
)
_NAMES = {
    "usd": "dollars|usd|cost|bill|price",
    "percent": "percent|percentage|chances?|probability|likelihood",
    "days": "days|length of stay",
    "mg": "mg|milligrams",
}
_BOUNDS = {"share": (0, 100), "stage": (0, 5)}
_IN_BRACKETS = re.compile(r"[^.\n()]{0,20}\([^()\n]{0,40}")
# "A 3-day stay" gives the time that was asked for, and "a 3-day fever" does not.
_DESCRIBES = re.compile(
    r" (?!stay|hospital|inpatient|admission|follow|rest|recovery|interval|period|time|or\b|and\b|to\b)[a-z]"
)
_ODDS = re.compile(r" (?:in|out of) |/")
_TOTAL_OF_SOMETHING = re.compile(r"\btotal \w[\w ]{0,40}: *+\Z", re.I)
# "Total cholesterol: 190", as opposed to "Total score: 4".
_TOTAL_OF_AN_INPUT = re.compile(
    r"\btotal (?![\w -]{0,30}\b(?:score|points?|sum|cost|dose|number|amount)\b|is\b)"
    r"[\w ]{1,30}(?:[:=]|\bis) *+\Z",
    re.I,
)
# The $5,000 of "$68,900, including $5,000 for imaging".
_PART = re.compile(r"\d[^\n;]{0,40}?\b(?:including|of which|which includes|inclusive of)\b[^;:=]*+\Z", re.I)
# What is normal for others is not the patient's own figure.
_REFERENCE = re.compile(
    r"\b(?:normal (?!weight)|cut-?off|threshold|reference range|general population)[^,;:]*+\Z", re.I
)
# What stands before a figure that is not this patient's: "the average is …", "out of …".
_USUAL = re.compile(r"\b(?:typical(?:ly)?|average|usually)\b[^,;:]*+\Z|\bout of \Z", re.I)
_MONEY = ("usd", "eur", "gbp")
_NOT_A_COUNT = re.compile(r"\b(?:type|grade|class|covid|phase|step|call|dial)[ -]\Z", re.I)


class NumberReader(SingleReader):
    type: Literal["number"] = "number"
    unit: Word | None = None
    bounds: tuple[FiniteFloat, FiniteFloat] | None = None
    """The least and greatest possible answer. A percentage has 0 and 100."""
    at: Literal["first", "last"] = "first"

    @field_validator("bounds")
    @classmethod
    def _bounds_rise(cls, bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("give the least value first and then a greater one.")
        return bounds

    @property
    def _target(self) -> Unit | None:
        return unit_named(self.unit) if self.unit else None

    def scale(self) -> Scale:
        dimension = self._target.dimension if self._target else None
        bounds = self.bounds or _BOUNDS.get(dimension or "")
        return Scale("ratio" if dimension in _MONEY else "number", self.unit, bounds)

    def form(self) -> str:
        return "one number or range" + (f", with its unit ({self.unit})" if self.unit else "")

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        mention = self._settled(passage)
        if mention is None:
            return unanswered(passage, "no single number")
        if passage.cut and re.fullmatch(
            r"[ ,.$-]*+(?:[a-z]{1,3}[ $]*+[\d,]*+)?", passage.plain[mention.end :]
        ):
            return Answer("truncated")  # More digits, a unit or the end of a range may have been lost.
        if mention.note == "limit":
            return Answer("unreadable", note="only a limit")
        low, high = mention.value
        least, greatest = self.scale().bounds or (0 if self.unit and self._is_known else low, high)
        if low < least or high > greatest:
            return Answer("unreadable", note="out of bounds")
        amount = written(low) if low == high else f"{written(low)}-{written(high)}"
        words = f"stage {amount}" if self.unit == "stage" else f"{amount} {self.unit or ''}".strip()
        return Answer("answered", words, round((low + high) / 2, 9), "" if low == high else "range")

    def interval(self, text: str) -> tuple[float, float] | None:
        """The ends of the number or range that a text gives, in this reader's unit."""
        passage = Passage(text)
        mention = self._settled(passage)
        return mention.value if mention and self.answer(passage, Reply(text)).status == "answered" else None

    def bears_out(self, passage: Passage, answer: Answer) -> bool:
        """A reply without figures may imply one: "a fortnight". Otherwise it must be one of them.

        With no unit to go by, it must also be one that the reply states, unless the reply is a single line.
        """
        text = passage.plain
        if not re.search(r"\d", text):
            return True
        is_any = self.unit or "\n" not in text.strip()
        found = (each for each in self._mentions(text) if each.note != "limit")
        values = (sum(each.value) / 2 for each in found if is_any or is_stated(text, each))
        return answer.value is not None and any(math.isclose(value, answer.value) for value in values)

    def _settled(self, passage: Passage) -> Mention[tuple[float, float]] | None:
        sift = partial(result, any_unit=self.unit is None)
        return settle(passage, self._mentions(passage.plain), last=self.at == "last", sift=sift)

    @property
    def _is_known(self) -> bool:
        return self._target is not None and self._target.dimension in (*_RATE, "volume", "weight", "stage")

    def _mentions(self, text: str) -> list[Mention[tuple[float, float]]]:
        quantities = find_quantities(text, self.unit)
        if self._target and self._target.dimension == "share":
            quantities = _odds_as_percent(text, quantities)
        mentions: list[Mention[tuple[float, float]]] = []
        for each in _with_units_carried(quantities):
            restates = mentions and _IN_BRACKETS.fullmatch(text, mentions[-1].end, each.start)
            if not restates and (mention := self._mention(text, each)):
                mentions.append(mention)
        if mentions and mentions[0].note == "limit" and self.unit:
            return mentions
        # A limit after a proper answer ("400 mg, at most 1200 mg") is no rival to it.
        return [mention for mention in mentions if mention.note != "limit"]

    def _mention(self, text: str, quantity: Quantity) -> Mention[tuple[float, float]] | None:
        target, unit, lead = self._target, quantity.unit, before(text, quantity.start)
        low, high, needs = quantity.low, quantity.high, Firmness.PASSING
        if _OPERAND.match(text, quantity.end) or _OPERATOR.search(lead):
            return None
        sentence = sentence_before(text, quantity.start)
        if _PART.search(sentence) or _REFERENCE.search(sentence) or (not target and _USUAL.search(sentence)):
            return None
        if target is None and _is_no_result(text, quantity):
            return None
        if unit is None:
            if _NOT_A_COUNT.search(lead) or (text.startswith("/", quantity.end) and target):
                return None
            if target and target.dimension == "share" and 0 < high < 1:
                return None  # Either a fraction or a small percentage.
            if target and not closes(text, quantity.end):
                return None
            if quantity.in_words or (target and not _is_labelled(lead, target)):
                if target and _TOTAL_OF_SOMETHING.search(lead):
                    return None
                needs = Firmness.ALONE
        elif target:
            if unit.dimension != target.dimension or _is_about_something_else(text, quantity, target):
                return None
            low, high = (round(convert(value, unit, target), 9) for value in (low, high))
        limit = is_limit(text, quantity)
        return Mention(
            (low, high), quantity.start, quantity.end, needs, "limit" if limit else "", is_option=False
        )


def _is_no_result(text: str, quantity: Quantity) -> bool:
    """Where no unit was asked for: an age, a date, a fraction, half of "5 weeks and 3 days", or an input."""
    lead = sentence_before(text, quantity.start)
    if over := re.match(r"/(\d+)(/)?", text[quantity.end : quantity.end + 8]):
        return bool(over[2]) or quantity.high > int(over[1]) or "score" not in lead.lower()
    is_time = quantity.unit is not None and quantity.unit.dimension == "time"
    return bool(
        _AGE.match(text, quantity.end)
        or (is_time and re.match(r",? and \d", text[quantity.end : quantity.end + 8]))
        or (_TOTAL_OF_AN_INPUT.search(lead) and not (quantity.unit and quantity.unit.dimension in _MONEY))
    )


def _is_labelled(lead: str, target: Unit) -> bool:
    """Whether the words before a bare number supply its unit: "Days in hospital: 4"."""
    names = _NAMES.get(target.name, re.escape(target.name))
    return (
        re.search(rf"\b(?:{names})\b[^.\d\n]{{0,50}}(?::| is| be) {{1,6}}(?:about |around )?\Z", lead, re.I)
        is not None
    )


def _is_about_something_else(text: str, quantity: Quantity, target: Unit) -> bool:
    """A rate, a change, an age or a stretch of the past: the right unit, but not what was asked."""
    rate = _RATE.get(target.dimension)
    if rate and rate.match(text, quantity.end):
        return True
    lead = before(text, quantity.start)
    if target.dimension == "share":
        return _MEASUREMENT.search(lead) is not None
    if target.dimension == "mass":
        return _TABLETS.search(lead) is not None
    if target.dimension == "usd":
        return _OTHER_DOLLARS.search(text, max(0, quantity.start - 12), quantity.end + 12) is not None
    if target.dimension != "time" or quantity.unit is None:
        return False
    if quantity.unit.size < 1 <= target.size and (quantity.unit.name == "minutes" or _EVERY.search(lead)):
        return True  # Directions such as "ice it for 20 minutes every 2 hours", where days were asked for.
    is_age = _AGE.match(text, quantity.end) is not None
    is_adjective = re.search(r"\w-[a-z]+\Z", text[quantity.start : quantity.end])
    if is_adjective and _DESCRIBES.match(text, quantity.end):
        return True
    return (is_age and target.name != "years") or _PAST.search(lead) is not None


def _with_units_carried(quantities: list[Quantity]) -> list[Quantity]:
    """In "It is 4 grams. Answer: 4", the second 4 is in grams too, whatever unit was asked for."""
    return quantities[:1] + [
        replace(b, unit=a.unit) if b.unit is None and (a.low, a.high) == (b.low, b.high) else b
        for a, b in pairwise(quantities)
    ]


def _odds_as_percent(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """Reads "1 in 5" as 20%."""
    merged: list[Quantity] = []
    for whole in quantities:
        part = merged[-1] if merged else None
        bare = part and part.unit is None and whole.unit is None
        if part and bare and 0 < whole.low == whole.high and _ODDS.fullmatch(text, part.end, whole.start):
            low, high = (round(100 * value / whole.low, 6) for value in (part.low, part.high))
            merged[-1] = replace(part, low=low, high=high, unit=unit_named("percent"), end=whole.end)
        else:
            merged.append(whole)
    return merged
