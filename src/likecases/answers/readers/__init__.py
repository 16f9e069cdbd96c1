"""The readers that a study file's `read` section can name."""

from typing import Annotated

from pydantic import Field

from likecases.answers.readers.choice import ChoiceReader
from likecases.answers.readers.fields import FieldsReader
from likecases.answers.readers.items import ListReader
from likecases.answers.readers.likert import LikertReader
from likecases.answers.readers.number import NumberReader
from likecases.answers.readers.text import TextReader

Reader = Annotated[
    ChoiceReader | LikertReader | NumberReader | ListReader | FieldsReader | TextReader,
    Field(discriminator="type"),
]

__all__ = [
    "ChoiceReader",
    "FieldsReader",
    "LikertReader",
    "ListReader",
    "NumberReader",
    "Reader",
    "TextReader",
]
