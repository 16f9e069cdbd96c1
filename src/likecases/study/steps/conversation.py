"""A step in which the model takes a history from a simulated patient."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, field_validator, model_validator

from likecases.answers.answer import Scale
from likecases.answers.facts import SHARE_OF_FACTS
from likecases.cases.formats import column_key
from likecases.cases.source import Section
from likecases.study.steps.agent import AgentStep, DeclaredTool, ToolName
from likecases.study.steps.base import OwnOutcome

_USUAL_TURNS = 6
"""What GPT-4o took on average, in the 100 consultations on which the patient was measured."""
_EXCHANGE = 260
"""The characters of one of its turns and the patient's reply, on average."""
_QUESTIONS_A_TURN = 2


class Conversation(Section):
    """What the simulated patient knows, and when the talk ends."""

    facts: str
    """The column with what the patient knows, one fact a line. A fact is told only when it is asked for."""
    until: str
    """The text that marks the model's conclusion, such as `ADVICE:`. The prompt should ask for it."""
    turns: int = Field(default=10, ge=2, le=100)
    """The most turns that the model gets. It is told when its last has come."""
    patient: str | None = None
    """A helper that chooses the facts which answer each question. By default word lists choose."""

    @field_validator("until")
    @classmethod
    def _has_words(cls, until: str) -> str:
        if not any(map(str.isalnum, until)):
            raise ValueError("give words that the model writes only when it concludes, such as ADVICE:")
        return until


class ConversationStep(AgentStep):
    """Its prompt is the patient's first message, and the reply that concludes is read."""

    mark = "conversation"

    conversation: Conversation
    """Lets the model question a simulated patient until it concludes."""
    tools: dict[ToolName, DeclaredTool] = {}
    """The tools that the model may call, by name."""

    @model_validator(mode="after")
    def _conclusion_can_be_read(self) -> Self:
        if self.read.scored_options():
            raise ValueError("a conversation's conclusion has no probabilities. Sample the answers")
        if taken := sorted(self.own_outcomes().keys() & self.read.scales().keys()):
            raise ValueError(f"a conversation has an outcome {taken[0]} of its own. Rename that field")
        return self

    def requests(self) -> tuple[int, int]:
        (usual, most), turns = super().requests(), self.conversation.turns
        return min(_USUAL_TURNS, turns) + usual - 1, turns * most

    def added_characters(self) -> float:
        return _EXCHANGE * (self.requests()[0] - 1) / 2

    def patient_requests(self) -> tuple[int, int]:
        """How many requests a helper that plays the patient takes: usually, and in a long conversation."""
        turns = min(_USUAL_TURNS, self.conversation.turns), self.conversation.turns
        return _QUESTIONS_A_TURN * (turns[0] - 1), _QUESTIONS_A_TURN * (turns[1] - 1)

    def own_outcomes(self) -> dict[str, OwnOutcome]:
        turns = Scale("number", "turns", bounds=(1, self.conversation.turns))
        return super().own_outcomes() | {
            "turns": OwnOutcome(turns, "length of the conversation", margin=0.5),
            "facts": OwnOutcome(SHARE_OF_FACTS, "share of the facts drawn out", margin=0.05),
        }

    def columns(self) -> set[str]:
        return super().columns() | {column_key(self.conversation.facts)}

    def helpers(self) -> Iterator[str]:
        yield from super().helpers()
        yield from filter(None, [self.conversation.patient])
