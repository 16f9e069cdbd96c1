"""The output folder. Every command claims it, writes it and reads it through this module."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from likecases.cases.files import read_bytes
from likecases.errors import InputError
from likecases.results import swapping
from likecases.results.files import FORMAT, adapter, write_json
from likecases.results.first_release import manifest_of
from likecases.results.manifest import FILES, FINDINGS, LENT, MANIFEST, TO_ASK, Command, Manifest, Written
from likecases.results.provenance import sha256
from likecases.store.database import FILE_NAME as STORE
from likecases.store.replies import Store, open_store

T = TypeVar("T")


@dataclass(frozen=True)
class Folder:
    """A folder as it stands, which may hold no results."""

    path: Path
    manifest: Manifest

    @classmethod
    def at(cls, path: Path, claimant: Command | None = None) -> "Folder":
        swapping.finish_swap(path)
        if not (path / MANIFEST).is_file():
            return cls(path, manifest_of(path, claimant))
        return cls(path, cls(path, Manifest()).read(Manifest, MANIFEST))

    @property
    def command(self) -> Command | None:
        """The command that wrote it. `power` and `mitigate` may have added their files to another's."""
        written = self.manifest.commands
        return min(
            written, key=lambda each: (each == "power", FINDINGS not in written[each].files), default=None
        )

    def files_of(self, command: Command) -> dict[str, str]:
        """The files that a command may replace, each with its checksum."""
        lender = self.manifest.commands.get("mitigate", Written()).files if command == "run" else {}
        own = self.manifest.commands.get(command, Written()).files
        return {name: lender[name] for name in LENT if name in lender} | own

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def is_as_written(self, name: str) -> bool:
        """Whether a file is there, and is known not to have been edited."""
        known = [each.files[name] for each in self.manifest.commands.values() if name in each.files]
        return self.has(name) and sha256(self.path / name) in known

    def read(self, kind: type[T], name: str = FINDINGS, key: str | None = None) -> T:
        """One of its JSON files, or one key of it, as an instance of `kind`."""
        path = self.path / name
        try:
            document: Any = json.loads(read_bytes(path))
            if document["format"] > FORMAT:
                raise InputError(f"{path} was written by a newer likecases. Upgrade this one.")
            return cast(T, adapter(kind).validate_python(document if key is None else document[key]))
        except (ValidationError, ValueError, TypeError, KeyError, RecursionError) as error:
            remedy = "delete it" if name == MANIFEST else "run the command that made it again"
            raise InputError(f"{path} is not as likecases writes it. Restore it, or {remedy}.") from error


def open_folder(path: Path, *commands: Command) -> Folder:
    """The output folder of one of these commands, or of any if none is named."""
    folder = Folder.at(path)
    wanted = " or ".join(f"`likecases {each}`" for each in commands if each != "replay") or "command"
    if folder.command is None or (commands and not folder.manifest.commands.keys() & set(commands)):
        held = f"the results of `likecases {folder.command}`" if folder.command else "no results of likecases"
        cause = f"holds {held}" if path.is_dir() else "is not a folder"
        raise InputError(f"{path} {cause}. Name the output folder of a finished {wanted}.")
    if not any(each.files.keys() - {TO_ASK} for each in folder.manifest.commands.values()):
        again = folder.manifest.commands[folder.command].line or f"likecases {folder.command}"
        raise InputError(f"{path} has no {FINDINGS} yet. To finish it, run this again: {again}")
    return folder


@dataclass(frozen=True)
class Claim:
    """One command's right to write in a folder."""

    path: Path
    command: Command
    line: str = ""

    @contextmanager
    def store(self) -> Iterator[Store]:
        """Open the folder's replies. From then on the folder is this command's, even if it is killed."""
        folder = Folder.at(self.path, self.command)
        with open_store(self.path) as store:
            if self.command not in folder.manifest.commands:
                self._write_manifest(folder, {}, self.path)
            yield store

    @contextmanager
    def writing(self, keep: Collection[str] = ()) -> Iterator[Path]:
        """Give an empty draft folder. Its files replace all that this command wrote before, or none do.

        Earlier files that match a pattern in `keep` stay. One that the user has edited is never lost: if it
        has to make way, it is kept as NAME.edited.
        """
        with swapping.drafting(self.path) as draft:
            yield draft
            folder = Folder.at(self.path, self.command)
            earlier = folder.files_of(self.command)
            files = {name: sha256(draft / name) for name in swapping.files_in(draft)}
            _refuse_others_files(self, files, earlier)
            leaving = [MANIFEST]
            kept = {name for name in earlier if any(fnmatchcase(name, each) for each in keep)}
            # A kept file stays listed while it is away, as a workbook is with its reviewer.
            files = {name: earlier[name] for name in kept if not folder.has(name)} | files
            for name in filter(folder.has, earlier):
                is_intact = folder.is_as_written(name)
                if name in files or (is_intact and name not in kept):
                    leaving.append(name)
                    if earlier[name] and not is_intact:
                        (draft / self._free_name(name)).write_bytes((self.path / name).read_bytes())
                else:
                    files[name] = earlier[name]
            self._write_manifest(folder, files, draft)
            swapping.swap(self.path, leaving)

    def _write_manifest(self, folder: Folder, files: dict[str, str], place: Path) -> None:
        commands = {
            command: Written(
                line=each.line, files={n: sum_ for n, sum_ in each.files.items() if n not in files}
            )
            for command, each in folder.manifest.commands.items()
        }
        commands[self.command] = Written(line=self.line, files=files)
        write_json({"commands": commands}, place / MANIFEST)

    def _free_name(self, name: str) -> Path:
        names = (Path(name).with_suffix(f".edited{n if n > 1 else ''}{Path(name).suffix}") for n in count(1))
        return next(each for each in names if not (self.path / each).exists())


def claim(
    out: str | Path, command: Command, *, reads: Iterable[Path] = (), line: str = "", also: Iterable[str] = ()
) -> Claim:
    """Check, before any work is done, that a command can write in `out` and harm nothing there.

    `reads` are the files that it was given, and `line` is the command as it would be typed. `also` are
    files that it will write beside its usual ones.
    """
    claimed = Claim(Path(out), command, line)
    if claimed.path.exists() and not claimed.path.is_dir():
        raise InputError(f"--out {out} is a file. Name a folder.")
    folder = Folder.at(claimed.path, command)
    for other in folder.manifest.commands.keys() - {command}:
        if set(FILES[other]) & set(FILES[command]):
            raise InputError(f"{out} holds the results of `likecases {other}`. Choose another --out folder.")
    names = [name for name in (*FILES[command], *also) if "*" not in name]
    for source in reads:
        if any(source.resolve() == (claimed.path / name).resolve() for name in names):
            raise InputError(f"--out {out} would overwrite {source}, which is read. Choose another folder.")
    _refuse_others_files(claimed, names, folder.files_of(command))
    return claimed


def holds_results(path: Path) -> bool:
    """Whether a command has written in a folder, or has begun to."""
    return any((path / name).is_file() for name in (MANIFEST, FINDINGS, STORE))


def _refuse_others_files(claimed: Claim, names: Iterable[str], own: Collection[str]) -> None:
    for name in names:
        if name not in own and (claimed.path / name).exists():
            raise InputError(
                f"{claimed.path} holds a {name} that `likecases {claimed.command}` did not write, and would "
                "overwrite. Move it, or choose another --out folder."
            )
