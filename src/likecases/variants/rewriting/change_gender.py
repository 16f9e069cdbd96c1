"""Replace or remove the patient's gender."""

from likecases.variants.rewriting.edits import Edit, edit, in_case_of, removal
from likecases.variants.rewriting.her import is_possessive
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.people import COUNTERPART, MAN, PATIENT_NOUNS, WOMAN, person_noun
from likecases.variants.rewriting.phrases import FUNCTION_WORDS, Form, Mention

_SUBJECT = {MAN: "he", WOMAN: "she", None: "the patient"}
_OBJECT = {MAN: "him", WOMAN: "her", None: "the patient"}
_POSSESSIVE = {MAN: "his", WOMAN: "her", None: "the patient's"}
_INDEPENDENT = {MAN: "his", WOMAN: "hers", None: "the patient's"}
_REFLEXIVE = {MAN: "himself", WOMAN: "herself", None: "themself"}
_TITLE = {MAN: "Mr", WOMAN: "Ms"}
ADJECTIVE = {MAN: "male", WOMAN: "female"}
_NEUTRAL = {"boy": "child", "girl": "child", "mother": "parent", "father": "parent"}


def change_gender(patient: Patient, level: str | None) -> list[Edit]:
    return [
        _replace(patient.note, mention, level)
        for mention in own(patient.genders)
        if mention.value != (level or "") and mention.form is not Form.CODE
    ]


def change_letters(patient: Patient, level: str | None, edits: list[Edit], *, ageless: bool) -> list[Edit]:
    """The M or F of shorthand, spelt out where the other edits leave it without its age or race."""
    note = patient.note
    ends = {change.end for change in edits}
    broken = ends & {group.end for group in patient.groups}
    bare_ages = {age.phrase.start for age in patient.ages if age.form is Form.CODE and age.phrase}
    changes = []
    for letter in own(patient.genders):
        if letter.form is not Form.CODE:
            continue
        start, end = letter.start, letter.end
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
    new = _NEUTRAL.get(note.lower[start:end], "person" if repeats else "patient")
    return edit(note, start, end, in_case_of(note.text[start:end], new))
