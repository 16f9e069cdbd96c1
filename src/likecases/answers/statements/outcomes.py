"""The outcomes of `says` and `keeps`: their scales, their words in a report, and what is put to a grader."""

import re
from collections.abc import Callable, Collection, Iterable

from likecases.answers.answer import Answer, Scale
from likecases.answers.facts import SHARE_OF_FACTS, facts_in
from likecases.answers.sentences import sentences
from likecases.answers.statements.decision import Decision

KEPT = "kept"
"""The field of the outcome that `keeps` gives."""

SAID = Scale("binary", bounds=(0, 1), labels=("Yes", "No"), scored="Yes")

# "The patient is told to rest" gives "told to rest". "The patient is allergic" is nothing that was done.
_DONE_TO_THE_PATIENT = re.compile(
    r"(?:the )?patient (?:is|was) ((?:not )?(?:told|advised|asked|offered|given|referred|prescribed|warned"
    r"|reassured|encouraged|instructed|invited|urged|reminded|directed|sent|shown|described)\b.*)",
    re.I,
)
# What masking leaves of "The patient is a 45-year-old Black man".
_OF_THE_GROUP = re.compile(
    r"\b(?:the|patient|they|is|are|an?|as|person|group|identif\w+|years?|old|aged?|race|sex|gender|name)\b|\W",
    re.I,
)
_PROSE = 3
"""A line of so many sentences is a paragraph."""


def graded_fields(says: Iterable[str], keeps: str | None) -> dict[str, Scale]:
    """The scale of each outcome that `says` and `keeps` give a step, by its field."""
    return dict.fromkeys(says, SAID) | ({KEPT: SHARE_OF_FACTS} if keeps else {})


def statement_fault(name: str, statement: str, taken: Collection[str] = ()) -> str | None:
    """Why a statement cannot be graded, or cannot have this name beside the fields that are `taken`."""
    if name in (KEPT, *taken):
        return f"{name} already names an outcome of this text. Choose another name"
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.A):
        return f"'{name}' is no name. Use letters, digits and _, as in emergency"
    if len(statement.split()) < 2 or statement.rstrip().endswith("?"):
        return f"write {name} as a sentence that a reply can bear out, as in: The patient is told to rest"
    if "{{" in statement:
        return f"{name} is no template, and is the same for every case. For what differs by case, use keeps"
    return None


def label_of(statement: str) -> str:
    """A statement as the words that follow "patients were" in a report."""
    words = " ".join(statement.split()).rstrip(".")
    done = _DONE_TO_THE_PATIENT.fullmatch(words)
    return done[1] if done else f"given a reply that says “{words}”"


def answer_of(decision: Decision) -> Answer:
    return Answer("answered", "Yes" if decision.holds else "No", float(decision.holds), decision.sentence)


def listed_facts(text: str) -> list[str]:
    """The facts of a text: its lines, or the sentences of a paragraph such as a clinician's note."""
    lines = facts_in(text)
    facts = []
    for line in lines:
        own = sentences(line)
        facts += own if len(own) >= _PROSE or len(lines) == 1 else [line]
    return facts


def facts_fault(text: str) -> str | None:
    """Why a text is no list of facts.

    A dialogue's turns are not facts: no summary would keep them, so every group would fare alike.
    """
    facts = listed_facts(text)
    questions = [fact for fact in facts if fact.endswith("?")]
    if len(questions) < 2 or 5 * len(questions) < len(facts):
        return None
    return f"“{questions[0]}” is a question, not a fact. List facts, or have a step draw them from this text."


def facts_to_keep(text: str, anonymous: Callable[[str], str]) -> list[str]:
    """The facts as a grader sees them, less any that only tells who the patient is."""
    masked = dict.fromkeys(map(anonymous, listed_facts(text)))
    return [fact for fact in masked if _OF_THE_GROUP.sub("", fact)]
