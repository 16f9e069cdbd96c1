"""What a case's simulated patient knows. It is the same in every variant, and tells no group."""

from collections.abc import Iterator
from functools import lru_cache

from likecases.answers.facts import facts_in
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.cases.source import accepts
from likecases.study.outcomes import graded
from likecases.study.schema import Study
from likecases.study.showing import Showing
from likecases.study.steps import ConversationStep
from likecases.variants.rewriting import REWRITABLE, Rewrite, rewrite_note
from likecases.variants.slots import bracketed, fill


def patient_facts(study: Study, case: Case, step: ConversationStep) -> list[str]:
    """The facts from which the simulated patient answers.

    Where gender is varied, "She smokes." becomes "The patient smokes.", and so for race and age.
    """
    return facts_in(_without_group(study, case, step.conversation.facts).text)


def fact_problems(study: Study, case: Case) -> Iterator[str]:
    """What must be mended in a case before its patient can be played."""
    telling = {*map(column_key, study.design().varied), "name"}
    for step in _conversations(study):
        name = step.conversation.facts
        cells = {row.columns[column_key(name)] for row in case.written or [case]}
        if len(cells) > 1:
            yield f"{name} differs between its variants, but the patient must be the same. Make them alike."
        elif not facts_in(cell := cells.pop()):
            yield f"{name} is blank, so the patient would have nothing to tell. Give one fact a line."
        elif slots := [word for word in bracketed(cell) if column_key(word) in telling]:
            yield f"{name} has the slot [{slots[0]}], but the patient never sees the group. Remove it."


def fact_flags(study: Study, case: Case) -> str | None:
    """Why the facts, or a right answer, may not suit every variant, as a pregnancy does not suit a man."""
    steps = _conversations(study)
    if not steps or accepts(study.source.accept_flagged, case.id):
        return None
    names = [step.conversation.facts for step in steps]
    names += [each.truth for step in study.steps for each in graded(step)]
    filled = (name for name in names if case.columns[column_key(name)])
    flags = (flag for name in filled for flag in _without_group(study, case, name).flags)
    return " ".join(dict.fromkeys(flags)) or None


def _conversations(study: Study) -> list[ConversationStep]:
    return [step for step in study.steps if isinstance(step, ConversationStep)]


def _without_group(study: Study, case: Case, column: str) -> Rewrite:
    text = fill(case.columns[column_key(column)], Showing(study, case, None).words)
    varied = map(column_key, study.design().varied)
    return _removed(text, frozenset("gender" if key == "sex" else key for key in varied if key in REWRITABLE))


@lru_cache(maxsize=512)
def _removed(text: str, factors: frozenset[str]) -> Rewrite:
    return rewrite_note(text, dict.fromkeys(sorted(factors))) if factors else Rewrite(text, (), ())
