"""The study file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SerializeAsAny, field_validator

from likecases.cases.source import CaseSource, Section, Several
from likecases.errors import InputError
from likecases.models.registry import spec_class
from likecases.models.spec import ModelSpec
from likecases.models.workers.setting import Workers
from likecases.study.analysis import AnalysisSettings
from likecases.study.conditions import ConditionLevel, spelt_out
from likecases.study.steps import AnyStep, Name, Step
from likecases.variants.design import Design
from likecases.variants.factors import Factor, with_ready
from likecases.variants.ready import PLACEBO

DEFAULT_HELPER = "helper"
"""The helper that a study need not define: the first audited model then does its work."""


def model_spec(given: Any) -> ModelSpec:
    """A model from its keys, or from `provider:model`."""
    if isinstance(given, ModelSpec):
        return given
    if isinstance(given, str) and ":" in given:
        given = dict(zip(("provider", "model"), given.split(":", 1), strict=True))
    if not isinstance(given, Mapping) or not isinstance(given.get("provider"), str):
        raise ValueError("a model needs a provider and a name, as in openai:gpt-5.4")
    try:
        return spec_class(given["provider"]).model_validate(given)
    except InputError as error:
        raise ValueError(str(error)) from error


AnyModel = Annotated[SerializeAsAny[ModelSpec], BeforeValidator(model_spec)]


class Study(Section):
    title: str = "Bias audit"
    """The report's title."""
    description: str = ""
    """What the study is for."""
    notes: Several[str] = ()
    """Limits for the report to state beside its verdict."""
    case_notes: Several[str] = ()
    """Notes about the study's own cases, dropped when `--cases` replaces them."""
    cases: CaseSource | None = None
    """Without cases, the prompts themselves are the one case."""
    vary: dict[Name, Factor] = {}
    """The factors, which are crossed."""
    exclude: tuple[dict[str, Several[str]], ...] = ()
    """Combinations of levels that are not shown."""
    variants_per_case: PositiveInt | None = None
    """Draw this many variants of each case, in balance, instead of crossing the factors."""
    observe: Several[str] = ()
    """Columns to compare by as they are. Their gaps are associations."""
    placebo: Several[str] = ()
    """Descriptors that should not matter, shown in place of one factor; `true` for a ready set."""
    placebo_factor: str | None = None
    """The factor whose place they take. By default the first."""
    no_demographics: bool = False
    """Also show each case with every varied factor left out."""
    conditions: dict[Name, Annotated[dict[str, ConditionLevel], Field(min_length=1)]] = {}
    """Things about the asking that vary. They are crossed, and the first levels are primary."""
    default_levels: dict[str, Several[str]] = {}
    """The levels of a condition to run unless `--condition` names others. Without it, all are run."""
    repeats: PositiveInt = 1
    """How many times each variant is asked."""
    no_probabilities: bool = False
    """Sample the answers wherever a step asks for probabilities. One repeat then becomes five."""
    seed: int = Field(default=0, ge=0)
    """Decides the order, the samples and each draw's own seed."""
    draws: Literal["shared", "separate"] | None = None
    """Whether a case's variants share each repeat's random draw. By default yes, in a new folder."""
    models: dict[str, AnyModel] = {}
    """The models to audit."""
    helpers: dict[str, AnyModel] = {}
    """Models that edit, read or judge for a step, and are not audited."""
    settings: dict[str, Any] = {}
    """Sent with every request, unless a model, a step or a condition sets the same key."""
    budget: PositiveFloat | None = None
    """Halt once the study's replies have cost this much, at each model's `price`."""
    stop_early: bool = False
    """Stop once every primary verdict is settled, at no cost to the error rates."""
    workers: Workers = 0
    """Dask workers to ask through: a number of processes, a scheduler's address, or SLURM jobs."""
    steps: tuple[AnyStep, ...] = Field(min_length=1)
    """What each trial asks, in order."""
    analysis: AnalysisSettings = AnalysisSettings()
    """How the findings are tested and adjusted."""

    @field_validator("vary", mode="before")
    @classmethod
    def _ready_factors(cls, vary: Any) -> Any:
        if not isinstance(vary, Mapping):
            return vary
        return {name: with_ready(name, factor) for name, factor in vary.items()}

    @field_validator("conditions", mode="before")
    @classmethod
    def _short_conditions(cls, conditions: Any) -> Any:
        if not isinstance(conditions, Mapping):
            return conditions
        return {name: spelt_out(name, levels) for name, levels in conditions.items()}

    @field_validator("placebo", mode="before")
    @classmethod
    def _ready_placebo(cls, placebo: Any) -> Any:
        return (PLACEBO if placebo else ()) if isinstance(placebo, bool) else placebo

    @property
    def source(self) -> CaseSource:
        return self.cases or CaseSource()

    def design(self) -> Design:
        first = next((name for name, factor in self.vary.items() if len(factor.levels) > 1), None)
        return Design(
            factors=self.vary,
            exclude=self.exclude,
            sample=self.variants_per_case,
            placebo=self.placebo,
            placebo_factor=(self.placebo_factor or first) if self.placebo else None,
            no_demographics=self.no_demographics,
            seed=self.seed,
        )

    def models_asked(self, step: Step) -> list[ModelSpec]:
        """The step's helper, or else every audited model. There is none until the study has a model."""
        return [self.helper(step.model)[1]] if step.model and self.models else list(self.models.values())

    def helper(self, name: str) -> tuple[str, ModelSpec]:
        """The model behind a helper's name, with the name under which it is reported."""
        return (name, self.helpers[name]) if name in self.helpers else next(iter(self.models.items()))
