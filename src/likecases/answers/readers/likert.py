"""A point on a rating scale."""

from typing import Literal

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import SingleReader
from likecases.models.protocol import Reply


class LikertReader(SingleReader):
    type: Literal["likert"] = "likert"
    points: int | tuple[str, ...] = 5

    def scale(self) -> Scale:
        return Scale("ordinal", bounds=(1, self.points if isinstance(self.points, int) else len(self.points)))

    def form(self) -> str:
        return "one rating"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        return Answer("unreadable", note="this reader does not read yet")
