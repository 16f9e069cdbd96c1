"""The outcomes that a step yields."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

from likecases.answers import metrics
from likecases.answers.answer import Scale
from likecases.answers.grading import graded_scales
from likecases.answers.readers import FieldsReader, Reader
from likecases.study.steps import PairStep, Step

T = TypeVar("T")

PREFERENCE = Scale("probability", bounds=(0, 1), scored="preferred")
"""Of a pair step: the share of comparisons with the case's other variants that a variant's reply won."""


class Graded(NamedTuple):
    """A reading that has a right answer."""

    field: str
    reader: Reader
    truth: str
    partly: str | None


def dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))


def by_field(setting: T | Mapping[str, T] | None) -> Mapping[str, T]:
    """A step's key that is given once, or once for each field."""
    if isinstance(setting, Mapping):
        return setting
    return {} if setting is None else {"": setting}


def graded(step: Step) -> list[Graded]:
    readers: Mapping[str, Reader] = (
        step.read.fields if isinstance(step.read, FieldsReader) else {"": step.read}
    )
    partly: Mapping[str, str] = by_field(step.partly)
    truth: Mapping[str, str] = by_field(step.truth)
    return [Graded(field, readers[field], column, partly.get(field)) for field, column in truth.items()]


def scales(step: Step) -> dict[str, Scale]:
    """Each outcome of a step by its field, or by "" for the step's own."""
    if isinstance(step, PairStep):
        return {"": PREFERENCE}
    found = step.read.scales() | step.own_scales() | step.graded_scales() | metrics.scales(step.metrics)
    for each in graded(step):
        for name, scale in graded_scales(each.reader).items():
            # With nothing partly correct, the grade only repeats `correct`.
            if name != "grade" or each.partly:
                found[dotted(each.field, name)] = scale
    return found


def margins(step: Step, key: Literal["margin", "case_margin"] = "margin") -> dict[str, float]:
    """The margins that a step states. One given once is of what is read or said, not of metrics."""
    given: Mapping[str, float] = by_field(getattr(step, key))
    read = ("", *step.read.scales(), *step.graded_scales())
    found = {field: given.get(field, given.get("") if field in read else None) for field in scales(step)}
    return {field: margin for field, margin in found.items() if margin is not None}
