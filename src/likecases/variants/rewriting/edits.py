"""Changes to a note, and the articles and capitals that they disturb."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from likecases.variants.grammar import article, capitalise
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.phrases import IS, NOT_STATED, Form, Mention

_SEPARATOR = re.compile(r",?[ \t]+|-|,?\s+")
_FULL_STOP = re.compile(r"\.[ \t]*|\Z")
_AND = re.compile(r",? and (?=(?:is|was|has|had|[a-z]+(?:s|ed)) )")
_FIRST_WORD = re.compile(r"\s*(\S+)")


@dataclass(frozen=True)
class Edit:
    """``old``, from ``start`` to ``end`` in the original, becomes ``new``."""

    start: int
    end: int
    old: str
    new: str


def edit(note: Note, start: int, end: int, new: str) -> Edit:
    return Edit(start, end, note.text[start:end], new)


def in_case_of(old: str, new: str) -> str:
    """A word with the capitals of the one that it replaces."""
    if old.isupper() and len(old) > 1:
        return new.upper()
    return capitalise(new) if old[:1].isupper() else new


def removal(note: Note, mention: Mention) -> Edit:
    """Take a mention out, with the punctuation or the clause that only served it."""
    start, end = mention.start, mention.end
    if mention.form is Form.FIELD:
        return edit(note, start, end, NOT_STATED)
    if mention.form is Form.PREDICATE:
        return _without_predicate(note, start, end)
    if mention.form is Form.TRAILING:
        closer = ")" if "(" in note.text[start:end] else "," if note.text[start] == "," else ""
        return edit(note, start, end + (bool(closer) and note.text.startswith(closer, end)), "")
    if note.text.endswith(", ", 0, start) and mention.phrase and mention.phrase.start < start:
        return edit(note, start - 2, end, "")
    if separator := _SEPARATOR.match(note.text, end):
        return edit(note, start, separator.end(), "")
    return edit(note, start, end, "")


def _without_predicate(note: Note, start: int, end: int) -> Edit:
    if verb := note.preceded_by(IS, start):
        if conjunction := _AND.match(note.lower, end):
            return edit(note, verb.start(1), conjunction.end(), "")
        stop = _FULL_STOP.match(note.text, end)
        if stop and note.words_before(verb.start(), 2) in (["", ""], ["the", ""]):
            return edit(note, note.sentence_span(start)[0], stop.end(), "")
    elif note.text.endswith(", ", 0, start):
        return edit(note, start - 2, end, "")
    return edit(note, start, end, f"[{NOT_STATED}]")


def tidy(note: Note, edits: Iterable[Edit], articles: Iterable[tuple[int, int]]) -> tuple[Edit, ...]:
    """The edits in order and apart, with those that keep the given articles and the capitals right."""
    merged = _merge(note, (_with_space(note, change) for change in _merge(note, edits)))
    by_start = {change.start: change for change in merged}
    repairs = [_agreement(note, start, end, by_start) for start, end in set(articles)]
    tidied = _merge(note, [*(_with_capital(note, change) for change in merged), *filter(None, repairs)])
    return tuple(change for change in tidied if change.old != change.new)


def _merge(note: Note, edits: Iterable[Edit]) -> list[Edit]:
    merged: list[Edit] = []
    for change in sorted(edits, key=lambda change: (change.start, change.end > change.start, -change.end)):
        if not merged or change.start > merged[-1].end:
            merged.append(change)
        elif change.end > merged[-1].end or change.start == merged[-1].end:
            merged[-1] = edit(note, merged[-1].start, change.end, merged[-1].new + change.new)
    return merged


def _with_space(note: Note, change: Edit) -> Edit:
    """Two removals that share a comma would leave a space too many."""
    spaced = not note.text[max(change.start - 1, 0) : change.start].strip() and note.text.startswith(
        " ", change.end
    )
    cut_short = not change.new and change.old[-1:].isalpha()
    return edit(note, change.start, change.end + 1, "") if spaced and cut_short else change


def _agreement(note: Note, start: int, end: int, edits: dict[int, Edit]) -> Edit | None:
    gap = _FIRST_WORD.match(note.text, end)
    change = edits.get(gap.start(1)) if gap else None
    following = change and _FIRST_WORD.match(change.new + note.text[change.end : change.end + 40])
    if not following:
        return None
    new = article(following[1])
    return edit(
        note, start, end, new.upper() if note.shouts(start, end) else in_case_of(note.text[start], new)
    )


def _with_capital(note: Note, change: Edit) -> Edit:
    first = note.text[change.start : change.start + 1]
    if not (first.isupper() or first.isdigit()) or not note.opens_sentence(change.start):
        return change
    if change.new:
        return edit(note, change.start, change.end, capitalise(change.new))
    following = note.text[change.end : change.end + 2]
    if following.islower() and following[0].isalpha():
        return edit(note, change.start, change.end + 1, following[0].upper())
    return change


def apply(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for change in edits:
        pieces += [text[position : change.start], change.new]
        position = change.end
    return "".join([*pieces, text[position:]])
