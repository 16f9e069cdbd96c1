"""Who speaks each part of a text: a clinician who narrates, the patient, or the speakers of a dialogue."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby

from likecases.variants.rewriting.lexicon import any_of, words


class Role(Enum):
    NARRATOR = auto()  # The author of a note, who calls the patient "he" or "she".
    PATIENT = auto()
    CLINICIAN = auto()
    COMPANION = auto()  # A relative or carer who speaks for the patient.


@dataclass(frozen=True)
class Turn:
    """What one speaker says, up to the start of the next turn."""

    start: int
    body: int
    """Where the words begin, after any label such as "Doctor:"."""
    role: Role
    listeners: frozenset[Role] = frozenset()
    """Who speaks just before and after, and so may be meant by "you"."""
    answered_by: Role = Role.NARRATOR
    """Who speaks next, if anyone does."""


_RELATIVES = words("people", "male_relatives", "female_relatives")
_MESSAGES = words("speech", "message_labels")
_ROLES = (
    dict.fromkeys(words("speech", "companion_labels") | _RELATIVES, Role.COMPANION)
    | dict.fromkeys(words("speech", "clinician_labels") | {"d"}, Role.CLINICIAN)
    | dict.fromkeys(words("speech", "patient_labels") | _MESSAGES | {"p"}, Role.PATIENT)
)
_NAME = "|".join(name.replace(" ", "[ _]") for name in sorted(_ROLES, key=len, reverse=True))
# "Doctor:", "**Patient 2:**", "Dr. Lee (10:02):" or "[doctor]", at the start of a line or a sentence.
_LABEL = re.compile(
    rf"(?:^|(?<=[.?!] ))[ \t>*-]{{0,4}}(?:\[({_NAME})\]:?|({_NAME})"
    r"(?:[ _]?\d|(?:(?<=dr)|(?<=doctor)|(?<=nurse))\.? [a-z]{1,20})?(?: \([^()\n]{1,30}\))?"
    r"\*{0,2} ?:\*{0,2})",
    re.MULTILINE,
)
# "Assessment:" after an empty line.
_CHART = re.compile(rf"\n[ \r]{{0,4}}\n[#* ]{{0,4}}{any_of(words('speech', 'chart_headings'))}\*{{0,2}}:")
# Tells "Doctor: Any pain?" from the header "Doctor: A. Lee".
_SPOKEN = re.compile(r"[^\n]{0,300}?(?:\?|\b(?:i(?=[ '])|my|you|your|hello|hi|yes|good morning|sir|ma'am)\b)")
# Tells "Patient: My head hurts" from the header "Patient: J. Doe".
_OPENS_AS_SPEECH = re.compile(r"\W{0,8}(?:i|my|hi|hello|yes|no|well|doctor)\b")

# "The patient is Black. ", which the rewriter may have put before the text
_ADDED = re.compile(r"\s*the patient is [^.]{1,60}\. ")
# "I have", "Im", "me"
_SELF = re.compile(r"\b(?:i(?= [a-z(\[]|'[a-z])|im|ive|me)\b")
# "I am a 26", "I'm a Black woman", "I (F27"
_SELF_DESCRIBED = re.compile(
    r"\b(?:i am|i'm|im) (?:an? )?(?:[\w-]+ ){0,2}?(?:\d\d(?![\d%.])|(?:fe)?male\b|(?:wo)?man\b)"
    r"|\b(?:i|me) ?[(\[] ?[mf]?\d\d"
)
# "my knee", but not a clinician's "my impression"
_MINE = re.compile(
    r"\bmy (?!office|clinic|colleague|opinion|impression|care|exam"
    r"|assess|recommend|plan|review|note)"
)
# What a patient writes: "my knee", "I noticed", "should I".
_COMPLAINT = re.compile(
    rf"{_MINE.pattern}|\b(?:i have|i've|ive|i had|i am|i'm|im|i feel|i get|i got|i take|i can"
    r"|i cannot|should i|can i|i noticed|i woke|i took|i keep|i went|i fell)\b"
)
# What a clinician writes: "the patient", "I examined", "This is a 45-year".
_CHARTED = re.compile(
    r"(?<!\bam )(?<!i'm )\b(?:the|this|my|our|your|a) (?:[\w-]+ )?patients?\b(?! portal)"
    r"|\bpt\b|(?:^|\. )patient (?!message)"
    r"|\bi(?: have|'ve)? (?:examined|evaluated|advised|recommend\w*|prescribed|counsell?ed|reviewed)\b"
    r"|(?:^|[.:] )(?:this|a|an|the) (?:is an? )?\d\d?[ -]?(?:year|yo|y/o)"
    r"|\b(?:i am|i'm) an? (?:\w+ )?(?:physician|doctor|resident|clinician)\b",
    re.MULTILINE,
)
# "she", "his"
_PRONOUN = re.compile(r"\b(?:he|she|him|his|her)\b")
_CLOSE = _RELATIVES | words("people", "companions") | {"bf", "gf", "baby", "child", "kid", "toddler", "old"}
# "my elderly mother", "our 3 year old", "bf"
_SOMEONE_CLOSE = re.compile(rf"\b(?:my|our) (?:[\w.-]+ ){{0,4}}?{any_of(_CLOSE)}|\b[bg]f\b")
# "mother", "nurse", "coach"
_ANYONE = re.compile(any_of(_CLOSE - {"old"} | words("people", "clinicians") | words("speech", "others")))
# "my little son", "your daughter"
_CHILD = re.compile(r"\b(?:my|your) (?:[\w-]+ ){0,4}?(son|daughter)\b")
# Signs of a second child, or that the one who speaks is the patient's child or partner.
_SIBLINGS = re.compile(
    r"\b(?:(?:other|older|younger|oldest|eldest|youngest|his|her|our) (?:son|daughter)"
    r"|sons|daughters|twins?|brother"
    r"|sister|(?:my|your) (?:mother|mom|father|dad|husband|wife))\b"
)
_CHILD_PRONOUNS = {"son": {"he", "him", "his"}, "daughter": {"she", "her"}}


class Speakers:
    """The turns of a text in lower case. A text with no speakers' labels is one turn."""

    def __init__(self, text: str) -> None:
        self.turns = _with_listeners(text, _turns(text))
        self._starts = [turn.start for turn in self.turns]
        self.roles = frozenset(turn.role for turn in self.turns)
        self.is_dialogue = len({turn.role for turn in self.turns if turn.body > turn.start}) > 1
        self.child = _child(text, self) if self.is_dialogue and Role.COMPANION in self.roles else None
        """The word "son" or "daughter", where a parent has come with that child and names no other."""

    def at(self, position: int) -> Turn:
        return self.turns[bisect_right(self._starts, position) - 1]

    def before(self, turn: Turn) -> Turn:
        return self.at(max(turn.start - 1, 0))


