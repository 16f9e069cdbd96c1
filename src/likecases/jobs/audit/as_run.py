"""The study as it was run, with its cases, so that a run's folder needs no other file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from likecases.cases.case import Case
from likecases.cases.loading import Loaded
from likecases.cases.source import Examples
from likecases.models.entailment import EntailmentSpec
from likecases.models.protocol import Model
from likecases.models.spec import Memo, ModelSpec
from likecases.prompts.examples import ExamplePool
from likecases.results.files import write_json
from likecases.results.folder import Folder
from likecases.study.conditions import crossed
from likecases.study.document import Document
from likecases.study.schema import Study
from likecases.study.setup import Setup

STUDY = "record/study.json"


class RecordedModel(ModelSpec):
    """Enough of a model to find its stored replies, with no provider, key or weights."""

    recorded_identity: dict[str, Any]

    @classmethod
    def of(cls, spec: ModelSpec) -> "RecordedModel":
        shared = {key: getattr(spec, key) for key in ModelSpec.model_fields}
        return cls(**shared, recorded_identity=spec.identity())

    def identity(self) -> dict[str, Any]:
        return self.recorded_identity

    def open(self, memo: Memo, downloading: object = None) -> Model:
        raise AssertionError("A recorded model is only run offline.")


class RecordedGrader(RecordedModel, EntailmentSpec):
    """An entailment model, with the keys by which its stored scores become decisions."""

    provider: Literal["entailment"]


def _recorded(spec: ModelSpec) -> RecordedModel:
    if isinstance(spec, EntailmentSpec):
        return RecordedGrader(**{**dict(spec), "recorded_identity": spec.identity()})
    return RecordedModel.of(spec)


@dataclass(frozen=True, kw_only=True)
class AsRun:
    study: dict[str, Any]
    """Every key of the study, defaults included, after the flags. Files go by their names alone."""
    models: dict[str, RecordedModel]
    helpers: dict[str, RecordedGrader | RecordedModel]
    cases: tuple[Case, ...]
    """Those that were asked, in that order. A case outside the sample is not copied."""
    examples: Loaded
    """The other cases and rows that they were shown as worked examples."""

    @classmethod
    def of(cls, setup: Setup, reached: int) -> "AsRun":
        study, cases = setup.study, tuple(setup.cases[:reached])
        keys = study.model_dump(mode="json", exclude={"models", "helpers", "workers"})
        if source := keys["cases"]:
            source["file"] = [Path(file).name for file in source["file"]]
            if source["examples"] and source["examples"]["file"]:
                source["examples"]["file"] = Path(source["examples"]["file"]).name
        return cls(
            study=keys,
            models={name: RecordedModel.of(spec) for name, spec in study.models.items()},
            helpers={name: _recorded(spec) for name, spec in study.helpers.items()},
            cases=cases,
            examples=setup.examples.shown_to(cases),
        )

    def write(self, draft: Path) -> None:
        write_json(vars(self), draft / STUDY)


def setup_as_run(folder: Folder) -> Setup:
    """What is needed to run a folder's study again, offline."""
    kept = folder.read(AsRun, STUDY)
    keys = kept.study | {"models": kept.models, "helpers": kept.helpers}
    study = Document(str(folder.path / STUDY), {}).validated(Study, keys)
    examples = ExamplePool(kept.examples, study.source.examples or Examples())
    return Setup(study, study.design(), crossed(study.conditions), kept.cases, examples, left_out={})
