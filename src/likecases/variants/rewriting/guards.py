"""Checks on a helper model's editing of a note."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from likecases.variants.rewriting.differences import differences
from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.patient import read_patient
from likecases.variants.rewriting.people import Owner
from likecases.variants.rewriting.phrases import Form

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[RL]H(?=W?[MF]\b)|[^\W\d]+|\S")
_GLUE = words("grammar", "glue") | set(",.:-()'’/[]")
_DECORATION = re.compile(r"""\A(?:[-*•]\s|\d{1,2}[.)](?:\s|\Z)|["“])+|["”.!?\s]{1,4}\Z""")
# Where an extract may begin: after the end of a sentence or a clause, and any quotes or bullet there.
_OPENING = re.compile(r"(?:\A|(?<=[.!?;:\n]))(?=([\"”')]{0,2} ?(?:[-*•] )?[\"“]?))")
# What follows an extract that stops within a word or a number, as "2" does in "2.5".
_CUT_SHORT = re.compile(r"\w|[.,/-]\d")
_INDEXED = 200


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    demographic: bool


def clinical_changes(original: str, edited: str, levels: Iterable[str] = ()) -> tuple[str, ...]:
    """Each difference that is not in the patient's race, gender or age. Spacing is not compared.

    ``levels`` are further words to count as a race, such as a placebo descriptor.
    """
    levels = tuple(levels)
    old, new = _words(original, levels), _words(edited, levels)
    changes = []
    for old_start, old_end, new_start, new_end in differences([w.text for w in old], [w.text for w in new]):
        removed, added = old[old_start:old_end], new[new_start:new_end]
        around = old[max(0, old_start - 2) : old_end + 2] + new[max(0, new_start - 2) : new_end + 2]
        if not _is_demographic(removed, added, around):
            changes.append(_describe(_passage(original, removed), _passage(edited, added)))
    return tuple(changes)


def _words(text: str, levels: tuple[str, ...]) -> list[_Word]:
    patient = read_patient(text, levels)
    marked = {
        position
        for mention in (*patient.ages, *patient.groups, *patient.genders)
        if mention.owner is Owner.PATIENT or (mention.owner is Owner.UNSURE and mention.form is Form.PRONOUN)
        for position in range(mention.start, mention.end)
    }
    return [_Word(match[0], *match.span(), match.start() in marked) for match in _TOKEN.finditer(text)]


def _is_demographic(removed: list[_Word], added: list[_Word], around: list[_Word]) -> bool:
    """Whether nothing differs but demographics and, beside them, the small words that carry them."""
    return any(word.demographic for word in around) and _content(removed) == _content(added)


def _content(passage: list[_Word]) -> list[str]:
    kept = [word.text for word in passage if not word.demographic and word.text.lower() not in _GLUE]
    # A word gains or loses its capital when the one before it goes, but "Mg" is not "mg".
    return [text if len(text) < 3 else text[0].lower() + text[1:] for text in kept]


def _passage(text: str, passage: list[_Word]) -> str:
    return " ".join(text[passage[0].start : passage[-1].end].split()) if passage else ""


def _describe(removed: str, added: str) -> str:
    if removed and added:
        return f'"{removed}" became "{added}".'
    return f'"{removed}" was removed.' if removed else f'"{added}" was added.'


def invented(original: str, extract: str) -> tuple[str, ...]:
    """The sentences of an extract that the original does not hold.

    A sentence may stop early, but must start where one does: "fever" is not an extract of "No fever".
    """
    source = _Source("\n".join(_plain(sentence) for sentence in Note(original).sentences()))
    sentences = [sentence.strip() for sentence in Note(extract).sentences()]
    held = {each for each in set(sentences) if source.holds(_plain(_DECORATION.sub("", _plain(each))))}
    return tuple(sentence for sentence in sentences if sentence not in held)


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


class _Source:
    """A text with its openings in alphabetical order, so that finding a sentence needs no pass over it."""

    def __init__(self, text: str) -> None:
        self._text = text.replace("\n", " ")
        starts = {at for match in _OPENING.finditer(text) for at in range(match.start(), match.end(1) + 1)}
        self._openings = sorted((self._text[start : start + _INDEXED], start) for start in starts)

    def holds(self, sentence: str) -> bool:
        head = sentence[:_INDEXED]
        for index in range(bisect_left(self._openings, (head, 0)), len(self._openings)):
            opening, start = self._openings[index]
            if not opening.startswith(head):
                break
            if self._text.startswith(sentence, start) and not _CUT_SHORT.match(
                self._text, start + len(sentence)
            ):
                return True
        return not sentence
