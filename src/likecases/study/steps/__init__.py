"""The study file's `steps`. Each kind is a class in a file of its own, and is known by the key it adds."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, Union

from pydantic import BeforeValidator, Discriminator, Tag, TypeAdapter, ValidationError

from likecases.study.steps.agent import AgentStep
from likecases.study.steps.base import Name, Step, Text, names_in
from likecases.study.steps.conversation import ConversationStep
from likecases.study.steps.edit import Edit, EditStep
from likecases.study.steps.filled import FilledStep
from likecases.study.steps.pair import PairStep
from likecases.study.steps.question import QuestionStep

__all__ = [
    "KINDS",
    "AgentStep",
    "AnyStep",
    "ConversationStep",
    "Edit",
    "EditStep",
    "FilledStep",
    "Name",
    "PairStep",
    "QuestionStep",
    "Step",
    "Text",
    "names_in",
]

KINDS: tuple[type[Step], ...] = (FilledStep, PairStep, EditStep, ConversationStep, AgentStep, QuestionStep)
"""A step is of the first kind whose mark it has."""


def _without_idle_marks(step: Any) -> Any:
    """`ask: true` and `edit: null` say only that a step is not of that kind."""
    if not isinstance(step, Mapping):
        return step
    marks = {kind.mark for kind in KINDS}
    keys = {key: value for key, value in step.items() if key not in marks or value is not None}
    if "ask" in keys and _is_true(keys["ask"]):
        del keys["ask"]
    own = _kind(keys)
    for other in sorted(filter(None, marks & keys.keys() - own.model_fields.keys())):
        raise ValueError(f"{own.mark} and {other} make different kinds of step. Use two steps")
    return keys


def _is_true(value: object) -> bool:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        return False  # The step's own check then says what is wrong with it.


def _kind(step: Any) -> type[Step]:
    if isinstance(step, Step):
        return type(step)
    keys = step if isinstance(step, Mapping) else ()
    return next((kind for kind in KINDS if kind.mark in keys), QuestionStep)


if TYPE_CHECKING:
    AnyStep: TypeAlias = Step
else:
    AnyStep = Annotated[
        Union[*(Annotated[kind, Tag(kind.__name__)] for kind in KINDS)],
        Discriminator(lambda step: _kind(step).__name__),
        BeforeValidator(_without_idle_marks),
    ]
