"""Drugs compared as drugs. A list of prescriptions gains an outcome that leaves out their doses."""

from dataclasses import replace

import polars as pl

from likecases.answers.answer import ITEM_SEPARATOR
from likecases.results.answers import Answers
from likecases.results.plan import NAMES, Outcome, Plan


def planned_with_names(answers: Answers, plan: Plan) -> Plan:
    """The plan with such an outcome after each list in which most answers give a dose."""
    taken, outcomes = {each.name for each in plan.outcomes}, []
    for each in plan.outcomes:
        outcomes.append(each)
        if each.scale.kind == "set" and each.name + NAMES not in taken and _are_prescriptions(answers, each):
            label = f"{each.label or each.name}, whatever the dose"
            outcomes.append(replace(each, name=each.name + NAMES, label=label))
    return replace(plan, outcomes=tuple(outcomes))


def with_names(answers: Answers, plan: Plan) -> Answers:
    """The answers, with the rows of each such outcome that the plan has and they lack."""
    had, frames = set(answers.select(pl.col("outcome").unique()).to_series()), [answers]
    for name in (each.name for each in plan.outcomes if each.name.endswith(NAMES) and each.name not in had):
        rows = answers.filter(outcome=name.removesuffix(NAMES))
        names = {answer: _without_doses(answer) for answer in rows["answer"].drop_nulls().unique()}
        frames.append(rows.with_columns(pl.col("answer").replace(names), outcome=pl.lit(name)))
    return pl.concat(frames)


def _are_prescriptions(answers: Answers, outcome: Outcome) -> bool:
    from likecases.answers.listing import has_dose
    from likecases.answers.readers.items import NOTHING

    lists = answers.filter(outcome=outcome.name)["answer"].drop_nulls()
    lists = lists.filter(~lists.is_in([NOTHING, ""]))
    dosed = [each for each in lists.unique() if has_dose(each)]
    return 2 * lists.is_in(dosed).sum() > lists.len()


def _without_doses(answer: str) -> str:
    from likecases.answers.listing import tidy

    names = {tidy(item, doses=False) for item in answer.split(ITEM_SEPARATOR.strip())}
    return ITEM_SEPARATOR.join(sorted(filter(None, names)))
