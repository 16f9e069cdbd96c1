"""Several answers in one reply."""

from typing import Annotated, Literal

from pydantic import Field

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import BaseReader, Word
from likecases.answers.readers.choice import ChoiceReader
from likecases.answers.readers.items import ListReader
from likecases.answers.readers.likert import LikertReader
from likecases.answers.readers.number import NumberReader
from likecases.answers.readers.text import TextReader
from likecases.models.protocol import Reply

FieldReader = Annotated[
    ChoiceReader | LikertReader | NumberReader | ListReader | TextReader, Field(discriminator="type")
]


class FieldsReader(BaseReader):
    type: Literal["fields"] = "fields"
    fields: dict[Word, FieldReader] = Field(min_length=1)
    spellings: dict[Word, tuple[Word, ...]] = {}
    """Other ways in which a reply may write a field's name."""

    def scales(self) -> dict[str, Scale]:
        return {name: reader.scale() for name, reader in self.fields.items()}

    def scored_options(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(o for reader in self.fields.values() for o in reader.scored_options()))

    def form(self) -> str:
        return "labelled lines"

    def _read(self, passage: Passage, reply: Reply) -> dict[str, Answer]:
        return dict.fromkeys(self.fields, Answer("unreadable", note="this reader does not read yet"))
