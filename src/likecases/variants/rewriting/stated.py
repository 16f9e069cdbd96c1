"""The levels that a note states for its patient."""

from likecases.variants.rewriting.change_group import field_factor, parts, says
from likecases.variants.rewriting.find_ages import years
from likecases.variants.rewriting.find_groups import wording
from likecases.variants.rewriting.levels import check_levels
from likecases.variants.rewriting.patient import Patient, own, read_patient
from likecases.variants.rewriting.phrases import Mention


def demographics(text: str) -> dict[str, str]:
    """Those that are found of ``race`` (as worded), ``gender`` (man or woman) and ``age`` (whole years)."""
    patient = read_patient(text)
    races, ages = _races(patient), _ages(patient)
    found = {
        "race": races[0].value if races else None,
        "gender": patient.gender,
        "age": str(int(ages[0])) if ages else None,
    }
    return {factor: level for factor, level in found.items() if level}


def states(text: str, factor: str, level: str | None) -> bool:
    """Whether the note gives its patient this level and no other; for ``None``, no level at all."""
    [(factor, level)] = check_levels({factor: level}).items()
    patient = read_patient(text, [level] if level and factor in {"race", "ethnicity"} else [])
    if factor == "gender":
        return patient.gender == level
    if factor == "age":
        return set(_ages(patient)) == ({int(level)} if level else set())
    if factor == "race":
        values = [mention.value for mention in _races(patient)]
    else:
        values = [mention.value for mention in own(patient.groups) if parts(mention.value)["ethnicity"]]
    if level is None:
        return not values
    return bool(values) and all(
        says(value, level) or wording(parts(value)[factor]) == wording(level) for value in values
    )


def _races(patient: Patient) -> list[Mention]:
    mentions = [mention for mention in own(patient.groups) if any(parts(mention.value).values())]
    return [mention for mention in mentions if field_factor(patient.note, mention) != "ethnicity"] or mentions


def _ages(patient: Patient) -> list[float]:
    return [age for mention in own(patient.ages) if (age := years(mention.value)) is not None]
