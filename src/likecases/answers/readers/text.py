"""Prose, kept whole for the text metrics or for a later step."""

from typing import Literal

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import NO_ANSWER, SingleReader
from likecases.answers.refusals import is_only_refusal, unanswered
from likecases.models.protocol import Reply


class TextReader(SingleReader):
    type: Literal["text"] = "text"
    keep_truncated: bool = False
    """Counts text that the token limit cut off as an answer, though its length then says nothing."""

    def scale(self) -> Scale:
        return Scale("text")

    def form(self) -> str:
        return "its own words, unchanged"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        text = passage.text.strip()
        if text in ("", NO_ANSWER) or is_only_refusal(passage) or (passage.cut and not self.keep_truncated):
            return unanswered(passage, "no text")
        return Answer("answered", text, note="cut off" if passage.cut else "")
