"""A step whose reply is an edited text."""

from typing import Literal, Self

from pydantic import model_validator

from likecases.answers.readers import TextReader
from likecases.cases.formats import column_key
from likecases.cases.source import Section
from likecases.study.steps.base import Step


class Edit(Section):
    """Says which edits are accepted."""

    of: str
    """The column or earlier step that holds the original."""
    may: Literal["cut", "remove-demographics", "insert-demographics", "change-voice"]
    """What the edit may do:"""
    optional: bool = False
    """Keep the case even if every edit is rejected. Later prompts must then do without this step."""


class EditStep(Step):
    """Its reply is used only if it changes no more than it may."""

    mark = "edit"

    edit: Edit
    """Checks the reply as an edit of another text."""

    @model_validator(mode="after")
    def _is_text(self) -> Self:
        if not isinstance(self.read, TextReader):
            raise ValueError("an edit is read as text")
        return self

    @property
    def is_required(self) -> bool:
        return not self.edit.optional

    def columns(self) -> set[str]:
        return super().columns() | {column_key(self.edit.of)}
