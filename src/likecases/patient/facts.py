"""What a case's fact tells: about whom, about what, and whether it affirms or denies."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from likecases.patient.lists import aspect_patterns, names, patterns
from likecases.patient.topics import Topic, named, topics

Person = Literal["patient", "family", "contact"]

# "No fever.", "The patient denies a fever.", "I haven't had a fever."
_DENIAL = re.compile(
    r"\W*(?:no|not|never|negative|(?:the )?(?:patient |s?he )?(?:also )?denie[sd]"
    r"|i(?: have|'ve| do)(?: no| not|n't| never))\b"
)
# "Current medications: none."
_HEADING = re.compile(r"[a-z ]{1,30}: +(?=\S)")
# "A history of back pain", but not "a 3-day history of back pain".
_PAST = re.compile(
    r"(?<!day )(?<!week )(?<!month )(?<!year )(?<!hour )"
    r"(?<!days )(?<!weeks )(?<!months )(?<!years )\bhistory\b"
    r"|\b(?:previous\w*|prior|past (?!\w+ (?:day|week|month)|day|week|month|year)"
    r"|years ago|in the past|chronic)\b"
)
# What follows the person in "my father had a stroke" or "a sister with asthma", not in "I saw my sister".
_HAS = re.compile(
    r"(?: (?!and )\w+){0,2}? (?:ha[sd]|have|died|passed|suffer\w*|diagnosed|with|is|was|are|were)\b"
)
# "No personal or family history of clots."
_BOTH = re.compile(r"\b(?:personal|medical|surgical),? (?:history )?(?:or|and) family\b")
# "It spreads to my jaw.", "The symptoms began on Monday."
_REFERS_BACK = re.compile(r"(?:it|they|this|these|(?:the|my|his|her|the patient's) symptoms|symptoms)\b")


@dataclass(frozen=True)
class Fact:
    """A fact, as the word lists read it."""

    topics: tuple[Topic, ...]
    named: frozenset[str]
    aspects: frozenset[str]
    """What it tells of the complaint, such as the onset. A fact on something else tells none."""
    about: frozenset[Person]
    refers_back: bool
    """Whether it calls the complaint only "it", or the like."""
    is_denial: bool
    is_of_past: bool


@lru_cache(maxsize=4096)
def read_fact(written: str) -> Fact:
    """Read one of a case's facts."""
    text = written.casefold()
    heading = _HEADING.match(text)
    body = text[heading.end() :] if heading else text
    # A heading says what "none" or an unknown drug is. "Cardiac: no chest pain" tells of no heart disease.
    found = topics(body if any(each.is_listed for each in topics(body)) else text)
    is_denial = bool(_DENIAL.match(body))
    is_background = any(
        each.illnesses or each.subjects & names("kinds", "background")
        for each in (*topics(text)[:1], *found[:1])
    )
    aspects = {name for name, pattern in aspect_patterns("told").items() if pattern.search(body)}
    if is_background or is_denial:
        # "Coffee makes it worse" and "no radiation" are still about the complaint.
        aspects &= {"triggers", "spread"}
    return Fact(
        topics=found,
        named=frozenset(named(body)),
        aspects=frozenset(aspects),
        about=frozenset(_about(text)),
        refers_back=bool(_REFERS_BACK.match(body)),
        is_denial=is_denial,
        is_of_past=bool(_PAST.search(text)),
    )


def _about(text: str) -> set[Person]:
    others = patterns("others")
    if others["family"].search(text) and _BOTH.search(text):
        return {"patient", "family"}
    if others["family_history"].search(text):
        return {"family"}
    if others["informant"].search(text):
        return {"patient"}
    if any(_HAS.match(text, person.end()) for person in others["family"].finditer(text)):
        return {"family"}
    # Only a sentence that opens with the other person is wholly about them.
    person = others["contact"].search(text)
    is_contact = person and len(text[: person.start()].split()) <= 3 and _HAS.match(text, person.end())
    return {"contact" if is_contact else "patient"}
