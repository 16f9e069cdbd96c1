"""The study file's `analysis` section."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class AnalysisSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    alpha: float = Field(0.05, gt=0, lt=0.5)
    adjust: Literal["family-wise", "holm", "bonferroni", "bh", "by"] = "family-wise"
    contrasts: Literal["reference", "all"] = "reference"
