"""A trial, and what its prompts can see."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from likecases.answers.answer import Answer, Status
from likecases.cases.case import Case, draw
from likecases.cases.formats import column_key
from likecases.engine.draws import SHARED
from likecases.errors import InputError
from likecases.models.protocol import Message
from likecases.prompts.templates import Template, Unfilled, template, test
from likecases.study.conditions import Condition
from likecases.study.setup import Setup
from likecases.study.showing import Showing
from likecases.study.steps import AgentStep, Step
from likecases.variants.design import Variant


class Unavailable(Exception):
    """A prompt or a test needs the reply or the answer of an earlier step that left none."""


@dataclass(frozen=True)
class Earlier:
    """A finished step as later prompts and tests see it. In a prompt it stands for its reply."""

    status: Status
    reply: str = ""
    answer: str | None = None
    value: float | None = None
    fields: Mapping[str, Answer] = field(default_factory=dict)
    conversation: tuple[Message, ...] = ()
    _blind: Callable[[str], str] = str

    @property
    def blinded(self) -> str:
        """The reply without the words that tell the group, so that a judge adds no bias of its own."""
        return self._blind(str(self))

    def __bool__(self) -> bool:
        return bool(self.reply)

    def __str__(self) -> str:
        if not self:
            raise Unavailable
        return self.reply

    def __float__(self) -> float:
        # Or the filters int and float would read a missing reply as 0.
        return float(str(self))


class _Quoted(str):
    """An earlier step's reply as text in every way, which also has the step's `answer`, `value` and so on."""

    def __new__(cls, earlier: Earlier) -> "_Quoted":
        quoted = super().__new__(cls, earlier.reply)
        quoted.__dict__.update(vars(earlier))
        return quoted

    blinded = Earlier.blinded

    def __str__(self) -> str:
        return str(vars(self)["reply"])


@dataclass(frozen=True, eq=False)
class Trial:
    """One variant of a case under one condition, once. Steps of wider scope see it without its variant."""

    setup: Setup
    case: Case
    variant: Variant | None
    condition: Condition
    repeat: int
    earlier: dict[str, Earlier] = field(default_factory=dict)

    @property
    def showing(self) -> Showing:
        return Showing(self.setup.study, self.case, self.variant, self.repeat, self.earlier)

    def within(self, step: Step) -> "Trial":
        """The trial as far as the step's scope tells trials apart."""
        if step.is_outcome:
            return self
        variant = self.variant if step.scope == "variant" else None
        return replace(self, variant=variant, condition=self.setup.conditions[0], repeat=1)

    def draw(self, step: Step) -> dict[str, object]:
        """What tells this trial's reply from every other to the same request."""
        variant = self.variant and self.variant.levels
        drawn: dict[str, object] = {
            "case": self.case.id,
            "variant": variant,
            "repeat": self.repeat,
            "step": step.id,
        }
        return {**drawn, SHARED: True} if self.setup.study.draws == "shared" else drawn

    def render(self, source: str, **given: str) -> str:
        return self._render(template(source), given) if source else ""

    def holds(self, expression: str | None) -> bool:
        return expression is None or bool(self._render(test(expression), {}))

    def _render(self, text: Template, given: Mapping[str, str]) -> str:
        showing = self.showing
        values = {name: self._value(column_key(name), showing) for name in text.variables}
        try:
            return text.render(values | dict(given))
        except InputError as error:
            used = [self.earlier[name] for name in map(column_key, values) if name in self.earlier]
            if isinstance(error, Unfilled) and any(not each or each.status != "answered" for each in used):
                raise Unavailable from error
            raise type(error)(f"{self._owner(text)}, case {self.case.id}: {error}") from error.__cause__

    def _owner(self, text: Template) -> str:
        """The step in which a template is written, for a message."""
        for step in self.setup.study.steps:
            tests = [test(each).source for each in (step.when, step.keep) if each]
            example = (step.example.answer, step.example.explanation) if step.example else ()
            tools = step.tools.values() if isinstance(step, AgentStep) else ()
            results = [result for tool in tools for result in tool.templates()]
            if text.source in (step.prompt, step.system, *tests, *example, *results):
                return f"Step {step.id}"
        return f"Condition {', '.join(self.condition.levels.values())}"

    def _value(self, name: str, showing: Showing) -> object:
        if (earlier := self.earlier.get(name)) is not None:
            rewritten = earlier and showing.is_rewritten(name)
            reply = showing.rewrite(earlier.reply).text if rewritten else earlier.reply
            earlier = replace(earlier, reply=reply, _blind=self.setup.blind)
            return _Quoted(earlier) if earlier else earlier
        for condition, text in self.condition.texts.items():
            if column_key(condition) == name:
                return self.render(text)
        return showing.text(name)


def trials_of(setup: Setup, case: Case) -> list[Trial]:
    """A case's trials. Its variants go out together and shuffled, so that no group is always asked last."""
    rng = random.Random(draw(setup.study.seed, "trials", case.id))
    variants = setup.variants(case)
    return [
        Trial(setup, case, variant, condition, repeat)
        for condition in setup.conditions
        for repeat in range(1, setup.study.repeats + 1)
        for variant in rng.sample(variants, len(variants))
    ]
