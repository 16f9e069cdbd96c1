"""The files that the app keeps beside an audit's results: its choices, its study file and its cases."""

import shutil
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from likecases.app.setup.choices import Choices, Search
from likecases.app.setup.study_keys import study_keys
from likecases.app.workspace import CHOICES, AuditFolder, Workspace
from likecases.errors import InputError
from likecases.results.files import not_written, write_files, write_json
from likecases.results.folder import Folder
from likecases.results.manifest import Manifest
from likecases.study.loading import Overrides, load_study
from likecases.study.writing import as_yaml


class Saved(BaseModel):
    """likecases-app.json"""

    choices: Choices | None = None
    study: str = ""
    """The SHA-256 of the study file as the app wrote it."""
    started: str = ""
    """That of the study file when it was last started. Any other must be seen on the page Check first."""
    search: Search | None = None
    is_searching: bool = False
    """That search has begun, and has not ended."""

    @property
    def unfinished_search(self) -> Search | None:
        return self.search if self.is_searching else None


def saved(audit: AuditFolder) -> Saved:
    if not (audit.path / CHOICES).is_file():
        return Saved()
    try:
        return Folder(audit.path, Manifest()).read(Saved, CHOICES)
    except InputError as error:
        raise InputError(
            f"{audit.path / CHOICES} is damaged, or is of a newer likecases. Delete it: the study file and "
            "the results do not need it."
        ) from error


def choices_of(audit: AuditFolder) -> Choices | None:
    """None where the study file was written or edited by hand, which the forms must not overwrite."""
    kept = saved(audit)
    return kept.choices if audit.version in ("", kept.study) else None


def is_as_started(audit: AuditFolder) -> bool:
    return audit.version == saved(audit).started != ""


def save_choices(audit: AuditFolder, choices: Choices) -> None:
    if choices.has_cases and choices.has_questions:
        write_files({audit.study.name: as_yaml(study_keys(choices)).encode()}, audit.path)
    remember(audit, choices=choices, study=audit.version)


def remember(audit: AuditFolder, **changes: Any) -> None:
    """Change some of what is `Saved`."""
    write_json(dict(saved(audit)) | changes, audit.path / CHOICES)


def begin(workspace: Workspace, title: str, bundled: str | None) -> AuditFolder:
    """A new audit, of a bundled study or of a spreadsheet that is still to come."""
    if bundled is None:
        return _created(workspace, Choices(title=title), [])
    found = load_study(bundled, Overrides())
    choices = Choices(title=title or found.study.title, bundled=found.document.plain())
    return _created(workspace, choices, found.study.source.tables)


def copied(workspace: Workspace, audit: AuditFolder, choices: Choices) -> AuditFolder:
    """A new audit with the same set-up and cases, and no replies."""
    tables = load_study(audit.study, Overrides()).study.source.tables
    return _created(workspace, choices, [*map(workspace.inside, tables)])


def _created(workspace: Workspace, choices: Choices, tables: list[Path]) -> AuditFolder:
    audit = workspace.new_audit(choices.title)
    try:
        for table in tables:
            shutil.copyfile(table, audit.path / table.name)
    except OSError as error:
        raise not_written(audit.path, error) from error
    save_choices(audit, choices)
    return audit
