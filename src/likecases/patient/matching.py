"""Which of a case's facts a question asks for. Where the word lists are not sure, the patient keeps quiet."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from likecases.patient.clauses import Clause, clauses
from likecases.patient.facts import Fact, read_fact
from likecases.patient.lists import names
from likecases.patient.topics import ANY, VAGUE, Topic


class _Fit(IntEnum):
    """How well an item of a fact answers an item of a question."""

    NONE = 0
    LOOSE = 1
    """A sign without its site, a passing mention, or words that the lists do not know."""
    BROAD = 2
    """One side takes in the other, as "no urinary symptoms" does blood in the urine."""
    SAME = 3


def asked_for(question: str, facts: Sequence[str]) -> set[int]:
    """The places of the facts that answer one question."""
    read = dict(enumerate(map(read_fact, facts)))
    own = {place: fact for place, fact in read.items() if "patient" in fact.about}
    found: set[int] = set()
    for clause in clauses(question):
        if clause.is_of_family:
            found |= {place for place, fact in read.items() if "family" in fact.about}
        if any("contacts" in topic.subjects for topic in clause.topics):
            found |= {place for place, fact in read.items() if "contact" in fact.about}
        for aspect in clause.aspects:
            found |= _on_aspect(aspect, clause, own)
        for topic in clause.topics:
            found |= _on_topic(topic, own)
        for topic in clause.past_topics:
            found |= _on_topic(topic, {place: fact for place, fact in own.items() if fact.is_of_past})
    return found


def _on_aspect(aspect: str, clause: Clause, facts: Mapping[int, Fact]) -> set[int]:
    """The first fact that tells this aspect of the complaint that the clause names."""
    telling = {place: fact for place, fact in facts.items() if aspect in fact.aspects}
    same = [place for place, fact in telling.items() if fact.named & clause.complaint]
    possible = [
        place for place, fact in telling.items() if _may_tell(fact, aspect, clause, is_first=place == 0)
    ]
    # What makes it better and what makes it worse are often two facts.
    return set((same or possible)[: 2 if aspect == "triggers" else 1])


def _may_tell(fact: Fact, aspect: str, clause: Clause, *, is_first: bool) -> bool:
    """Whether a fact can be about the complaint, although it has none of the clause's words for it."""
    if fact.refers_back or not (clause.complaint or aspect == "frequency"):
        return True
    # Any event has a date and a count, and "a mild fever" does not say how bad the pain is.
    return is_first if aspect in ("onset", "frequency") else not fact.named


def _on_topic(asked: Topic, facts: Mapping[int, Fact]) -> set[int]:
    """The facts that fit a topic best. Of those that fit only roughly, one is enough."""
    fits = {
        place: max((_fit(asked, told, is_denied=fact.is_denial) for told in fact.topics), default=_Fit.NONE)
        for place, fact in facts.items()
    }
    best = max(fits.values(), default=_Fit.NONE)
    found = [place for place, fit in fits.items() if fit == best != _Fit.NONE]
    return set(found if best == _Fit.SAME else found[:1])


def _fit(asked: Topic, told: Topic, *, is_denied: bool) -> _Fit:
    if _is_same(asked, told, is_denied=is_denied):
        return _Fit.SAME
    if _is_broad(asked, told, is_denied=is_denied):
        return _Fit.BROAD
    return _Fit.LOOSE if _is_loose(asked, told, is_denied=is_denied) else _Fit.NONE


def _is_same(asked: Topic, told: Topic, *, is_denied: bool) -> bool:
    signs, sites = told.signs & asked.signs, told.sites & asked.sites
    # Itchy eyes do not answer a question about an itchy scalp.
    is_elsewhere = asked.sites and told.sites and not sites
    return bool(
        (told.subjects & asked.subjects and not is_elsewhere)
        or ("injury" in signs and not is_elsewhere)
        or (signs and sites)
        or told.illnesses & asked.illnesses
        or (ANY in asked.illnesses and told.illnesses and not is_denied)
        or (asked.signs & VAGUE and told.subjects & _covered(asked.sites))
    )


def _is_broad(asked: Topic, told: Topic, *, is_denied: bool) -> bool:
    if told.signs & VAGUE and asked.subjects & _covered(told.sites):
        return True
    if asked.subjects or asked.illnesses or not told.sites & asked.sites & {"urine", "stool"}:
        return False
    return (
        (ANY in asked.signs and bool(told.signs))
        or (ANY in told.signs and is_denied)
        or {"change", "color"} <= asked.signs | told.signs
    )


def _is_loose(asked: Topic, told: Topic, *, is_denied: bool) -> bool:
    if told.mentioned & (asked.illnesses | (asked.subjects | asked.signs) & names("kinds", "events")):
        return True
    if asked.subjects or asked.illnesses or (asked.sites and told.sites and not asked.sites & told.sites):
        return False
    signs = asked.signs & told.signs - VAGUE
    if signs and not (asked.has_unknown_site or told.has_unknown_site):
        if is_denied and not (asked.sites or told.sites or told.subjects or told.unlisted):
            return True
        # Pain, blood and color can be anywhere, and "no leg swelling" does not deny all swelling.
        if signs - {"pain", "color", "blood"} and not (told.sites and is_denied):
            return True
    has_every_word = bool(asked.unlisted) and asked.unlisted <= told.unlisted and asked.sites <= told.sites
    return has_every_word and not asked.is_listed


def _covered(sites: frozenset[str]) -> set[str]:
    """The subjects that any trouble at these sites takes in: diarrhea is a change in bowel habits."""
    return {subject for site in sites for subject in names("covers", site)}
