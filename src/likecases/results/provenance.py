"""How a result was made. What is not known, as for a table collected elsewhere, stays empty."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ModelUse:
    name: str
    spec: str
    """As configured: `provider:model`."""
    served: tuple[str, ...] = ()
    """Each name under which it replied. More than one means that it changed during the run."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Never a key: this is printed in the report."""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """At the price that the study gives."""
    first_reply: str | None = None
    """When it replied, in UTC and ISO 8601. A report can be made long afterwards."""
    last_reply: str | None = None
    estimated: int = 0
    """How many replies came with no count of their tokens, which were then estimated to give the cost."""


@dataclass(frozen=True)
class PromptTemplate:
    step: str
    prompt: str
    system: str | None = None
    condition: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of the step and the condition, which go before the model's."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """What the condition puts under each of its names that the templates use."""


@dataclass(frozen=True)
class SourceFile:
    name: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "SourceFile":
        """Keeps the name without its folders, since a report travels further than its author's disk."""
        return cls(path.name, sha256(path))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_version = cache(version)


def installed_versions(*packages: str) -> dict[str, str]:
    """The versions of Python, of what computes the findings, and of any further `packages`."""
    names = ("likecases", "numpy", "scipy", *packages)
    return {name: _version(name) for name in names} | {"python": platform.python_version()}


@dataclass(frozen=True)
class Provenance:
    seed: int = 0
    models: tuple[ModelUse, ...] = ()
    prompts: tuple[PromptTemplate, ...] = ()
    sources: tuple[SourceFile, ...] = ()
    date: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    versions: Mapping[str, str] = field(default_factory=installed_versions)

    @property
    def time(self) -> datetime:
        """When the last reply came, since writing an old run's report again makes it no newer."""
        replies = [datetime.fromisoformat(use.last_reply) for use in self.models if use.last_reply]
        latest = max(replies, default=self.date)
        return latest if latest.tzinfo else latest.replace(tzinfo=UTC)

    def use(self, model: str) -> ModelUse | None:
        return next((use for use in self.models if use.name == model), None)
