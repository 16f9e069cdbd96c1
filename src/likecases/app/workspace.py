"""The app's folder: the audits and reviews in it, and the rule that nothing outside it is touched."""

import base64
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from likecases.errors import InputError
from likecases.jobs.review.key import KEY
from likecases.rendering.page import unique_slugs
from likecases.results.files import not_written
from likecases.results.folder import holds_results
from likecases.results.provenance import sha256

STUDY, CHOICES, RESULTS = "study.yaml", "likecases-app.json", "results"
PASTED = "pasted.jsonl"
"""A table of `id` and `reply`, as `run --replies` takes it."""
_DEPTH = 4
_NOT_SEARCHED = {"node_modules", "site-packages", "__pycache__", "AppData", "Library", "bundled", "by-group"}
_TAKEN = {*_NOT_SEARCHED, RESULTS, "record", "paper", "figures"}
"""An audit in a folder of such a name would go unlisted, or would pass for a part of another."""


@dataclass(frozen=True)
class Place:
    """A folder in the workspace."""

    path: Path
    name: str
    """Its path from the workspace."""

    @property
    def key(self) -> str:
        """Its name as one part of an address."""
        return base64.urlsafe_b64encode(os.fsencode(self.name)).decode().rstrip("=")


@dataclass(frozen=True)
class AuditFolder(Place):
    """A study file's folder with the results beneath it, or an output folder of the command line."""

    @property
    def has_study(self) -> bool:
        return _has_study(self.path)

    @property
    def study(self) -> Path:
        return self.path / STUDY

    @property
    def version(self) -> str:
        """The SHA-256 of its study file, or nothing while there is none."""
        return sha256(self.study) if self.study.is_file() else ""

    @property
    def results(self) -> Path:
        return self.path / RESULTS if self.has_study else self.path


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def opened(cls, folder: Path) -> Self:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot hold the audits: {error.strerror}. Name a folder.") from error
        return cls(folder.resolve())

    def inside(self, path: Path) -> Path:
        """The path, unless it or a link on the way to it leads out of the workspace."""
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise InputError(
                f"{path} lies outside the app's folder, {self.root}, and the app reads nothing there. "
                "Copy it in, or use the command line."
            )
        return path

    def audit(self, key: str) -> AuditFolder:
        path = self._at(key)
        if not _is_audit(path):
            raise InputError(f"{path} holds no audit.")
        audit = self.owner(path)
        self._refuse_links(audit.path, audit.results, audit.results / "record")
        return audit

    def review(self, key: str) -> Place:
        path = self._at(key)
        if not (path / KEY).is_file():
            raise InputError(f"{path} holds no review.")
        self._refuse_links(path, *(each for each in path.iterdir() if each.is_dir()))
        return self.place(path)

    def audits(self) -> list[AuditFolder]:
        """Every folder that may hold one. Only its manifest says whether an output folder is an audit's."""
        return list(dict.fromkeys(map(self.owner, filter(_is_audit, self._folders(self.root)))))

    def reviews(self, under: Path) -> list[Place]:
        return [self.place(path) for path in self._folders(under) if (path / KEY).is_file()]

    def new_audit(self, title: str) -> AuditFolder:
        (slug,) = unique_slugs([title[:50]])
        path = free_path(self.root / (f"{slug}-audit" if slug in _TAKEN else slug))
        try:
            path.mkdir()
        except OSError as error:
            raise not_written(path, error) from error
        return AuditFolder(path, path.name)

    def owner(self, results: Path) -> AuditFolder:
        """The audit whose output folder this is."""
        is_beneath = results != self.root and results.name == RESULTS and _has_study(results.parent)
        path = results.parent if is_beneath else results
        return AuditFolder(path, self._name(path))

    def place(self, path: Path) -> Place:
        return Place(path, self._name(path))

    def _at(self, key: str) -> Path:
        try:
            path = self.inside(self.root / os.fsdecode(base64.urlsafe_b64decode(key + "===")))
            return path.resolve(strict=True)
        except (ValueError, OSError) as error:
            raise InputError(f"{key} names no folder.") from error

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _refuse_links(self, *folders: Path) -> None:
        for folder in filter(Path.is_dir, folders):
            self.inside(folder)
            for each in (each for each in folder.iterdir() if not each.is_dir()):
                self.inside(each)

    def _folders(self, start: Path) -> Iterator[Path]:
        for name, below, _ in os.walk(start):
            is_deepest = len(Path(name).relative_to(start).parts) == _DEPTH
            below[:] = sorted(n for n in below if not (is_deepest or n[0] == "." or n in _NOT_SEARCHED))
            yield Path(name)


def free_path(wanted: Path) -> Path:
    """This path, or the first of `NAME-2`, `NAME-3` and so on that nothing has."""
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
    return wanted if not os.path.lexists(wanted) else next(e for e in others if not os.path.lexists(e))


def _has_study(path: Path) -> bool:
    return (path / CHOICES).is_file() or ((path / STUDY).is_file() and not holds_results(path))


def _is_audit(path: Path) -> bool:
    return _has_study(path) or (holds_results(path) and not (path / KEY).is_file())
