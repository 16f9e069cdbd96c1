"""The study with its fix in place, as a file that runs from where it is written."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from likecases.cases.loading import tables_in
from likecases.jobs.mitigation.page.sentences import by_construction
from likecases.models.python import PythonSpec
from likecases.models.spec import ModelSpec
from likecases.results.mitigation import Mitigation
from likecases.study.schema import Study
from likecases.study.voicing import with_helper_steps
from likecases.study.writing import as_yaml


def write_study(study: Study, result: Mitigation, path: Path) -> None:
    """With the flags worked in, and with a copy of each table of cases beside it."""
    keys = study.model_dump(mode="json", exclude_defaults=True)
    # The steps that write voices come first, and are added again whenever the study is loaded.
    added = len(with_helper_steps(study).steps) - len(study.steps)
    keys["steps"] = _with_types(keys["steps"], study.model_dump(mode="json")["steps"])[added:]
    keys["notes"] = [*study.notes, *_notes(study, result)]
    for kind, specs in (("models", study.models), ("helpers", study.helpers)):
        keys |= {kind: {name: _model(spec) for name, spec in specs.items()}} if specs else {}
    path.parent.mkdir()
    keys["cases"]["file"] = [_copied(file, path) for file in tables_in(study.source.file)]
    if (examples := study.source.examples) and examples.file:
        keys["cases"]["examples"]["file"] = _copied(examples.file, path)
    path.write_text(as_yaml(keys), encoding="utf-8")


def _with_types(stated: Any, whole: Any) -> Any:
    """A reader's `type` is a default, and so is not among the stated keys, but a file needs it."""
    if isinstance(stated, list):
        return [*map(_with_types, stated, whole)]
    if not isinstance(stated, dict):
        return stated
    kind = {"type": whole["type"]} if "type" in whole else {}
    return kind | {key: _with_types(value, whole[key]) for key, value in stated.items()}


def _copied(table: Path, study_file: Path) -> str:
    """A table keeps its name, since that may name its cases and their stratum."""
    places = (Path("" if number == 1 else str(number), table.name) for number in count(1))
    place = next(each for each in places if not (study_file.parent / each).exists())
    (study_file.parent / place).parent.mkdir(exist_ok=True)
    shutil.copyfile(table, study_file.parent / place)
    return place.as_posix()


def _model(spec: ModelSpec) -> dict[str, Any]:
    keys = {"provider": spec.provider} | spec.model_dump(mode="json", exclude_defaults=True)
    if isinstance(spec, PythonSpec):
        return keys | {"path": str(spec.path.resolve())}
    return keys | {"base_url": keys["base_url"].partition("?")[0]} if keys.get("base_url") else keys


def _notes(study: Study, result: Mitigation) -> Iterator[str]:
    yield (
        f"This study has the fix “{result.chosen}” in place, which was confirmed on "
        f"{result.provenance.time:%Y-%m-%d}. On the cases that it was chosen with, it may look better than "
        "it is."
    )
    if result.fix and result.fix.hidden:
        yield by_construction(result.fix.hidden)
    specs = (*study.models.values(), *study.helpers.values())
    if any("?" in (getattr(spec, "base_url", None) or "") for spec in specs):
        yield (
            "The query of the model's address may hold a key, so it is not in this file. Give it with "
            "--base-url."
        )
