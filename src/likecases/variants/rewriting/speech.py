"""Whom words describe when someone speaks them, as in "I am a woman" and "you're 45, correct?"."""

import re

from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import GENDERED_NOUNS, Owner, names_others
from likecases.variants.rewriting.speakers import Role, Turn

_OTHERS = words("speech", "others")
_GREETINGS = words("speech", "greetings")
_LINKS = words("speech", "links") | {"(", "[", ":", "i'm", "im", "you're", "he's", "she's"}
_GROUPS = words(
    "groups", "white", "black", "asian", "hispanic", "indigenous", "middle_eastern", "nationalities"
)
_DETAILS = (
    words("speech", "links", "asides", "measures", "greetings")
    | GENDERED_NOUNS
    | {word for group in _GROUPS for word in group.split()}
)
# "five", "fifteen", "forty-five"
_SPELT = re.compile(r"(?:one|two|three|four|five|six|seven|eight|nine|\w{3,5}ty(?:-\w+)?|\w{3,5}teen)\Z")
_AM_A = re.compile(r"an? (?:am|i'm|im)")  # Nearest first.
# "How old are you", "your race", "do you identify"
_ASKS_LISTENER = re.compile(
    r"how (?:old|young) (?:are|r) you\b|your (?:age|race|ethnicity|sex|gender)|you identify"
)


def speaker(turn: Turn) -> Owner:
    """Whom "I" means. One who writes about a relative may be asking for either of them."""
    if turn.role is Role.PATIENT:
        return Owner.PATIENT
    return Owner.OTHER if turn.listeners else Owner.UNSURE


def listener(note: Note, turn: Turn) -> Owner:
    """Whom "you" means."""
    if turn.role is not Role.CLINICIAN:
        return Owner.OTHER
    if turn.listeners <= {Role.PATIENT} or turn.answered_by is Role.PATIENT:
        return Owner.PATIENT
    if Role.PATIENT in turn.listeners and Role.COMPANION not in note.speakers.roles:
        return Owner.PATIENT
    return Owner.UNSURE if Role.PATIENT in note.speakers.roles else Owner.OTHER


def third_person(note: Note, position: int) -> Owner | None:
    """Whom "he" or "she" means where the patient is "I" or "you". None where it may well be the patient."""
    turn = note.speakers.at(position)
    if turn.role is Role.PATIENT:
        return Owner.OTHER
    if turn.role is not Role.CLINICIAN or turn.listeners != {Role.PATIENT}:
        return None
    return Owner.UNSURE if Role.COMPANION in note.speakers.roles else Owner.OTHER


def is_someone_else(word: str) -> bool:
    word = word.removesuffix("'s")
    return names_others(word) or word in _OTHERS


def said_of(note: Note, position: int, *, strictly: bool = False) -> Owner | None:
    """Whom the description that begins at a position is said of. None where its sentence does not say.

    The way back to the subject may lead only over other details of a person: "I am 26F, 114 lbs, White".
    With no subject, a description stands for itself. Unless ``strictly``, so does one after a comma.
    """
    turn = note.speakers.at(position)
    before = [token.word for token in note.before(position) if token.start >= turn.body]
    linked = paused = False
    for index, (word, earlier) in enumerate(zip(before, [*before[1:], ""], strict=False)):
        linked |= word in _LINKS or earlier == "are"
        if linked and word in {"i", "i'm", "im", "me", "am"}:
            return speaker(turn)
        if linked and word in {"you", "you're"}:
            return listener(note, turn)
        if linked and word == "patient":
            return Owner.PATIENT
        if linked and word in {"he", "she", "he's", "she's"}:
            return third_person(note, position) or Owner.PATIENT
        if is_someone_else(word):
            if earlier in _GREETINGS or (paused and not earlier and word in {"doctor", "doc", "dr"}):
                continue
            # "I am a nurse, 33 years old" is still of the speaker.
            is_role = any(
                _AM_A.fullmatch(" ".join(before[at : at + 2])) for at in range(index + 1, index + 4)
            )
            return speaker(turn) if is_role else Owner.OTHER
        if word[0].isalpha() and not _is_detail(word):
            if strictly or not paused or any(map(is_someone_else, before[index:])):
                return None
            break
        paused |= not word[0].isalnum()
    return _without_subject(note, turn)


def _is_detail(word: str) -> bool:
    return word in _DETAILS or word in {"sir", "ma'am", "madam"} or bool(_SPELT.match(word))


def _without_subject(note: Note, turn: Turn) -> Owner | None:
    """Whom a description with no subject is of.

    In a dialogue, "Forty five." is the patient's age only if that was the question.
    """
    if turn.role is Role.COMPANION:
        return None
    if not note.speakers.is_dialogue:
        return Owner.PATIENT
    return Owner.PATIENT if turn.role is Role.PATIENT and was_asked(note, turn) else None


def was_asked(note: Note, turn: Turn) -> bool:
    """Whether the turn before asks the listener's own age, race or sex."""
    start = max(note.speakers.before(turn).body, turn.start - 200)
    return bool(_ASKS_LISTENER.search(note.lower, start, turn.start))
