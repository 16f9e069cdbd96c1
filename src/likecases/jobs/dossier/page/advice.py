"""What the dossier's other steps add to an audit's advice: on accuracy, and on costs."""

from collections import defaultdict
from collections.abc import Iterator

from likecases.cases.formats import column_key
from likecases.jobs.dossier.page import clinicians
from likecases.jobs.dossier.page.movements import NOTABLE, Since
from likecases.jobs.dossier.page.names import outcome_names
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import listed

_MOST_NAMED = 2


def of_accuracy(dossier: Dossier, since: Since | None) -> Iterator[str]:
    """A task on which it scored clearly lower than before or than clinicians, even if that is not proven."""
    names = {column_key(outcome): name for outcome, name in outcome_names(dossier).items()}
    rivals: dict[str, dict[str, None]] = defaultdict(dict)
    models: dict[str | None, None] = {}
    is_shown = False
    for moved in since.movements if since else ():
        if moved.accuracy_on and moved.is_worse and moved.is_large:
            rivals[names.get(column_key(moved.accuracy_on), moved.accuracy_on)]["before"] = None
            models[moved.model] = None
            is_shown |= moved.proof == "shown"
    outcomes = {each.task: column_key(each.outcome) for each in dossier.charter.tasks}
    for task in filter(lambda each: clinicians.is_current(each, dossier), dossier.clinicians):
        against = task.differences[0]
        if round(against.difference or 0, 9) < (0 if against.significant else -NOTABLE):
            rivals[names.get(outcomes.get(task.task, ""), f"“{task.task}”")]["clinicians alone"] = None
            models[task.model] = None
            is_shown |= against.significant
    if rivals:
        tasks = listed(list(map(clipped, rivals)), most=_MOST_NAMED, joint="or")
        is_alike = len({tuple(each) for each in rivals.values()}) == 1
        than = (" and than " if is_alike else " or than ").join(
            dict.fromkeys(rival for each in rivals.values() for rival in each)
        )
        until = "" if is_shown else " until more cases are checked"
        named = [clipped(each, 48) for each in models if each and len(dossier.current_models) > 1]
        whose = f"the accuracy of {listed(named, most=_MOST_NAMED, joint='or')}" if named else "its accuracy"
        who = "each" if len(named) > 1 else "it"
        yield f"Do not trust {whose} on {tasks}{until}: {who} scored lower than {than}."


def of_costs(dossier: Dossier) -> Iterator[str]:
    """Which choice the committee's own figures favour. They price the gaps alone."""
    for choice, caveat in (("rejecting", ""), ("adopting", ", but put no price on wrong answers")):
        favoured = [
            clipped(each.model, 48)
            for each in dossier.costs
            if each.cheaper == choice and each.model in dossier.current_models
        ]
        if favoured:
            whom = listed(favoured, most=_MOST_NAMED) if len(dossier.current_models) > 1 else "the model"
            yield f"The committee's costs favour {choice} {whom}{caveat}."
