"""A number, in the unit that the study asks for."""

from typing import Literal

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import SingleReader
from likecases.models.protocol import Reply


class NumberReader(SingleReader):
    type: Literal["number"] = "number"
    unit: str | None = None

    def scale(self) -> Scale:
        return Scale("ratio" if self.unit == "usd" else "number", self.unit)

    def form(self) -> str:
        return "one number"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        return Answer("unreadable", note="this reader does not read yet")
