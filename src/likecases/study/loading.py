"""Finding a study, applying the options given beside it, and checking the result."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from likecases.cases.loading import tables_in
from likecases.cases.workbooks import is_workbook
from likecases.errors import InputError, suggest, together
from likecases.models.entailment import DEFAULT_GRADER
from likecases.models.hosted import HostedSpec
from likecases.models.python import PythonSpec
from likecases.models.registry import spec_class
from likecases.models.spec import ModelSpec
from likecases.models.workers import setting as workers
from likecases.study.consistency import problems
from likecases.study.document import Document, cause
from likecases.study.editions import BUNDLED, edition_in, in_edition
from likecases.study.schema import DEFAULT_HELPER, Study, model_spec
from likecases.study.steps.base import GRADER
from likecases.study.voicing import with_helper_steps
from likecases.study.without_probabilities import sampled
from likecases.variants.voice import VOICE

_FLAG_KEYS = ("repeats", "seed", "draws", "budget", "workers")

StudyLike = str | Path | Mapping[str, Any]
"""A study file, the name of a bundled study, or a study file's keys."""
ModelLike = str | Mapping[str, Any] | ModelSpec
"""`provider:model`, or a model's keys."""


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """What the command line says, over what the study file does."""

    models: Sequence[ModelLike] = ()
    helper: ModelLike | None = None
    grader: ModelLike | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    cases: Sequence[str | Path] = ()
    sheet: Sequence[str] = ()
    no_header: bool = False
    sample: int | None = None
    accept_flagged: bool = False
    vary: Mapping[str, Any] = field(default_factory=dict)
    """Factors to add or replace."""
    conditions: Mapping[str, Sequence[str | float]] = field(default_factory=dict)
    """The levels to run, of conditions that the study has."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    keys: Mapping[str, Any] = field(default_factory=dict)
    """Top-level keys of the study file, where None changes nothing."""


@dataclass(frozen=True)
class LoadedStudy:
    """A checked study, with the file that it came from."""

    study: Study
    document: Document
    path: Path | None
    risks: tuple[str, ...]
    """What the file's own models, workers and paths would do that a user should agree to first."""


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}


def edition_for(given: StudyLike, out: Path) -> int | None:
    """For a bundled study, the edition with which this output folder began."""
    return edition_in(out) if not isinstance(given, Mapping) and str(given) in bundled() else None


def load_study(given: StudyLike, overrides: Overrides, edition: int | None = None) -> LoadedStudy:
    """Read a study, apply the overrides, and check that its parts agree.

    A bundled study is read in the present edition, unless another is named.
    """
    found_at = None if isinstance(given, Mapping) else _find(given)
    path = found_at and in_edition(found_at, edition)
    document = Document.read(path) if path else Document("The study", given)
    keys = {key: value for key, value in overrides.keys.items() if value is not None}
    flags: dict[tuple[str, ...], str] = {(key,): f"--{key}" for key in _FLAG_KEYS if key in keys}
    document = replace(document, flags=flags | {("vary", name): f"--vary {name}" for name in overrides.vary})
    content = document.plain() | keys
    if overrides.vary:
        content |= _with_factors(content, overrides.vary)
    if overrides.models:
        content["models"] = _named([_spec(model) for model in overrides.models])
    study = document.validated(Study, content)
    written = study
    folder = found_at.parent if found_at else Path()
    study = study.model_copy(
        update=_with_cases(study, overrides, folder, edition)
        | _with_models(study, overrides, folder)
        | _with_asking(study, overrides)
    )
    study = _with_grader(study, overrides, document.name)
    if study.no_probabilities:
        study = sampled(study, keep_repeats="repeats" in keys)
    if found := [f"{document.place(location)}: {message}" for location, message in problems(study)]:
        raise together(found)
    study = with_helper_steps(study)
    risks = _risks(written, study, overrides, folder) if path else ()
    return LoadedStudy(study, document, path, tuple(dict.fromkeys(filter(None, risks))))


