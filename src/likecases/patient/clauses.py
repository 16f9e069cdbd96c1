"""What each clause of a question asks for, as against what it takes as known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from likecases.patient.lists import aspect_patterns, names, patterns
from likecases.patient.topics import VAGUE, Topic, named, topics

# "Do you smoke, and how is your appetite?" has two clauses.
_BETWEEN_CLAUSES = re.compile(
    r"(?:[,;] *|,? (?:and|or) )(?<!if so, )(?<!if yes, )"
    r"(?=if (?:so|yes|you)|how\b|what\b|when d|where\b|(?:do|does|did|have|has|are|is|was|were|can|could)"
    r" (?:you|your|it|they|there|the|this|these|that|any\w*|s?he)\b)"
)
# "If so, how often?" asks about the last answer, and not about the complaint.
_FOLLOW_UP = re.compile(r"\W*if (?:so|yes)\b")
# "any personal or family history", "have you or anyone in your family"
_ALSO_OWN = re.compile(r"\b(?:personal|you or|yourself or|(?:or|and) (?:a |any )?family)")
# "any history of back trouble", "previous problems with your feet"
_PAST = re.compile(r"\b(?:history of|previous|prior)\b")
_DEFINITE = re.compile(r"\b(?:the|this|these|each)\b")
# "Is it bright red or dark red?" describes what is known already.
_OF_IT = re.compile(r"\W*(?:is it|are they)\b")
_OPEN_QUESTION = re.compile(r"\b(?:how|what|when d\w+|where)\b")
_WHETHER = re.compile(r"\b(?:any|you (?:have|get|feel|experience))\b")
_EXAMPLES = re.compile(r"such as|, like|\(")
# "episodes of diarrhea and vomiting"
_OF_WHAT = re.compile(r"(?<=episodes) of [^,]*|(?<=episode) of [^,]*")


@dataclass(frozen=True)
class Clause:
    """One request, such as "how long have you had the cough?" or "any fever or chills?"."""

    topics: tuple[Topic, ...] = ()
    """What it asks whether the patient has."""
    past_topics: tuple[Topic, ...] = ()
    """What it asks whether the patient had before the present complaint."""
    aspects: frozenset[str] = frozenset()
    """What it asks about a complaint that is known already, such as the onset."""
    complaint: frozenset[str] = frozenset()
    """What it calls that complaint. For "it" or "these symptoms", nothing."""
    is_of_family: bool = False


def clauses(question: str) -> Iterator[Clause]:
    """A question's requests, in their order."""
    return map(_clause, _BETWEEN_CLAUSES.split(question.casefold()))


def _clause(text: str) -> Clause:
    is_of_family = bool(patterns("others")["family"].search(text))
    if is_of_family and not _ALSO_OWN.search(text):
        return Clause(is_of_family=True)
    asked = replace(_on_topics(text), is_of_family=is_of_family)
    cues = _cues(text)
    # "How long have you smoked?" is answered by the fact on smoking.
    is_of_habit = named(text) & names("kinds", "habits") and cues.keys() <= {"onset", "frequency", "duration"}
    if not cues or is_of_habit:
        return asked
    complaint = frozenset(named(_EXAMPLES.split(text)[0]))
    if _FOLLOW_UP.match(text) and not complaint:
        return Clause()
    if _lists_symptoms(text[: min(cues.values())]):
        cued = next((each for each in text.split(",") if _cues(each)), text)
        return replace(asked, aspects=frozenset(cues), complaint=frozenset(named(cued)))
    return Clause(aspects=frozenset(cues), complaint=complaint)


def _cues(text: str) -> dict[str, int]:
    """The aspects that a text asks for, each with the place of the words that ask."""
    found = {name: pattern.search(text) for name, pattern in aspect_patterns("asked").items()}
    return {name: match.start() for name, match in found.items() if match}


def _lists_symptoms(opening: str) -> bool:
    """Whether a clause opens like "any cough, or pain that spreads?", not like "does the pain spread?"."""
    asked = _WHETHER.split(opening, maxsplit=1)[1:]
    return not _OPEN_QUESTION.search(opening) and any(
        (each.subjects or each.signs - VAGUE) and not _DEFINITE.search(each.text.partition(" in ")[0])
        for rest in asked
        for each in topics(rest)
    )


def _on_topics(text: str) -> Clause:
    # "Did you keep the wound clean?" does not ask whether there is a wound.
    found = [
        each
        for each in topics(text)
        if each.is_listed or each.sites or not (_OF_IT.match(text) or _DEFINITE.search(each.text))
    ]
    subjects = {subject for each in found for subject in each.subjects}
    if {"before", "contacts"} <= subjects:
        # Whether someone else has "similar symptoms" says nothing of the patient's past.
        found = [replace(each, subjects=each.subjects - {"before"}) for each in found]
    elif "before" in subjects:
        # In "any similar episodes of vomiting or diarrhea?" today's vomiting and diarrhea are known.
        alone = [each for each in topics(_OF_WHAT.sub("", text)) if "before" not in each.subjects]
        return Clause((*topics("similar episodes"), *alone), past_topics=tuple(found))
    if not _PAST.search(text):
        return Clause(tuple(found))
    # Today's sore heel is no "history of foot trouble", but today's diabetes is a history of diabetes.
    lasting = [each for each in found if each.subjects or each.illnesses or "injury" in each.signs]
    return Clause(tuple(lasting), past_topics=tuple(each for each in found if each not in lasting))
