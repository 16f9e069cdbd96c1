"""A local model as a study file describes it."""

from abc import abstractmethod
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, PrivateAttr, field_validator

from likecases.errors import InputError
from likecases.extras import require
from likecases.models.local.downloads import Report
from likecases.models.local.settings import read_settings
from likecases.models.protocol import Model
from likecases.models.spec import Memo, ModelSpec


class CheckpointSpec(ModelSpec):
    """Weights that run on this computer. `model` is a name on the Hugging Face Hub, or a folder."""

    revision: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|(cuda|xpu)(:\d+)?)$")

    def identity(self) -> dict[str, Any]:
        identity = super().identity() | {"revision": self.revision, "dtype": self.dtype}
        if (folder := Path(self.model)).is_dir():
            # A folder has no commit, and a model that is tuned again is often saved over the old one.
            files = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
            identity["files"] = {name: [stat.st_size, stat.st_mtime_ns] for name, stat in files.items()}
        return identity

    def require_extra(self) -> None:
        require("local", "torch", "transformers", needed_by="A model that runs on this computer")

    @abstractmethod
    def open(self, memo: Memo, downloading: Report | None = None) -> Model: ...


class LocalSpec(CheckpointSpec):
    """A language model. `model` is a name on the Hugging Face Hub, or a folder."""

    provider: str = "local"
    chat: bool | None = None
    """Whether to use the chat template; by default, if there is one."""
    template_variables: dict[str, bool | int | str] = Field(default_factory=dict)
    concurrency: PositiveInt = 32
    cache_gb: float = Field(default=2, gt=0, allow_inf_nan=False)
    _today: date | None = PrivateAttr(default=None)

    @field_validator("settings")
    @classmethod
    def _known_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        try:
            read_settings(settings)
        except InputError as error:
            raise ValueError(str(error)) from None
        return settings

    def identity(self) -> dict[str, Any]:
        return super().identity() | self.model_dump(include={"chat", "template_variables"})

    def on(self, today: date) -> Self:
        """The same model, whose chat template takes this day for today."""
        dated = self.model_copy()
        dated._today = today
        return dated

    @property
    def today(self) -> date | None:
        return self._today

    def open(self, memo: Memo, downloading: Report | None = None) -> Model:
        from likecases.models.local.model import LocalModel

        self.require_extra()
        return LocalModel(self, downloading)
