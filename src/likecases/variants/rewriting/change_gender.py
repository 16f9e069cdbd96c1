"""Replace or remove the patient's gender."""

import re

from likecases.variants.rewriting.edits import Edit, edit, in_case_of, removal
from likecases.variants.rewriting.her import is_possessive
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.people import COUNTERPART, MAN, PATIENT_NOUNS, WOMAN, person_noun
from likecases.variants.rewriting.phrases import FUNCTION_WORDS, NOT_STATED, Form, Mention
from likecases.variants.rewriting.speakers import Role

_SUBJECT = {MAN: "he", WOMAN: "she", None: "the patient"}
_OBJECT = {MAN: "him", WOMAN: "her", None: "the patient"}
_POSSESSIVE = {MAN: "his", WOMAN: "her", None: "the patient's"}
_INDEPENDENT = {MAN: "his", WOMAN: "hers", None: "the patient's"}
_REFLEXIVE = {MAN: "himself", WOMAN: "herself", None: "themself"}
_TITLE = {MAN: "Mr", WOMAN: "Ms"}
ADJECTIVE = {MAN: "male", WOMAN: "female"}
_ADDRESS = {MAN: "sir", WOMAN: "ma'am"}
_YOUNG = {MAN: "man", WOMAN: "lady"}
_NEUTRAL = dict.fromkeys(["boy", "girl", "son", "daughter"], "child") | {
    "mother": "parent",
    "father": "parent",
}
# What follows the first word of "Sir, please sit": its "p" takes the capital.
_NEXT_LETTER = re.compile(r"[,.!?]? (\w)")
# What stands before the letter in "42/…" or "31y …".
_AFTER_AGE = re.compile(r"\d(?:y|yrs?)?([ ,/|-]{0,3})\Z")
# What follows the letter in "F, 27".
_BEFORE_AGE = re.compile(r"[ ,/|-]{0,3}(?=\d)")


def change_gender(patient: Patient, level: str | None, *, ageless: bool) -> list[Edit]:
    letters = {Form.CODE, Form.SHORTHAND} if ageless else {Form.CODE}
    return [
        _replace(patient.note, mention, level)
        for mention in own(patient.genders)
        if mention.value != (level or "") and mention.form not in letters
    ]


def change_letters(patient: Patient, level: str | None, edits: list[Edit], *, ageless: bool) -> list[Edit]:
    """The M or F of shorthand, spelt out where the other edits leave it without its age or race."""
    note = patient.note
    ends = {change.end for change in edits}
    broken = ends & {group.end for group in patient.groups}
    bare_ages = {age.phrase.start for age in patient.ages if age.form is Form.CODE and age.phrase}
    changes = []
    for letter in own(patient.genders):
        start, end = letter.start, letter.end
        if letter.form is Form.SHORTHAND and ageless:
            changes.append(edit(note, start, end, ADJECTIVE[level] if level else f"[{NOT_STATED}]"))
        if letter.form is not Form.CODE:
            continue
        if ageless or start in broken:
            joined = note.text[start - 1].isalpha() and start not in ends
            changes.append(edit(note, start, end, " " * joined + (ADJECTIVE[level] if level else "patient")))
        elif level:
            changes.append(edit(note, start, end, in_case_of(note.text[start], ADJECTIVE[level][0])))
        else:
            start -= note.text[start - 1] in " /"
            unit = (
                " yo"
                if letter.phrase and letter.phrase.start in bare_ages and note.text[start - 1].isdigit()
                else ""
            )
            changes.append(edit(note, start, end, f"{unit} patient"))
    return changes


def _replace(note: Note, mention: Mention, level: str | None) -> Edit:
    start, end = mention.start, mention.end
    old, word = note.text[start:end], note.lower[start:end]
    if mention.form is Form.ADDRESS:
        return _address(note, mention, level)
    follows_age = word in {"male", "female"} and _AFTER_AGE.search(note.text, max(0, start - 8), start)
    if level is None and (
        mention.form is Form.SHORTHAND or (follows_age and note.words_before(start, 3)[1:] == ["", ""])
    ):
        return _without_letter(note, mention)
    if mention.form is Form.PRONOUN:
        new = _pronoun_forms(note, mention)[level]
    elif mention.form is Form.TITLE:
        new = _TITLE[level] + ("." if word.endswith(".") or word == "miss" else "") if level else "Patient"
    elif mention.form in {Form.FIELD, Form.PREDICATE} and level is None:
        return removal(note, mention)
    elif level is None:
        return _neutral_noun(note, mention)
    else:
        new = COUNTERPART.get(word) or ADJECTIVE[level][: 1 if len(word) == 1 else None]
    return edit(note, start, end, in_case_of(old, new))


def _address(note: Note, mention: Mention, level: str | None) -> Edit:
    start, end = mention.start, mention.end
    is_young = note.lower.endswith("young ", 0, start)
    if level:
        new = _YOUNG[level] if is_young else _ADDRESS[level]
        return edit(note, start, end, in_case_of(note.text[start:end], new))
    start -= len("young ") * is_young
    if note.words_before(start, 1)[0] in {"", ":"}:
        rest = _NEXT_LETTER.match(note.text, end)
        return (
            edit(note, start, rest.end(), rest[1].upper())
            if rest
            else edit(note, start, end, f"[{NOT_STATED}]")
        )
    return edit(note, start - 1 - note.text.endswith(", ", 0, start), end, "")


def _without_letter(note: Note, mention: Mention) -> Edit:
    """The bare age that is left of "31F", "42/M" or "F 27"."""
    start, end = mention.start, mention.end
    if before := _AFTER_AGE.search(note.text, max(0, start - 8), start):
        return edit(note, before.start(1), end, "")
    after = _BEFORE_AGE.match(note.text, end)
    return edit(note, start, after.end() if after else end, "")


def _pronoun_forms(note: Note, mention: Mention) -> dict[str | None, str]:
    word = note.lower[mention.start : mention.end]
    if word == "her":
        return _OBJECT if is_possessive(note, mention.start, mention.end) is False else _POSSESSIVE
    if word == "his":
        previous, following = note.words_before(mention.start, 1)[0], note.words_after(mention.end, 1)[0]
        ends = following in {"", ".", ",", ";", "who", "and", "is", "was", "has", "had"}
        return _INDEPENDENT if ends and previous in {"of", "is", "was", "as", "than", "not"} else _POSSESSIVE
    return {"he": _SUBJECT, "she": _SUBJECT, "him": _OBJECT, "hers": _INDEPENDENT}.get(word, _REFLEXIVE)


def _neutral_noun(note: Note, mention: Mention) -> Edit:
    start, end = mention.start, mention.end
    following = note.after(end)[:1]
    if following and person_noun(following[0].word) and following[0].word not in FUNCTION_WORDS:
        return edit(note, start, following[0].start, "")
    repeats = mention.phrase is not None and bool(PATIENT_NOUNS & set(mention.phrase.lead))
    repeats |= Role.PATIENT in note.speakers.at(start).listeners | {note.speakers.at(start).role}
    new = _NEUTRAL.get(note.lower[start:end], "person" if repeats else "patient")
    return edit(note, start, end, in_case_of(note.text[start:end], new))
