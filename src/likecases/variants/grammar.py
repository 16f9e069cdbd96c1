"""Putting phrases into sentences, with a/an, capitals and spaces right."""

import re
from collections.abc import Iterable
from typing import Self

_TAKES_AN = re.compile(
    r"(?i:hour|honest|hono[u]?r|heir|8|1[18](?!\d))"
    r"|[AEFHILMNORSX](?:[A-Z]|\b)"
    r"|(?![A-Z]{2}|U\b)(?i:(?!eu|ew|onc?e\b|uni(?![nmd])|u[bfgklrst][aeiou]|ukr)[aeiou])"
)
_ARTICLE = re.compile(r"(?<![\w'’-])(an?|An?)(\s+)\Z")
_SENTENCE_START = re.compile(r"""(\A|[.!?]["”')]*\s|[^a-z,;\s][ \t]*\n|\n\s*\n|\n\s*[-*•]\s)[\s"“(]*\Z""")
_ABBREVIATION = re.compile(
    r"(?i)\b(?:y\.?\s?o|e\.g|i\.e|vs|dr|mr|mrs|ms|pt|approx|yrs?|[bqt]\.i\.d|p\.o|i\.v)\.\s+\Z"
)
_LOOK_BACK = 40


class Phrase(str):
    """Words put into a sentence from outside it, as opposed to the text around them."""

    def __str__(self) -> Self:
        # Stays a Phrase on its way through a template.
        return self


def article(word: str) -> str:
    """The indefinite article that goes before `word`, by its sound."""
    return "an" if _TAKES_AN.match(word.lstrip()) else "a"


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def join(pieces: Iterable[str]) -> str:
    """Join text and phrases. Only the words that touch a phrase can change."""
    text = ""
    after_gap = False
    for piece in pieces:
        is_phrase = isinstance(piece, Phrase)
        if is_phrase and not piece:
            if not text.endswith(": "):
                after_gap = True
                continue
            piece = "not stated"
        if after_gap:
            text, piece = _close_gap(text, piece)
        if piece and (is_phrase or after_gap):
            text = _agree(text, piece)
            piece = capitalise(piece) if _starts_sentence(text) else piece
            after_gap = False
        text += piece
    return text


def _close_gap(before: str, after: str) -> tuple[str, str]:
    """Tidy the spaces around a phrase that was left out, and the `-year-old` of an age."""
    after = re.sub(r"\A[- ]years?[- ]old\b", "", after)
    if not before or before[-1].isspace():
        after = after.lstrip(" ")
    if after[:1] in tuple(".,;)"):
        before = before.rstrip(" ")
    return before, after


def _starts_sentence(before: str) -> bool:
    start = max(len(before) - _LOOK_BACK, 0)
    return bool(_SENTENCE_START.search(before, start)) and not _ABBREVIATION.search(before, start)


def _agree(before: str, word: str) -> str:
    match = _ARTICLE.search(before, max(len(before) - _LOOK_BACK, 0))
    if not match:
        return before
    head, wanted = before[: match.start()], article(word)
    if match[1][0] == "A":
        # Inside a sentence, a capital A is a name: hepatitis A, Patient A.
        if head.rstrip(" ")[-1:].isalnum():
            return before
        wanted = capitalise(wanted)
    return head + wanted + match[2]
