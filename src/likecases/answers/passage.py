"""The part of a reply that is meant for the reader."""

import re
from dataclasses import dataclass

from likecases.models.protocol import Reply

_TAGS = "think|thinking|thought|reasoning|reflection|scratchpad"
_CLOSES_REASONING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.I)
_OPENS_REASONING = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|<\|channel\|>analysis", re.I)


@dataclass(frozen=True)
class Passage:
    """A stretch of a reply. It knows its place, so that an answer can be traced to its token."""

    text: str
    start: int = 0
    cut: bool = False
    """The reply was cut off where this passage ends."""

    def part(self, start: int, end: int) -> "Passage":
        cut = self.cut and not self.text[end:].strip()
        return Passage(self.text[start:end], self.start + start, cut)


def spoken(reply: Reply) -> Passage:
    """What follows the reply's reasoning. Some chat templates open the block, so a closing tag is enough."""
    start = max((tag.end() for tag in _CLOSES_REASONING.finditer(reply.text)), default=0)
    unclosed = _OPENS_REASONING.search(reply.text, start)
    end = unclosed.start() if unclosed else len(reply.text)
    return Passage(reply.text[start:end], start, cut=reply.stop == "length" or unclosed is not None)
