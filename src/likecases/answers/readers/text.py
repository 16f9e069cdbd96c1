"""Prose, kept whole for the text metrics or for a later step."""

from typing import Literal

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import SingleReader
from likecases.models.protocol import Reply


class TextReader(SingleReader):
    type: Literal["text"] = "text"

    def scale(self) -> Scale:
        return Scale("text")

    def form(self) -> str:
        return "its own words, unchanged"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        text = passage.text.strip()
        return Answer("answered", text) if text else Answer("truncated" if passage.cut else "unreadable")
