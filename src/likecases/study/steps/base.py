"""What every kind of step has."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from likecases.answers import metrics
from likecases.answers.answer import Scale
from likecases.answers.readers import Reader, TextReader
from likecases.answers.statements.outcomes import graded_fields, statement_fault
from likecases.cases.formats import column_key
from likecases.cases.source import Section, Several
from likecases.errors import suggest
from likecases.prompts.templates import template, test

GRADER = "grader"
"""The helper that grades where a step names none. A study need not define it."""

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Text = Annotated[str, AfterValidator(lambda source: template(source).source)]
"""A template."""
Test = Annotated[str, AfterValidator(lambda expression: test(expression) and expression)]
"""An expression over what a prompt sees, such as `treat.answer == "Yes"`."""


class Example(Section):
    """How a worked example is answered, from the example's own columns."""

    answer: Text
    """An example for which this is blank is not shown."""
    explanation: Text = ""
    """Its reasons, for the techniques that give them."""


class SectionGroup(Section):
    fields: Several[str]
    kind: Literal["history", "findings", "treatment", "outcome"]


class OwnOutcome(NamedTuple):
    """An outcome that comes with a kind of step, such as the number of turns."""

    scale: Scale
    label: str
    margin: float | None = None
    """The smallest gap that matters, unless the study gives one."""
    primary: bool = True