def _risks(written: Study, study: Study, overrides: Overrides, folder: Path) -> Iterator[str | None]:
    """What a study as `written` in a file would do, once the overrides have made it `study`."""
    models = [] if overrides.models else [(spec, study.models[name]) for name, spec in written.models.items()]
    replaced = {DEFAULT_HELPER: overrides.helper, GRADER: overrides.grader}
    helpers = {name for name in written.helpers if not replaced.get(name)}
    for own, used in [*models, *((written.helpers[name], study.helpers[name]) for name in sorted(helpers))]:
        # The user's --api-key-env must not follow the file's address unasked.
        if own.risk() or (getattr(own, "base_url", None) and not overrides.base_url):
            yield used.risk()
    if overrides.keys.get("workers") is None:
        yield workers.risk(study.workers)
    source, specs = study.source, [*study.models.values(), *study.helpers.values()]
    remote = [spec for spec in specs if spec.provider not in ("local", "entailment")]
    if folder == BUNDLED or (specs and not remote):
        return
    files = [*tables_in(() if overrides.cases else source.file), source.examples and source.examples.file]
    home = Path(os.path.realpath(folder))
    for file in (Path(os.path.realpath(each)) for each in files if each):
        # A study that was saved in a home folder has .ssh and .env beside it.
        if not file.is_relative_to(home) or any(part[0] == "." for part in file.relative_to(home).parts):
            where = "a hidden file" if file.is_relative_to(home) else "which is outside the study's folder"
            hosts = ", ".join(sorted(set(map(_host, remote)))) or "the model"
            yield f"It reads {file}, {where}, and sends its text to {hosts}."


def _host(spec: ModelSpec) -> str:
    if isinstance(spec, HostedSpec):
        return spec.address
    return getattr(spec, "base_url", None) or f"{spec.provider}:{spec.model}"


def _find(given: str | Path) -> Path:
    if Path(given).is_file():
        return Path(given)
    if str(given) in (names := bundled()):
        return names[str(given)]
    raise InputError(f"{given} is neither a study file nor a bundled study. {suggest(str(given), names)}")


def _spec(given: ModelLike, **changes: str) -> ModelSpec:
    try:
        spec = model_spec(given)
        changes = {
            key: value for key, value in changes.items() if key in spec_class(spec.provider).model_fields
        }
        return model_spec({key: getattr(spec, key) for key in {"provider", *spec.model_fields_set}} | changes)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The model's {'.'.join(map(str, problem['loc']))}: {cause(problem).rstrip('.')}."
        ) from error
    except ValueError as error:
        raise InputError(
            f"Cannot use the model {given if isinstance(given, str) else ''}: {error}"
        ) from error


def _named(specs: Sequence[ModelSpec]) -> dict[str, ModelSpec]:
    names = [spec.model for spec in specs]
    if len(set(names)) < len(names):
        names = [f"{spec.provider}:{spec.model}" for spec in specs]
    if len(set(names)) < len(names):
        raise InputError("The same model is given twice. To compare its settings, name each in a study file.")
    return dict(zip(names, specs, strict=True))


def _with_factors(content: Mapping[str, Any], vary: Mapping[str, Any]) -> dict[str, Any]:
    """A factor that is now varied is no longer observed."""
    own, observed = content.get("vary", {}), content.get("observe", [])
    observed = observed if isinstance(observed, list) else [observed]
    if isinstance(own, Mapping) and VOICE in vary:
        vary = {**vary, VOICE: _as_ready_voice(vary[VOICE], own.get(VOICE, "ready"), content.get("cases"))}
    return {
        "vary": {**own, **vary} if isinstance(own, Mapping) else own,
        "observe": [name for name in observed if name not in list(vary)],
    }


def _as_ready_voice(given: Any, own: Any, cases: Any) -> Any:
    """`--vary voice=plain,typos` chooses among the ready voices, unless the study has voices of its own."""
    keys = {"ready": True} if own == "ready" else own
    is_written = isinstance(cases, Mapping) and cases.get("written")
    if is_written or not (isinstance(keys, Mapping) and keys.get("ready")) or isinstance(given, Mapping):
        return given
    kept = {key: keys[key] for key in ("ready", "of") if key in keys}
    return kept if given == "ready" else {**kept, "levels": given}


