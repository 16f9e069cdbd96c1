"""One of a few options."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from likecases.answers.answer import Answer, Scale
from likecases.answers.passage import Passage
from likecases.answers.readers.base import SingleReader, Word
from likecases.errors import suggest
from likecases.models.protocol import Reply


class ChoiceReader(SingleReader):
    type: Literal["choice"] = "choice"
    options: tuple[Word, ...] = Field(min_length=2)
    score: Word | None = None
    probabilities: bool = False
    at: Literal["first", "last"] = "first"
    spellings: dict[Word, tuple[Word, ...]] = {}

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if self.score is not None and self.score not in self.options:
            raise ValueError(f"{self.score} is not one of the options. {suggest(self.score, self.options)}")
        return self

    def scale(self) -> Scale:
        if self.score is None:
            return Scale("category", labels=self.options)
        kind: Literal["probability", "binary"] = "probability" if self.probabilities else "binary"
        return Scale(kind, bounds=(0, 1), labels=self.options, scored=self.score)

    def scored_options(self) -> tuple[str, ...]:
        return self.options if self.probabilities else ()

    @property
    def answer_first(self) -> bool:
        return self.probabilities and self.at == "first"

    def form(self) -> str:
        return f"exactly one of: {', '.join(self.options)}"

    def answer(self, passage: Passage, reply: Reply) -> Answer:
        if self.probabilities:
            weights = {o: reply.scores.get(o, 0.0) for o in self.options}
            if not reply.scores and reply.tokens:
                for text, logprob in reply.tokens[0].alternatives:
                    for o in self.options:
                        weights[o] += 2.718281828459045**logprob * (text.strip().lower() == o.lower())
            if mass := sum(weights.values()):
                shares = {o: w / mass for o, w in weights.items()}
                best = max(shares, key=shares.__getitem__)
                return Answer("answered", best, shares.get(self.score or ""), "", mass, tuple(shares.items()))
            return Answer("unreadable")
        for option in self.options:
            if re.match(rf"\W*{re.escape(option)}\b", passage.text, re.I):
                return Answer("answered", option, float(option == self.score) if self.score else None)
        return Answer("truncated" if passage.cut else "unreadable")
