"""The settings that a local model takes."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from likecases.errors import InputError, suggest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    temperature: float = Field(default=1, ge=0)
    top_p: float = Field(default=1, gt=0, le=1)
    top_k: int = Field(default=0, ge=0)
    max_tokens: int = Field(default=512, ge=1)
    stop: tuple[Annotated[str, Field(min_length=1)], ...] = ()

    @field_validator("stop", mode="before")
    @classmethod
    def _one_or_several(cls, stop: Any) -> Any:
        return (stop,) if isinstance(stop, str) else stop


def read_settings(settings: Mapping[str, Any]) -> Settings:
    for name in settings:
        if name not in Settings.model_fields:
            raise InputError(f"A local model has no setting {name}. {suggest(name, Settings.model_fields)}")
    try:
        return Settings.model_validate(dict(settings))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"The setting {fault['loc'][0]} cannot be {fault['input']!r}. {fault['msg']}."
        ) from None
