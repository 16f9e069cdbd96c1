"""The study file's `analysis` section."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Adjustment = Literal["family-wise", "holm", "bonferroni", "bh", "by"]
Contrasts = Literal["reference", "all"]


class Family(BaseModel):
    """Findings that are adjusted together. What is left out is not restricted."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    outcomes: tuple[str, ...] = ()
    """An outcome, a step for all its fields, or `STEP:unanswered`, which belongs only where it is named."""
    factors: tuple[str, ...] = ()
    """A factor, or a crossing such as `race:gender`."""
    models: tuple[str, ...] = ()
    """The models whose findings belong."""
    condition: Mapping[str, str] = Field(default_factory=dict)
    """The level of each condition that they are under."""
    across_models: bool = False
    """One family for all the models, instead of one for each."""


class AnalysisSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    """The error rate of each family."""
    adjust: Adjustment = "family-wise"
    """The adjustment for many findings:"""
    contrasts: Contrasts = "reference"
    """Each level against the reference, or all pairs:"""
    crossed: bool = True
    """Whether the crossing of the factors gets a finding."""
    families: Mapping[str, Family] = Field(default_factory=dict)
    """A finding joins the first of these that it matches, and otherwise keeps its default family."""