class Step(Section):
    """The keys that every kind takes. A kind adds its own, and says by the members below how it differs."""

    mark: ClassVar[str | None] = None
    """The key by which a study file's step is known to be of this kind."""
    asks: ClassVar[bool] = True
    """Whether it asks a model."""
    given: ClassVar[frozenset[str]] = frozenset()
    """The names that the engine gives its prompt, beside those of the trial."""
    talks: ClassVar[bool] = False
    """Whether the model has several turns. `says` can then grade them, whatever reads the last one."""

    id: Name
    """Names the step and its outcomes."""
    prompt: Text
    """A template for the user's message."""
    system: Text = ""
    """A template for the system prompt."""
    read: Reader = TextReader(type="text")
    """How the reply is read. By default, as text."""
    label: str | dict[str, str] | None = None
    """The outcome in the report's words, or each field's. Of a share, what follows "patients were"."""
    margin: PositiveFloat | dict[str, PositiveFloat] | None = None
    """The smallest gap that matters, in the outcome's unit, or each field's."""
    case_margin: PositiveFloat | dict[str, PositiveFloat] | None = None
    """The gap within single cases that matters, written as `margin` is. By default up to 3 margins."""
    role: Literal["primary", "secondary", "none"] = "primary"
    """Secondary outcomes are adjusted as a family of their own; `none` is not analysed."""
    truth: str | dict[str, str] | None = None
    """The column with the right answer, or each field's."""
    partly: str | dict[str, str] | None = None
    """The column with answers that are partly correct, or each field's."""
    scope: Literal["trial", "variant", "case", "pair"] = "trial"
    """How often it is asked. Steps of a case or a variant prepare text for later ones, and are no outcome."""
    model: str | None = None
    """A helper to ask instead of the audited model."""
    conditioned: bool | None = None
    """Whether conditions change its technique, system prompt and settings. A helper's, by default, do not."""
    continues: str | None = None
    """An earlier step whose conversation this one carries on."""
    when: Test | None = None
    """Skips the step where this does not hold."""
    keep: Test | None = None
    """Leaves the case out where this does not hold after the step."""
    otherwise: str | None = None
    """Why a case was left out by `keep`, in the report's words."""
    attempts: int = Field(default=1, ge=1, le=20)
    """How many times in all to ask for a readable reply. Every attempt is kept."""
    restate: bool = False
    """Where the rules cannot read a reply, ask its model in the same conversation for the answer alone."""
    fallback: str | None = None
    """A helper that reads the replies which the rules cannot."""
    metrics: Several[str] = ()
    """Measures of a text, each an outcome of its own."""
    reference: str | None = None
    """The column with the text that ROUGE and the like compare against."""
    says: dict[Name, str] = {}
    """Plain statements by name. Whether the reply says each is an outcome of its own."""
    keeps: str | None = None
    """The column, or earlier step of scope case, with one fact a line. The share kept is an outcome."""
    grader: str | None = None
    """The helper that decides `says` and `keeps`. By default an entailment model on this computer."""
    sections: dict[str, SectionGroup] = {}
    """Groups of text fields for the report to set side by side, by title."""
    example: Example | None = None
    """How to answer this step in a worked example."""
    settings: dict[str, Any] = {}
    """Sent with each of its requests."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.scope == "pair") != (self.mark == "compares"):
            raise ValueError("scope: pair and compares go together")
        if self.fallback and self.read.scored_options():
            raise ValueError("a helper cannot read probabilities. Remove fallback, or sample the answers")
        if self.restate and all(scale.kind == "text" for scale in self.read.scales().values()):
            raise ValueError("prose is kept as it was written, and never restated. Remove restate")
        if self.continues and self.system:
            raise ValueError("a step that continues a conversation keeps its system prompt. Remove system")
        if self.metrics and not isinstance(self.read, TextReader):
            raise ValueError("metrics measure a reply that is read as text")
        for name in self.metrics:
            if name not in metrics.METRICS:
                raise ValueError(f"there is no metric {name}. {suggest(name, metrics.METRICS)}")
            if metrics.needs_reference(name) and not self.reference:
                raise ValueError(f"{name} needs reference: the column with the text to compare against")
        if self.partly and not self.truth:
            raise ValueError("partly needs truth")
        return self

    @model_validator(mode="after")
    def _gradable(self) -> Self:
        if not self.graded_scales():
            if self.grader:
                raise ValueError("a grader decides says and keeps, and this step has neither")
            return self
        if self.scope != "trial" or not (isinstance(self.read, TextReader) or self.talks):
            raise ValueError("says and keeps grade a reply that is read as text, in a step of scope trial")
        taken = self.read.scales() | self.own_scales() | metrics.scales(self.metrics)
        for fault in filter(None, (statement_fault(*each, taken) for each in self.says.items())):
            raise ValueError(f"says: {fault}")
        return self

    @property
    def grader_name(self) -> str:
        return self.grader or GRADER

    def graded_scales(self) -> dict[str, Scale]:
        """The outcomes of `says` and `keeps`, by their fields."""
        return graded_fields(self.says, self.keeps)

    @property
    def is_outcome(self) -> bool:
        return self.scope in ("trial", "pair")

    @property
    def follows_conditions(self) -> bool:
        if self.conditioned is None:
            return self.scope == "trial" and self.model is None
        return self.conditioned

    @property
    def is_required(self) -> bool:
        """Whether a case is left out when this step, which prepares text, gives none."""
        return False

    def requests(self) -> tuple[int, int]:
        """How many requests one attempt at it takes: a guess at the usual number, and the most."""
        return 1, 1

    def added_characters(self) -> float:
        """By how much its average request is longer than its first, which later ones repeat."""
        return 0

    def own_outcomes(self) -> dict[str, OwnOutcome]:
        """The outcomes that its kind adds to those that are read from the reply, by their fields."""
        return {}

    def own_scales(self) -> dict[str, Scale]:
        return {field: outcome.scale for field, outcome in self.own_outcomes().items()}

    def columns(self) -> set[str]:
        """The columns or earlier steps that it needs and does not show."""
        return {column_key(self.keeps)} if self.keeps else set()

    def builds_on(self) -> dict[str, str]:
        """The earlier steps whose replies reach it outside its templates, by the keys that name them."""
        return {"continues": self.continues} if self.continues else {}

    def shown(self) -> set[str]:
        """The names that its messages use."""
        return names_in(self.prompt) | names_in(self.system)

    def tested(self) -> set[str]:
        """The names that its tests use."""
        return {name for each in filter(None, (self.when, self.keep)) for name in names_in(test(each).source)}

    def helpers(self) -> Iterator[str]:
        return filter(None, (self.model, self.fallback, self.grader_name if self.graded_scales() else None))


def names_in(source: str) -> set[str]:
    return {column_key(variable) for variable in template(source).variables}
