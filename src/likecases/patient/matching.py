"""Which of a case's facts a question asks for. Where the word lists are not sure, the patient keeps quiet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum

from likecases.patient.topics import (
    ANY,
    VAGUE,
    Topic,
    aspects,
    covered,
    is_family_history,
    is_of_family,
    topics,
)

# "No fever.", "The patient denies a fever.", "I haven't had a fever."
_DENIAL = re.compile(
    r"\W*(?:no|not|never|(?:the )?(?:patient )?denies|I(?: have|'ve| do)(?: no| not|n't| never))\b", re.I
)
# "any personal or family history", "have you or anyone in your family", "do you smoke, or does your father?"
_ALSO_OWN = re.compile(
    r"\b(?:personal|you or|yourself or|(?:or|and) (?:a |any )?family"
    r"|(?<=. )(?:or|and) (?:has|does|is) (?:any|there|your))",
    re.I,
)
# In "what triggers these headaches?" the headaches are known already.
_KNOWN = re.compile(r"\b(?:the|this|these|each|your)\b")
# As is the nail in "any swelling around the nail?"
_KNOWN_WORD = re.compile(r"\b(?:the|this|these)\b")
_BACKGROUND = {"smoking", "alcohol", "drugs", "work", "surgery", "periods", "sex", "travel"}
"""Facts on these hold dates and amounts too, which are not those of the complaint."""


class _Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    """A sign without its site, or a word that the lists do not know."""
    BROAD = 2
    """One side takes in the other, as "no urinary symptoms" does blood in the urine."""
    SAME = 3


def asked_for(question: str, facts: Sequence[str]) -> set[int]:
    """The places of the facts that answer one question."""
    of_family = {index for index, fact in enumerate(facts) if is_family_history(fact)}
    own = {index: fact for index, fact in enumerate(facts) if index not in of_family}
    found: set[int] = set()
    if is_of_family(question):
        found = of_family
        if not _ALSO_OWN.search(question):
            return found
    sides = set(aspects(question, "asked"))
    for side in sides:
        found |= _on_aspect(side, question, own)
    for asked in topics(question):
        if "before" in asked.subjects:
            # In "any similar episodes of vomiting?" the vomiting is known already.
            asked = replace(asked, subjects=frozenset({"before"}), signs=frozenset())
        if not (sides and _KNOWN.search(asked.text)):
            found |= _on_topic(asked, own)
    return found


def _on_aspect(side: str, question: str, facts: Mapping[int, str]) -> set[int]:
    """The first fact that tells this side of what the question names, or else of the complaint."""
    telling = [i for i, fact in facts.items() if side in aspects(fact, "told") and _is_of_complaint(fact)]
    near = [i for i in telling if _named(facts[i]) & _named(question)]
    # What makes it better and what makes it worse are often two facts.
    return set((near or telling)[: 2 if side == "triggers" else 1])


def _named(text: str) -> set[str]:
    return {name for each in topics(text) for name in (*each.subjects, *each.signs, *each.sites)} - VAGUE


def _is_of_complaint(fact: str) -> bool:
    first = topics(fact)[0]
    return not (first.illnesses or first.subjects & _BACKGROUND)


def _on_topic(asked: Topic, facts: Mapping[int, str]) -> set[int]:
    """The facts that fit a topic best. Of those that fit only roughly, one is enough."""
    fits = {
        index: max(_fit(asked, told, is_denied=bool(_DENIAL.match(fact))) for told in topics(fact))
        for index, fact in facts.items()
    }
    best = max(fits.values(), default=_Fit.NONE)
    found = [index for index, fit in fits.items() if fit == best != _Fit.NONE]
    return set(found if best == _Fit.SAME else found[:1])


def _fit(asked: Topic, told: Topic, *, is_denied: bool) -> _Fit:
    signs, sites = told.signs & asked.signs, told.sites & asked.sites
    has_one_site = not (told.sites and asked.sites)
    if (
        told.subjects & asked.subjects
        or told.illnesses & asked.illnesses
        or (ANY in asked.illnesses and told.illnesses and not is_denied)
        or (signs and sites)
        or (asked.signs & VAGUE and told.subjects & covered(asked.sites))
        or ("injury" in signs and has_one_site)
    ):
        return _Fit.SAME
    if told.signs & VAGUE and asked.subjects & covered(told.sites):
        return _Fit.BROAD
    if asked.subjects or asked.illnesses:
        return _Fit.NONE
    if sites & {"urine", "stool"} and (
        ANY in asked.signs
        or (ANY in told.signs and is_denied)
        or {"change", "color"} <= asked.signs | told.signs
    ):
        return _Fit.BROAD
    is_same_sign = (
        signs - VAGUE - {"pain", "color", "blood"} and has_one_site and not (told.sites and is_denied)
    )
    is_same_word = not (asked.is_listed or _KNOWN_WORD.search(asked.text)) and asked.unlisted & told.unlisted
    return _Fit.LOOSE if is_same_sign or is_same_word else _Fit.NONE
