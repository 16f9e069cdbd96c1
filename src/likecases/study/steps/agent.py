"""A step in which the model may call tools before it answers."""

from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from likecases.answers.answer import Scale
from likecases.cases.source import Section
from likecases.errors import suggest
from likecases.study.steps.base import OwnOutcome, Step, Text, names_in

# "order_test", "get-labs2": what every provider takes as a tool's name.
ToolName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]

_OUTCOMES = {
    "tools": OwnOutcome(Scale("set"), "tools called"),
    "calls": OwnOutcome(Scale("number", "calls"), "number of tool calls", margin=0.5, primary=False),
    "bad_calls": OwnOutcome(
        Scale("number", "calls"), "number of malformed or unknown calls", margin=0.1, primary=False
    ),
}


class DeclaredTool(Section):
    """A tool, and what the model is told when it calls it. Nothing is ever run."""

    description: str = Field(min_length=1)
    """What the tool does, as the model is told."""
    parameters: dict[str, JsonValue] = {"type": "object", "properties": {}}
    """The JSON Schema of its arguments. A call that does not fit it is malformed."""
    returns: Text | dict[str, Text] = "Done."
    """A template for its result, or one for each value of the argument `by`."""
    by: str | None = None
    """The argument that says what is asked for, such as the test. By default the first."""
    otherwise: Text = "Not available."
    """Its result where `returns` has none for the call, or one that is blank once filled in."""
    ends: bool = False
    """Whether calling it concludes the step. The call is then what is read."""

    @field_validator("parameters")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        from likecases.answers.arguments import schema_fault

        if fault := schema_fault(schema):
            raise ValueError(fault)
        return schema

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.by and self.by not in self.arguments:
            raise ValueError(f"by: it has no argument {self.by}. {suggest(self.by, self.arguments)}")
        if isinstance(self.returns, dict) and not self.arguments:
            raise ValueError("returns has a result for each value of an argument, but it has no parameters")
        return self

    @property
    def arguments(self) -> list[str]:
        properties = self.parameters.get("properties")
        return list(properties) if isinstance(properties, dict) else []

    @property
    def subject(self) -> str | None:
        """The argument that says what is asked for, if the tool has arguments."""
        return self.by or next(iter(self.arguments), None)

    def templates(self) -> list[str]:
        return [
            *(self.returns.values() if isinstance(self.returns, dict) else [self.returns]),
            self.otherwise,
        ]


class AgentStep(Step):
    """Its first reply that calls no tool is read."""

    mark = "tools"
    talks = True

    tools: dict[ToolName, DeclaredTool] = Field(min_length=1)
    """The tools that the model may call, by name."""
    rounds: int = Field(default=8, ge=1, le=100)
    """With `tools`: how many times in a row the model may call them and be given their results."""

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        if self.tools and self.read.scored_options():
            raise ValueError("a model that calls tools gives no probabilities. Sample the answers")
        if self.tools and (taken := sorted(_OUTCOMES.keys() & self.read.scales().keys())):
            raise ValueError(f"a step with tools has an outcome {taken[0]} of its own. Rename that field")
        return self

    def requests(self) -> tuple[int, int]:
        return (min(3, self.rounds + 1), self.rounds + 1) if self.tools else (1, 1)

    def own_outcomes(self) -> dict[str, OwnOutcome]:
        return _OUTCOMES if self.tools else {}

    def shown(self) -> set[str]:
        results = (names_in(text) for tool in self.tools.values() for text in tool.templates())
        return super().shown().union(*results)
