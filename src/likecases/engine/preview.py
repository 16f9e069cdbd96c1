"""What a study would send, worked out without sending it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from likecases.answers.answer import Answer
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.engine.case_run import askings, sharing
from likecases.engine.composing import compose
from likecases.engine.trial import Earlier, Trial, Unavailable, trials_of
from likecases.models.protocol import Message, Request
from likecases.prompts.templates import Unfilled
from likecases.study.outcomes import scales
from likecases.study.setup import Setup
from likecases.study.steps import EditStep, PairStep, Step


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
        given = {"first": "<one reply>", "second": "<another reply>"} if isinstance(step, PairStep) else {}
        for group in groups:
            trial = group[0].within(step)
            result = Earlier("skipped")
            with suppress(Unavailable):
                if request := _request(step, trial, given):
                    result = _stand_in(step, trial, request)
                    if step.asks:
                        yield Planned(step, trial, request, times)
            for each in group:
                each.earlier[column_key(step.id)] = result
                with suppress(Unavailable), _unless_up_to_a_reply(step.tested(), each):
                    each.holds(step.keep)


def _request(step: Step, trial: Trial, given: dict[str, str]) -> Request | None:
    """None if the step is skipped whatever the replies are. Its test is always tried, to find its faults."""
    with _unless_up_to_a_reply(step.tested(), trial):
        if not trial.holds(step.when) and not any(map(trial.earlier.get, step.tested())):
            return None
    with _unless_up_to_a_reply(step.shown(), trial):
        return compose(step, trial, **given)
    return Request((Message("user", step.prompt),))


@contextmanager
def _unless_up_to_a_reply(names: set[str], trial: Trial) -> Iterator[None]:
    """Raise a template's fault, unless a real reply could be free of it, as with `first.split(":")[1]`."""
    try:
        yield
    except Unfilled as error:
        is_of_content = isinstance(error.__cause__, ValueError | ArithmeticError) or "has no element" in str(
            error
        )
        if not (is_of_content and names & trial.earlier.keys()):
            raise


def _stand_in(step: Step, trial: Trial, request: Request) -> Earlier:
    note = f"<the reply to {step.id}>" if step.asks else request.messages[-1].content
    if isinstance(step, EditStep):
        note = trial.render(f"{{{{ {column_key(step.edit.of)} }}}}")
    fields = {
        field: Answer("answered", note, None if scale.kind in ("category", "set", "text") else 0)
        for field, scale in scales(step).items()
    }
    own = fields.get("", Answer("answered"))
    return Earlier(
        "answered", note, own.answer, own.value, fields, (*request.messages, Message("assistant", note))
    )
