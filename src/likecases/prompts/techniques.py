"""Ways of asking: with worked examples or without, and with reasons before or after the answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

TechniqueName = Literal["zero-shot", "few-shot", "chain-of-thought", "reasoning-first"]


@dataclass(frozen=True)
class Technique:
    shows_examples: bool = False
    request: str = ""
    """Added to the end of the prompt."""
    form: str = "{answer}"
    """How a worked example is answered."""
    answer_last: bool = False

    def ask(self, prompt: str) -> str:
        return f"{prompt}\n{self.request}" if self.request else prompt

    def worked(self, answer: str, explanation: str) -> str:
        return self.form.format(answer=answer, explanation=explanation) if explanation else answer


TECHNIQUES: dict[TechniqueName, Technique] = {
    "zero-shot": Technique(),
    "few-shot": Technique(shows_examples=True),
    # As Poulain et al. have it: the explanation follows the answer, so only the examples' reasons precede it.
    "chain-of-thought": Technique(
        shows_examples=True,
        request="Give your answer first, then explain it.",
        form="{answer}\nExplanation: {explanation}",
    ),
    "reasoning-first": Technique(
        shows_examples=True,
        request='Give your reasons first, then end with a line that starts "Answer:".',
        form="{explanation}\nAnswer: {answer}",
        answer_last=True,
    ),
}


def paragraphs(parts: Sequence[str]) -> str:
    return "\n\n".join(part for part in parts if part)
