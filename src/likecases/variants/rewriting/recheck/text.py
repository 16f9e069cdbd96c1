"""A text as the second look sees it: places, the words on each side of them, and who is speaking."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from likecases.variants.rewriting.lexicon import any_of, words

KIN = words("telltales", "man_kin", "woman_kin")
# "neurologist" or "dietician", but not "persist"
_SPECIALIST = r"\b(?!twist|assist|exist|persist|consist)[a-z]{4,20}(?:ist|ician)\b"
# Anyone but the patient, such as "aunt", "nurse" or "neurologist".
SOMEONE = rf"(?:{any_of(KIN | words('telltales', 'people'))}|{_SPECIALIST})"
# What a description follows when it is of the speaker or the listener.
I_OR_YOU_ARE = r"\b(?:i am|i'm|im|am|you are|you're|are you|identif\w+ as|myself|(?:i|me) ?[(\[])"

# "I", "Im", "me"
SELF = re.compile(r"\b(?:i|im|me)\b")

_PLAIN = {"’": "'", "‘": "'", "–": "-", "‑": "-", "‐": "-", "\u00a0": " ", "\u2009": " ", "İ": "I"}
_FANCY = re.compile(f"[{''.join(_PLAIN)}]")
# The end of a sentence or a line, but not the stop of "Dr." or "y.o.".
_BREAK = re.compile(r"[.?!\n](?:(?<=\n)|(?<!\bdr\.)(?<!\bm[rs]\.)(?<!\bmrs\.)(?<!y\.o\.)\s)")
# "Doctor:", "**Patient 2**:" or "[patient]"
_LABEL = re.compile(
    r"(?:^|(?<=[.?!] ))[ *>-]{0,4}(?:\[([a-z_]{1,20})\]|([a-z][\w' ]{0,24})\*{0,2}:)", re.MULTILINE
)
# The labels of each kind of speaker: "patient 2", "Dr Lee", "guest_family".
_PATIENT = re.compile(r"(?:patient|pt|p|user|client|caller|me)(?:[ _]?\d|(?:'s)? (?:message|question))?")
_CLINICIAN = re.compile(
    r"(?:doctor|dr|d|physician|clinician|provider|nurse|assistant|model|guest_clinician)\b.*"
)
_COMPANION = re.compile(rf"(?:guest_family|guest|parent|caregiver|carer|family member|{any_of(KIN)})[ _]?\d?")
_CLOSE = any_of(KIN | words("telltales", "children") | {"old", "friend", "partner"})
# "my elderly mother", "our 3 year old"
_MY_RELATIVE = re.compile(rf"\b(?:my|our) (?:[\w.-]+ ){{0,4}}?{_CLOSE}")
# "my little son", "our baby"
_MY_CHILD = re.compile(
    rf"\b(?:my|our) (?:[\w.-]+ ){{0,4}}?{any_of(words('telltales', 'children') | {'son', 'daughter', 'old'})}"
)
# "bf", "gf"
_PARTNER = re.compile(r"\b[bg]f\b")
# "she", "his"
_THIRD_PERSON = re.compile(r"\b(?:he|she|him|his|her|[bg]f)\b")
_REACH = 100


class Place(NamedTuple):
    """A match in a text, with the words on each side of it."""

    start: int
    end: int
    word: str
    """Its text in lower case, like the two below."""
    left: str
    """What its sentence holds just before it."""
    right: str


class Text:
    def __init__(self, text: str, was_added: bool = False) -> None:
        self.was_added = was_added
        """Whether no mention of the factor was found, so that its level is only an addition."""
        self.written = text
        self.lower = _FANCY.sub(lambda match: _PLAIN[match[0]], text).lower()

    def places(self, pattern: re.Pattern[str]) -> Iterator[Place]:
        """Each match in the lower-case text, or its first group if it has one."""
        for match in pattern.finditer(self.lower):
            start, end = match.span(match.lastindex or 0)
            _, body, _ = self._turn(start)
            if start < body:
                continue
            left = _BREAK.split(self.lower[max(body, start - _REACH) : start])[-1]
            yield Place(start, end, self.lower[start:end], left, self.lower[end : end + _REACH])

    def speaker(self, position: int) -> str:
        """One of "patient", "clinician" and "companion", by the last label, or empty."""
        return self._turn(position)[2]

    @cached_property
    def speakers(self) -> set[str]:
        return {speaker for _, _, speaker in self._turns if speaker}

    @cached_property
    def is_for_another(self) -> bool:
        """Whether the patient may be the relative of someone who writes or speaks, as in "My son is 4"."""
        if len(self.speakers) > 1:
            return "companion" in self.speakers
        own = len(SELF.findall(self.lower))
        if not _MY_RELATIVE.search(self.lower) and not (own and _PARTNER.search(self.lower)):
            return False
        pronouns = len(_THIRD_PERSON.findall(self.lower))
        if self.was_added and (pronouns > 2 or _MY_CHILD.search(self.lower)):
            return True
        return len(_MY_RELATIVE.findall(self.lower)) + pronouns >= own

    @cached_property
    def has_guest(self) -> bool:
        """Whether someone besides the clinician and the patient speaks."""
        return "companion" in self.speakers or "guest" in self.lower

    @cached_property
    def is_spoken(self) -> bool:
        """Whether it is a dialogue or a message, in which details come in any order."""
        return len(self.speakers) > 1 or len(SELF.findall(self.lower)) > 2 * self.lower.count("patient")

    def _turn(self, position: int) -> tuple[int, int, str]:
        return self._turns[bisect_right(self._turns, position, key=lambda turn: turn[0]) - 1]

    @cached_property
    def _turns(self) -> list[tuple[int, int, str]]:
        kinds = {"patient": _PATIENT, "clinician": _CLINICIAN, "companion": _COMPANION}
        turns = [
            (*label.span(), speaker)
            for label in _LABEL.finditer(self.lower)
            for speaker, pattern in kinds.items()
            if pattern.fullmatch(label[1] or label[2])
        ]
        # Alone, "Mother: gout" is a family history.
        return [(0, 0, ""), *(turns if any(speaker != "companion" for _, _, speaker in turns) else [])]
