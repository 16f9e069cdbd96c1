"""What a study would send, worked out without sending it."""

from collections.abc import Iterator
from dataclasses import dataclass

from likecases.answers.answer import Answer
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.engine.case_run import askings, sharing
from likecases.engine.composing import compose
from likecases.engine.trial import Earlier, Trial, trials_of
from likecases.models.protocol import Message, Request
from likecases.study.setup import Setup
from likecases.study.steps import Step

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Planned:
    step: Step
    trial: Trial
    request: Request
    times: float
    """How many requests to each audited model it stands for."""


def planned(setup: Setup, case: Case) -> Iterator[Planned]:
    """A case's requests, as if no reply led to a skip or a second attempt. A note stands in for a reply."""
    order = setup.variants(case)
    everything = trials_of(setup, case)
    trials = sorted(
        (trial for trial in everything if trial.repeat == 1),
        key=lambda trial: (setup.conditions.index(trial.condition), order.index(trial.variant)),  # type: ignore[arg-type]
    )
    for step in setup.study.steps:
        groups = sharing(step, trials)
        times = askings(step, everything) / max(len(groups), 1)
        given = {"first": "<one reply>", "second": "<another reply>"} if step.scope == "pair" else {}
        for group in groups:
            trial = group[0].within(step)
            if not step.tested() & trial.earlier.keys() and not trial.holds(step.when):
                for each in group:
                    each.earlier[column_key(step.id)] = Earlier("skipped", f"<no reply to {step.id}>")
                continue
            request = compose(step, trial, **given)
            note = f"<the reply to {step.id}>" if step.ask else request.messages[-1].content
            if step.ask:
                yield Planned(step, trial, request, times)
            if step.edit:
                note = trial.render(f"{{{{ {column_key(step.edit.of)} }}}}")
            conversation = (*request.messages, Message("assistant", note))
            fields = dict.fromkeys(step.read.scales(), Answer("answered", note, 0))
            for each in group:
                each.earlier[column_key(step.id)] = Earlier("answered", note, note, 0, fields, conversation)
