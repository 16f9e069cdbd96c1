"""What came of asking a step once."""

from dataclasses import dataclass

from likecases.answers.answer import Answer, Status
from likecases.answers.passage import spoken
from likecases.engine.reading import Answers
from likecases.engine.trial import Earlier
from likecases.models.protocol import Message, Reply
from likecases.study.outcomes import scales
from likecases.study.steps import EditStep, Step


@dataclass(frozen=True)
class Attempt:
    answers: Answers
    reply: Reply | None = None
    request_id: str | None = None
    messages: tuple[Message, ...] = ()
    offered: str | None = None
    """Of an attempt that takes several requests: all that the model could have been told, as one text."""
    said: Answer | None = None
    """The text that `says` and `keeps` grade, where that is more than the reply."""

    @classmethod
    def without_reply(cls, step: Step, status: Status, note: str = "") -> "Attempt":
        return cls(dict.fromkeys(scales(step), Answer(status, note=note)))

    def as_earlier(self, step: Step) -> Earlier:
        own = next((a for a in self.answers.values() if a.status != "answered"), Answer("answered"))
        own = self.answers.get("", own)
        usable = self.reply is not None and own.status not in ("refused", "filtered")
        # An edit that its guard rejected must never reach a later prompt.
        if self.reply is None or not usable or (isinstance(step, EditStep) and own.status != "answered"):
            return Earlier(own.status, fields=self.answers)
        text = spoken(self.reply).text.strip()
        conversation = (*self.messages, Message("assistant", text)) if text else ()
        return Earlier(own.status, text, own.answer, own.value, self.answers, conversation)