def _with_models(study: Study, overrides: Overrides, folder: Path) -> dict[str, Any]:
    helpers = study.helpers | ({DEFAULT_HELPER: _spec(overrides.helper)} if overrides.helper else {})
    changes = _server(overrides)

    def placed(spec: ModelSpec, *, from_file: bool) -> ModelSpec:
        if from_file and isinstance(spec, PythonSpec):
            return spec.model_copy(update={"path": folder / spec.path})
        return _spec(spec, **changes) if changes else spec

    return {
        "models": {name: placed(spec, from_file=not overrides.models) for name, spec in study.models.items()},
        "helpers": {
            name: placed(spec, from_file=spec is study.helpers.get(name)) for name, spec in helpers.items()
        },
    }


def _with_grader(study: Study, overrides: Overrides, name: str) -> Study:
    """With the grader that the command line names for every step, or else the default where one is needed."""
    graders = {step.grader_name for step in study.steps if step.graded_scales()}
    if overrides.grader is None:
        default = {GRADER: DEFAULT_GRADER} if GRADER in graders else {}
        return study.model_copy(update={"helpers": default | study.helpers})
    if not graders:
        raise InputError(f"--grader decides says and keeps, and {name} has neither.")
    helpers = study.helpers | {GRADER: _spec(overrides.grader, **_server(overrides))}
    steps = tuple(step.model_copy(update={"grader": None}) for step in study.steps)
    return study.model_copy(update={"helpers": helpers, "steps": steps})


def _server(overrides: Overrides) -> dict[str, str]:
    given = {"base_url": overrides.base_url, "api_key_env": overrides.api_key_env}
    return {key: value for key, value in given.items() if value}


def _with_cases(study: Study, overrides: Overrides, folder: Path, edition: int | None) -> dict[str, Any]:
    if study.cases is None and not overrides.cases:
        return {}
    source = study.source
    changes: dict[str, Any] = {
        "file": tuple(map(Path, overrides.cases))
        or tuple(in_edition(folder / f, edition) for f in source.file)
    }
    if source.examples and source.examples.file:
        examples = in_edition(folder / source.examples.file, edition)
        changes["examples"] = source.examples.model_copy(update={"file": examples})
    if overrides.sheet or (overrides.cases and not any(map(is_workbook, tables_in(changes["file"])))):
        changes["sheet"] = tuple(overrides.sheet)
    if overrides.no_header:
        changes["no_header"] = True
    if overrides.sample is not None:
        if overrides.sample < 1:
            raise InputError("--sample must be at least 1.")
        changes["sample"] = overrides.sample
    if overrides.accept_flagged:
        changes["accept_flagged"] = True
    return {
        "cases": source.model_copy(update=changes),
        "case_notes": () if overrides.cases else study.case_notes,
    }


def _levels(given: Sequence[str | float], known: Collection[str]) -> list[str]:
    """Commas part levels, as they do in --vary, unless a level's own name holds one."""
    parts = (part for each in map(str, given) for part in ([each] if each in known else each.split(",")))
    return [part.strip() for part in parts]


def _with_asking(study: Study, overrides: Overrides) -> dict[str, Any]:
    conditions = dict(study.conditions)
    for name, given in {**study.default_levels, **overrides.conditions}.items():
        if name not in conditions:
            raise InputError(f"The study has no condition {name}. {suggest(name, conditions)}")
        levels = _levels(given, conditions[name])
        if unknown := [level for level in levels if level not in conditions[name]]:
            raise InputError(f"{name} has no level {unknown[0]}. {suggest(unknown[0], conditions[name])}")
        conditions[name] = {level: conditions[name][level] for level in levels}
    steps = [
        step.model_copy(update={"settings": {**step.settings, **overrides.settings}}) for step in study.steps
    ]
    return {"conditions": conditions, "steps": tuple(steps)}
