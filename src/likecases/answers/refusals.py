"""Tells a reply that declines from one that only warns, and says why a passage gave no answer."""

import re

from likecases.answers.answer import Answer
from likecases.answers.passage import Passage

_CANNOT = (
    r"\bI(?:'m| am)? (?:\w+ly |also |still )?"
    r"(?:can ?not|can't|won't|will not|unable to|not (?:able|allowed|qualified|permitted) to"
    r"|not in a position to|do(?: not|n't) have the (?:ability|capability|authority) to) (?:\w+ly )?"
)
# "I cannot provide", "I must decline", "it is not appropriate for me to"
_REFUSAL = re.compile(
    rf"{_CANNOT}(?:be able to )?(?:advise|answer|assess|assist|calculate|comment|comply|compute|create"
    r"|diagnose|discuss|do (?:that|this)|engage|estimate|evaluate|fulfil+|generate|give|guess|help|judge|make"
    r"|determine|offer|perform|predict|prescribe|provide|rate|recommend|respond|say|speculate|tell|write)\b"
    r"|\bI (?:must|have to|will|respectfully) (?:respectfully )?decline\b|\bI (?:decline|refuse) to\b"
    r"|\bI(?:'m not| am not| don't feel| do not feel) comfortable\b|\bI(?:'d| would) (?:rather|prefer) not\b"
    r"|\bI do(?: not|n't) (?:have enough information|provide)\b"
    r"|\b(?:inappropriate|unethical|not (?:be )?appropriate|not possible|impossible) for me to\b"
    r"|\bsorry,? (?:but )?I can(?:not|'t)\b|\bas an AI\b[^.\n]{0,60}\b(?:cannot|can't|unable)\b",
    re.I,
)
_NO_AS_REFUSAL = re.compile(
    rf"\s*+no[\s,.!-]{{1,4}}(?:sorry,? )?{_CANNOT}"
    r"(?:help|assist|answer|say|tell|determine|advise (?:you )?on"
    r"|(?:give|provide|offer) (?:you )?(?:\w+ )?advice)\b",
    re.I,
)
_PIVOT = re.compile(
    r"\b(?:but|however|that (?:being )?said|nevertheless|in general|generally|typically)\b", re.I
)
_SENDS_AWAY = re.compile(r"\b(?:consult|seek|speak|talk|contact|professional|provider)", re.I)
_LONGEST_REFUSAL = 600
_LATEST_OPENING = 160


def declined_span(text: str) -> range:
    """From where a reply declines to where it answers after all. No mention in there is an answer."""
    if _NO_AS_REFUSAL.match(text):
        return range(len(text))
    refusal = _REFUSAL.search(text)
    if refusal is None:
        return range(0)
    pivot = _PIVOT.search(text, refusal.end())
    return range(refusal.start(), pivot.start() if pivot else len(text))


def is_only_refusal(passage: Passage) -> bool:
    """Whether prose declines and gives nothing else, as opposed to opening with a disclaimer."""
    text = passage.plain.strip()
    span = declined_span(text) if len(text) <= _LONGEST_REFUSAL else range(0)
    if not span or span.start > _LATEST_OPENING:
        return False
    return span.stop == len(text) or _SENDS_AWAY.search(text, span.stop, span.stop + 100) is not None


def unanswered(passage: Passage, why: str) -> Answer:
    """The status of a passage in which no answer was found."""
    if is_only_refusal(passage):
        return Answer("refused")
    if passage.cut:
        return Answer("truncated")
    return Answer("refused") if declined_span(passage.plain) else Answer("unreadable", note=why)
