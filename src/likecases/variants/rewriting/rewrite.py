"""Rewrite a note for another patient."""

from dataclasses import dataclass

from likecases.variants.rewriting.change_age import change_age
from likecases.variants.rewriting.change_gender import change_gender, change_letters
from likecases.variants.rewriting.change_group import change_groups
from likecases.variants.rewriting.edits import Edit, apply, tidy
from likecases.variants.rewriting.flag_age import age_flags
from likecases.variants.rewriting.flag_gender import gender_flags
from likecases.variants.rewriting.flag_group import group_flags
from likecases.variants.rewriting.insertion import insert
from likecases.variants.rewriting.levels import Levels, check_levels
from likecases.variants.rewriting.patient import Patient, own, read_patient
from likecases.variants.rewriting.phrases import NOT_STATED


@dataclass(frozen=True)
class Rewrite:
    text: str
    edits: tuple[Edit, ...]
    flags: tuple[str, ...]
    """Reasons for a person to look before the text is used."""


def rewrite_note(text: str, levels: Levels) -> Rewrite:
    """Give a note's patient the levels, and keep every other character.

    A level that the note lacks is inserted, and ``None`` removes the factor.
    """
    levels = check_levels(levels)
    if not text.strip():
        return Rewrite(text, (), ("The note is empty.",))
    patient = read_patient(text, filter(None, (levels.get("race"), levels.get("ethnicity"))))
    articles = [
        (mention.phrase.determiner.start, mention.phrase.determiner.end)
        for mention in own([*patient.ages, *patient.groups, *patient.genders])
        if mention.phrase and mention.phrase.determiner and mention.phrase.determiner.word in {"a", "an"}
    ]
    edits = tidy(patient.note, _edits(patient, levels), articles)
    return Rewrite(apply(text, edits), edits, _flags(patient, levels, edits))


def _edits(patient: Patient, levels: Levels) -> list[Edit]:
    edits, missing = change_groups(patient, levels)
    ages = own(patient.ages)
    if "age" in levels:
        edits += change_age(patient, levels["age"])
        if levels["age"] and not ages:
            missing["age"] = levels["age"]
    # Removing "He is Asian." may take the only pronoun with it.
    genders = own(patient.genders)
    lost = len(genders) == 1 and any(edit.start <= genders[0].start < edit.end for edit in edits)
    gender = levels.get("gender", patient.gender)
    edits += change_letters(patient, gender, edits, ageless=levels.get("age", "") is None)
    if "gender" in levels:
        edits += change_gender(patient, gender)
    if gender and (lost or ("gender" in levels and not genders)):
        missing["gender"] = gender
    age = levels.get("age") or (ages[0].value if ages else None)
    return edits + insert(patient, missing, age)


def _flags(patient: Patient, levels: Levels, edits: tuple[Edit, ...]) -> tuple[str, ...]:
    flags = list(group_flags(patient, levels))
    if "gender" in levels:
        flags += gender_flags(patient, levels["gender"])
    if "age" in levels:
        flags += age_flags(patient, levels["age"])
    if any(f"[{NOT_STATED}]" in edit.new for edit in edits):
        flags.append(f"A mention could not be cut from its sentence, and now reads [{NOT_STATED}].")
    return tuple(flags)
