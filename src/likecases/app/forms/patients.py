"""Choosing who the patient is in each variant."""

from collections.abc import Mapping
from typing import Any

from wtforms.form import BaseForm

from likecases.app.forms.fields import Line, Ticks, options, refuse
from likecases.app.setup.choices import Choices
from likecases.app.setup.study_keys import offered_factors
from likecases.rendering.naming import capitalised
from likecases.results.plan import in_words
from likecases.variants.ready import READY
from likecases.variants.rewriting import REWRITABLE
from likecases.variants.slots import PERSON_SLOTS
from likecases.variants.voice import VOICE

OTHERS = "other_races"
_GENDERS = ("gender", "sex")


def patients_form(choices: Choices) -> BaseForm:
    offered = offered_factors(choices)
    fields: dict[str, Any] = {}
    for name in sorted(offered, key=lambda each: each not in (*REWRITABLE, VOICE)):
        label = "How the patient writes" if name == VOICE else capitalised(in_words(name))
        fields[name] = Ticks(label, choices=options(offered[name]), description=_hint(name, choices))
        if name == "race" and choices.bundled is None:
            fields[OTHERS] = Line("Other races or ethnicities", description="With commas between them.")
    return BaseForm(fields)


def as_chosen(choices: Choices) -> dict[str, Any]:
    """What the form shows at first: the earlier choice, a bundled study's own, or else the usual."""
    offered, slots = offered_factors(choices), choices.spreadsheet and choices.spreadsheet.slots
    usual = choices.bundled["vary"] if choices.bundled else slots or ("race", "gender")
    groups = choices.groups or {name: offered[name] for name in usual if name in offered}
    others = [level for level in groups.get("race", ()) if level not in offered["race"]]
    return {**groups, OTHERS: ", ".join(others)}


def chosen_groups(form: BaseForm, choices: Choices) -> dict[str, list[str]] | None:
    """None if the form is not valid."""
    if not form.validate():
        return None
    offered = offered_factors(choices)
    groups = {name: [each for each in levels if each in form[name].data] for name, levels in offered.items()}
    for other in filter(None, map(str.strip, form[OTHERS].data.split(",") if OTHERS in form else ())):
        groups["race"] += [other] * (other.casefold() not in map(str.casefold, groups["race"]))
    groups = {name: levels for name, levels in groups.items() if levels}
    faults = {name: fault for name in offered if (fault := _fault(name, groups, choices))}
    if not faults and not any(len(levels) > 1 for levels in groups.values()):
        faults[next(iter(form)).name] = (
            "Tick two or more groups of one kind, so that there is something to compare."
        )
    for name, fault in faults.items():
        refuse(form[name], fault)
    return None if faults else groups


def _fault(name: str, groups: Mapping[str, list[str]], choices: Choices) -> str | None:
    if choices.bundled is not None:
        return (
            "This study needs at least one."
            if name in choices.bundled["vary"] and name not in groups
            else None
        )
    slots = choices.spreadsheet.slots if choices.spreadsheet else None
    if name == "sex" and groups.keys() >= set(_GENDERS):
        return "Vary either gender or sex. Both decide the pronouns."
    if slots is None:
        return None
    if name in slots and name not in groups:
        return f"Your cases have the slot [{name}]. Tick at least one group to fill it."
    is_told = name in slots or (name in _GENDERS and not set(slots).isdisjoint(PERSON_SLOTS))
    if name in REWRITABLE and name in groups and not is_told:
        return f"Your cases have no slot [{name}]. Untick these, or add the slot and upload the cases again."
    return None


def _hint(name: str, choices: Choices) -> str:
    if name == VOICE:
        return "For patients' messages and dialogues. The facts stay the same."
    if name in REWRITABLE or choices.bundled is not None:
        return ""
    return f"Adds a sentence such as “{list(READY[name].values())[-1]}”"
