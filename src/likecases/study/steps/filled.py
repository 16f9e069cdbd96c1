"""A step that only fills in a template."""

from typing import Self

from pydantic import model_validator
from pydantic.json_schema import SkipJsonSchema

from likecases.study.steps.base import Step
from likecases.study.steps.edit import Edit


class FilledStep(Step):
    """Prepares text for later steps, at no cost."""

    mark = "ask"
    asks = False

    ask: bool
    """If false, no model is asked, and the filled-in prompt is the step's reply."""
    edit: SkipJsonSchema[Edit | None] = None
    """The first release took it here, where there is no reply to check."""

    @model_validator(mode="after")
    def _only_prepares(self) -> Self:
        if self.is_outcome:
            raise ValueError("a step that asks no model only prepares text. Give it scope: case or variant")
        return self

    @property
    def is_required(self) -> bool:
        return True