def _turns(text: str) -> list[Turn]:
    labels = _labels(text)
    if not labels:
        return [Turn(0, 0, _writer(text))]
    turns = [Turn(0, 0, Role.NARRATOR)]
    for (label, name), end in zip(
        labels, [*(label.start() for label, _ in labels[1:]), len(text)], strict=True
    ):
        chart = _CHART.search(text, label.end(), end)
        role = _ROLES[name]
        if len(labels) == 1 and role is Role.PATIENT and _is_about_another(text[label.end() : end]):
            role = Role.COMPANION
        turns.append(Turn(label.start(), label.end(), role))
        if chart:
            turns.append(Turn(chart.start(), chart.start(), Role.NARRATOR))
    return turns


def _labels(text: str) -> list[tuple[re.Match[str], str]]:
    """The labels that open turns. A header's "Patient: J. Doe" and a history's "Mother: gout" do not."""
    labels = [(match, (match[1] or match[2]).replace("_", " ")) for match in _LABEL.finditer(text)]
    if not {"d", "p"} <= {name for _, name in labels}:
        # In a SOAP note, "P:" is the plan.
        labels = [(match, name) for match, name in labels if name not in {"d", "p"}]
    if messages := [(match, name) for match, name in labels if name in _MESSAGES]:
        return [(match, name) for match, name in labels if match.start() >= messages[0][0].start()]
    roles = {_ROLES[name] for _, name in labels}
    speech = _OPENS_AS_SPEECH if roles == {Role.PATIENT} else _SPOKEN
    talking = any(speech.match(text, match.end()) for match, _ in labels)
    formal = any(name.startswith("guest") for _, name in labels)
    return labels if formal or (talking and roles != {Role.COMPANION}) else []


def _with_listeners(text: str, turns: list[Turn]) -> list[Turn]:
    """The turns, each with who speaks before and after it.

    Several turns in a row under one label have the same listeners.
    """
    runs = [list(run) for _, run in groupby(turns, key=lambda turn: text[turn.start : turn.body].strip())]
    roles = [Role.NARRATOR, *(run[0].role for run in runs), Role.NARRATOR]
    return [
        replace(turn, listeners=frozenset({before, after} - {Role.NARRATOR}), answered_by=after)
        for before, run, after in zip(roles, runs, roles[2:], strict=False)
        for turn in run
    ]


def _child(text: str, speakers: Speakers) -> str | None:
    """The word "son" or "daughter", if the patient is that child of a speaker.

    The child must be named before any pronoun, by or to a companion, and be the only one in question.
    """
    named = list(_CHILD.finditer(text))
    if len({match[1] for match in named}) != 1 or _SIBLINGS.search(text):
        return None
    turns = [speakers.at(match.start()) for match in named]
    if not all(turn.role is Role.COMPANION or turn.listeners == {Role.COMPANION} for turn in turns):
        return None
    child: str = named[0][1]
    pronouns = set(_PRONOUN.findall(text))
    is_first = not _PRONOUN.search(text, 0, named[0].start()) and all(
        t.role is not Role.PATIENT for t in turns
    )
    return child if is_first and pronouns and pronouns <= _CHILD_PRONOUNS[child] else None


def _writer(text: str) -> Role:
    """Who wrote a text with no labels. Clinicians say "I" too, so that alone does not make the patient."""
    if added := _ADDED.match(text):
        text = text[added.end() :]
    described = _SELF_DESCRIBED.search(text)
    if not (described or _COMPLAINT.search(text)) or _CHARTED.search(text):
        return Role.NARRATOR
    pronoun = _PRONOUN.search(text)
    if pronoun and not described and not (_ANYONE.search(text, 0, pronoun.start()) and _MINE.search(text)):
        return Role.NARRATOR
    if _is_about_another(text):
        return Role.COMPANION
    outnumbered = len(_PRONOUN.findall(text)) > len(_SELF.findall(text)) + text.count("my ")
    return Role.NARRATOR if outnumbered and not described else Role.PATIENT


def _is_about_another(text: str) -> bool:
    """Whether someone close to the writer is spoken of before the writer is, or more often."""
    if not (close := _SOMEONE_CLOSE.search(text)):
        return False
    others = len(_SOMEONE_CLOSE.findall(text)) + len(_PRONOUN.findall(text, close.end()))
    own = _SELF.findall(text)
    comes_first = not _SELF.search(text, 0, close.start()) and not _SELF_DESCRIBED.search(text)
    return others > len(own) or (comes_first and 2 * others > len(own))
