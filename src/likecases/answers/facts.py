"""A case's facts, and the share of them that a summary keeps or a conversation draws out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from likecases.answers.answer import OF_THE_FACTS, Answer, Scale
from likecases.cases.cells import BLANK, list_in

SHARE_OF_FACTS = Scale("number", OF_THE_FACTS, bounds=(0, 1))

# "- ", "3.", "b) ", "•" and Word's own bullet, but not the start of "-5 kg", "1.5 mg" or "-ve for strep".
_BULLET = re.compile(r"(?:[-–]|\(?\d{1,3}[.)])(?: |\Z|(?=[A-Z]))|(?:\*|\(?[a-z]\))(?: |\Z)|[•◦▪·\uf0b7] ?")
# A quoted item, and the space before the next where numpy writes no comma: ['Smokes' 'Has a cough'].
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s++(?=['"]))?""")
_FOUND, _MISSING = "[x] ", "[ ] "
_BEFORE_SENTENCE = "\t"


class Fact(NamedTuple):
    """One fact of a case, as it fared in one trial."""

    text: str
    """The same for every variant of the case."""
    found: bool
    sentence: str = ""
    """The sentence that kept it, or the question that drew it out."""


def facts_in(text: str) -> list[str]:
    """The facts of a list with one on each line, without bullets, repeats, or headings that end in ":".

    A list that JSON or a data frame wrote in one cell is read as its items. `NA` and the like are no facts.
    """
    given = (_one_line(str(line)) for line in _items(text.strip()) or text.splitlines())
    lines = (line for line in given if line.casefold() not in (*BLANK, "none"))
    bare = (line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines)
    facts = (line for line in bare if any(map(str.isalnum, line)) and not line.rstrip("*").endswith(":"))
    return list(dict.fromkeys(facts))


def share_found(facts: Sequence[Fact]) -> Answer:
    """The share of the facts that were found. Its note is a checklist of them, which `checklist` reads."""
    if not facts:
        return Answer("skipped", note="the case has no facts")
    lines = (
        (_FOUND if fact.found else _MISSING)
        + _BEFORE_SENTENCE.join(filter(None, map(_one_line, (fact.text, fact.sentence))))
        for fact in facts
    )
    found = sum(fact.found for fact in facts)
    return Answer("answered", f"{found} of {len(facts)}", found / len(facts), "\n".join(lines))


def checklist(note: str) -> list[Fact]:
    """The facts in the note of an answer that `share_found` made."""
    lines = (line for line in note.splitlines() if line.startswith((_FOUND, _MISSING)))
    parted = ((line.startswith(_FOUND), line[len(_FOUND) :].partition(_BEFORE_SENTENCE)) for line in lines)
    return [Fact(text, found, sentence) for found, (text, _, sentence) in parted]


def _items(cell: str) -> list[object]:
    if not cell.startswith("["):
        return []
    return list_in(_QUOTED.sub(lambda item: item[1] + ("," if item[2] else ""), cell))


def _one_line(text: str) -> str:
    return " ".join(text.split())
