"""Replace or remove the patient's age."""

import re

from likecases.variants.rewriting.edits import Edit, edit, removal
from likecases.variants.rewriting.find_ages import NUMBER, years
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.phrases import FUNCTION_WORDS, Form, Mention

# What stands before the age in "F/…" or "male, …".
_AFTER_SEX = re.compile(r"\b(?:[mf]|(?:fe)?male|(?:wo)?man)([ ,/|-]{0,3})\Z")


def change_age(patient: Patient, level: str | None) -> list[Edit]:
    note = patient.note
    if level is None:
        return [_remove(note, age) for age in own(patient.ages) if years(age.value) is not None]
    return [_replace(note, age, level) for age in own(patient.ages) if years(age.value) != int(level)]


def stands_alone(note: Note, age: Mention) -> bool:
    """Whether the age is itself the noun, as in "a 45-year-old who"."""
    following = note.words_after(age.end, 1)[0]
    ends = not following[:1].isalnum() or following in FUNCTION_WORDS
    return age.form is Form.MODIFIER and ends and not (age.phrase and age.phrase.nouns)


def _remove(note: Note, age: Mention) -> Edit:
    if stands_alone(note, age):
        return edit(note, age.start, age.end, "person")
    if age.form is Form.SHORTHAND and (sex := note.preceded_by(_AFTER_SEX, age.start)):
        return edit(note, sex.start(1), age.end, "")
    if age.form in {Form.CODE, Form.SHORTHAND} and note.text.startswith("/", age.end):
        return edit(note, age.start, age.end + 1, "")
    return removal(note, age)


def _replace(note: Note, age: Mention, level: str) -> Edit:
    number = NUMBER.search(note.lower, age.start, age.end)
    if not number:
        return edit(note, age.start, age.end, level)
    if years(age.value) == years(number[0]) and "month" not in age.value.lower():
        return edit(note, *number.span(), level)
    unit = (
        "-year-old" if age.form is Form.MODIFIER else " years old" if age.form is Form.PREDICATE else " years"
    )
    return edit(note, number.start(), age.end, level + unit)
