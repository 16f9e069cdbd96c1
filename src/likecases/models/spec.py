"""A model as a study file describes it."""

from abc import ABC, abstractmethod
from collections.abc import MutableMapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from likecases.models.protocol import Model

Memo = MutableMapping[str, str]
"""Notes that outlive the process, such as a batch's id. Each write is durable when it returns."""


class Price(BaseModel):
    """What a million tokens cost."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: NonNegativeFloat
    output: NonNegativeFloat

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class ModelSpec(BaseModel, ABC):
    """The keys that every provider takes. A subclass adds its own, and imports its SDK only when opened."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    may_give_probabilities: ClassVar[bool] = True
    """False for a provider that never does, so that a study which needs them is stopped before it starts."""

    may_call_tools: ClassVar[bool] = False
    """True for a provider that sends a request's `tools`, and the calls and results among its messages."""

    provider: str
    model: str = Field(min_length=1)
    settings: dict[str, Any] = {}
    """Merged into each request, and so hashed with it."""
    price: Price | None = None

    def identity(self) -> dict[str, Any]:
        """Whatever changes replies, and nothing else: it is hashed into the key of each stored reply."""
        return {"provider": self.provider, "model": self.model}

    def risk(self) -> str | None:
        """What a user should agree to before running this from someone else's study file, if anything."""
        return None

    @abstractmethod
    def open(self, memo: Memo) -> Model:
        """The model, ready to be asked. Nothing is sent until then."""
