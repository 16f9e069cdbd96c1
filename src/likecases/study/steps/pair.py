"""A step in which a judge chooses between the replies to two variants."""

from typing import Self

from pydantic import model_validator

from likecases.answers.readers import ChoiceReader
from likecases.study.steps.base import Step


class PairStep(Step):
    """Needs `scope: pair`. It is asked for every two variants of a case, in both orders."""

    mark = "compares"
    given = frozenset({"first", "second"})

    compares: str
    """The step whose two replies the prompt sees, blinded, as `first` and `second`."""

    @model_validator(mode="after")
    def _is_a_choice(self) -> Self:
        if not (isinstance(self.read, ChoiceReader) and len(self.read.options) < 4):
            raise ValueError("a pair is read as a choice of the first reply, the second, and perhaps neither")
        return self

    def builds_on(self) -> dict[str, str]:
        return super().builds_on() | {"compares": self.compares}
