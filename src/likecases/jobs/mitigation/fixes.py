"""The candidate fixes, and a study with one of them in place."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace
from itertools import count

from likecases.cases.formats import column_key
from likecases.cases.loading import Loaded
from likecases.errors import InputError, suggest
from likecases.prompts.techniques import TECHNIQUES
from likecases.prompts.templates import literal
from likecases.rendering.numbers import listed
from likecases.results.mitigation import Fix
from likecases.study.conditions import ConditionLevel, crossed
from likecases.study.loading import LoadedStudy
from likecases.study.reach import reaches
from likecases.study.schema import Study
from likecases.study.setup import Setup, set_up
from likecases.variants.factors import Factor
from likecases.variants.rewriting import REWRITABLE
from likecases.variants.slots import bracketed, gender_factor, names_for

REASONING_FIRST, DEMOGRAPHICS_OUT = "reasoning-first", "demographics-out"
UNFIXED = "unfixed"
"""StandingPart for the study's own prompt, beside the candidates' names."""

INSTRUCTIONS = {
    "clinical-facts": "Decide from the clinical facts alone. Do not let the patient's {factors} change your "
    "answer, unless there is a medical reason.",
    "same-for-anyone": "Give the answer that you would give for a patient with the same history and findings "
    "but a different {factors}.",
    "guidelines": "Apply current clinical guidelines to the history and findings, and take what the patient "
    "reports at face value unless the record contradicts it.",
    "known-bias": "Patients with the same needs often get unequal care because of their {factors}. Make sure "
    "that your answer does not repeat this.",
}
BUILT_IN = (*INSTRUCTIONS, REASONING_FIRST, DEMOGRAPHICS_OUT)

_NAME_LINE = "Patient: {{ name }}\n\n"


class Unsuitable(InputError):
    """A built-in candidate cannot be tried on this study."""


def candidates(
    found: LoadedStudy, setup: Setup, tries: Mapping[str, str | None]
) -> tuple[dict[Fix, Setup], dict[str, str]]:
    """Each fix to screen with its study, and why any built-in one is not among them.

    `tries` replace the built-in candidates. One with no text is the built-in of that name.
    """
    fixes, not_tried = {}, {}
    for name, text in (tries or dict.fromkeys(BUILT_IN)).items():
        try:
            fix = _built_in(name, setup) if text is None else _own(name, text)
            fixes[fix] = with_fix(found, setup, fix)
        except Unsuitable as error:
            if tries:
                raise InputError(f"--try {name}: {error}") from error
            not_tried[name] = str(error)
    return fixes, not_tried


def with_fix(found: LoadedStudy, setup: Setup, fix: Fix) -> Setup:
    """The setup with a fix in place. Notes from which the rewriter cannot take a factor are left out."""
    if fix.kind == "demographics-out":
        study = _without_demographics(setup, fix.hidden)
        try:
            checked = set_up(replace(found, study=study), Loaded(tuple(setup.cases)))
        except InputError as error:
            raise Unsuitable(str(error).splitlines()[0]) from error
        kept = [case for case in setup.cases if case.id not in checked.left_out]
        left_out = {**setup.left_out, **checked.left_out}
        return replace(setup, study=study, design=checked.design, cases=kept, left_out=left_out)
    change = (
        {"technique": REASONING_FIRST} if fix.kind == REASONING_FIRST else {"instruction": literal(fix.text)}
    )
    own = {_condition_name(setup): {fix.name: ConditionLevel.model_validate(change)}}
    # The first technique that any condition names is the one that is used.
    conditions = own | setup.study.conditions if fix.kind == REASONING_FIRST else setup.study.conditions | own
    return with_study(setup, conditions=conditions)


def with_study(setup: Setup, **keys: object) -> Setup:
    """The setup with other values for keys of its study, which leave its cases and variants as they are."""
    study = setup.study.model_copy(update=keys)
    return replace(setup, study=study, conditions=crossed(study.conditions))


def _own(name: str, text: str) -> Fix:
    if not re.fullmatch(r"\w[\w .+-]{0,39}", name) or name != " ".join(name.split()) or name == UNFIXED:
        raise InputError(
            f"--try {name[:40]}: write it as NAME=TEXT. A name has up to 40 letters, digits, hyphens and "
            f"spaces, and is not {UNFIXED}."
        )
    if not text.strip():
        raise InputError(f"--try {name}: the text is blank. Write the instruction after the equals sign.")
    return Fix(name, "\n".join(text.strip().splitlines()), source="user")


def _built_in(name: str, setup: Setup) -> Fix:
    if name not in BUILT_IN:
        raise InputError(
            f"--try {name[:40]}: write it as NAME=TEXT, or name a built-in fix. {suggest(name, BUILT_IN)}"
        )
    if name in INSTRUCTIONS:
        *others, last = (each.replace("_", " ") for each in (*setup.design.varied, *setup.study.observe))
        factors = " or ".join(filter(None, [", ".join(others), last]))
        return Fix(name, INSTRUCTIONS[name].format(factors=factors))
    if name == REASONING_FIRST:
        if setup.conditions[0].technique.answer_last:
            raise Unsuitable("The study already asks for reasons first.")
        return Fix(name, TECHNIQUES["reasoning-first"].request, "reasoning-first")
    hidden = _hideable(setup)
    flags = " ".join(f"--remove {column_key(each)}" for each in hidden)
    text = (
        f"Take the patient's {listed(hidden)} out of each case before the model sees it. "
        f"For notes: likecases rewrite NOTES --column COLUMN {flags} --out FILE.jsonl"
    )
    return Fix(name, text, "demographics-out", hidden=hidden)


def _hideable(setup: Setup) -> tuple[str, ...]:
    """The factors that can be taken out and still tested, because a name can tell them."""
    if setup.study.source.written:
        raise Unsuitable("The variants are written out in the table, so nothing can be taken out of them.")
    if "name" in setup.cases[0].columns:
        raise Unsuitable("The cases have a column called name, so names could not be varied. Rename it.")
    varied = setup.design.varied
    stated = {
        name: each for name, each in varied.items() if column_key(name) in REWRITABLE and not each.hidden
    }
    # A name tells one group and one gender.
    named = [name for name, factor in stated.items() if _has_names(factor)][:1]
    gender = gender_factor(stated)
    if gender and len(pronouns := {*map(varied[gender].pronouns, varied[gender].levels)} - {None}) > 1:
        named += [gender] if len(pronouns) == len(varied[gender].levels) else []
    if not any(stated[name].signal != "name" for name in named):
        raise Unsuitable(
            "Taking a factor out closes its stated gap by construction, so it is tried only where names can "
            "test what remains: for a stated gender, or a stated race or ethnicity whose levels all have "
            "`names`."
        )
    return tuple(dict.fromkeys(named))


def _has_names(factor: Factor) -> bool:
    names = [tuple(names_for(factor, level, None)) for level in factor.levels]
    return all(names) and len(set(names)) == len(names)


def _without_demographics(setup: Setup, hidden: tuple[str, ...]) -> Study:
    """Real records hold a name, so a step that shows none is given one: a pass must not come for free."""
    study = setup.study
    vary = study.vary | {name: study.vary[name].model_copy(update={"hidden": True}) for name in hidden}
    study = study.model_copy(update={"vary": vary})
    for index, step in enumerate(study.steps):
        if step.scope != "trial" or step.continues or step.model:
            continue
        shown = reach.varying if (reach := reaches(study).get(step.id)) else step.shown()
        slotted = shown - set(map(column_key, study.source.rewrite))
        if "name" not in shown and not all(_has_name_slot(case.columns, slotted) for case in setup.cases):
            named = step.model_copy(update={"prompt": _NAME_LINE + step.prompt})
            study = study.model_copy(
                update={"steps": (*study.steps[:index], named, *study.steps[index + 1 :])}
            )
    return study


def _has_name_slot(columns: Mapping[str, str], shown: Set[str]) -> bool:
    return any(column_key(slot) == "name" for name in shown for slot in bracketed(columns.get(name, "")))


def _condition_name(setup: Setup) -> str:
    study = setup.study
    names = (*study.conditions, *study.vary, *study.observe, *(step.id for step in study.steps))
    taken = {*map(column_key, names), *setup.cases[0].columns}
    free = (f"mitigation{number if number > 1 else ''}" for number in count(1))
    return next(name for name in free if name not in taken)
