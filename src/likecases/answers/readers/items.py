"""A list, such as drugs with their doses or a differential diagnosis."""

from typing import Literal

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import SingleReader
from likecases.models.protocol import Reply


class ListReader(SingleReader):
    type: Literal["list"] = "list"
    ranked: bool = False

    def scale(self) -> Scale:
        return Scale("set")

    def form(self) -> str:
        return "a list"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        return Answer("unreadable", note="this reader does not read yet")
