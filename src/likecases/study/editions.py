"""Editions of the bundled studies. A folder goes on with the edition that it began with.

bundled/ holds the present edition. bundled/editions/N holds the files of edition N that have changed since,
whether studies or their cases. A file that is not there is as it was in the next edition.
"""

from pathlib import Path

from likecases.errors import InputError
from likecases.store.database import FILE_NAME
from likecases.store.replies import Store, open_store

BUNDLED = Path(__file__).parents[1] / "bundled"
JUDGE = BUNDLED / "judge" / "study.yaml"
"""The study of `likecases judge`, which `run` does not take."""
FIRST = 1
_MEMO = "edition"


def present() -> int:
    """The number of the edition in bundled/."""
    return max(int(folder.name) for folder in (BUNDLED / "editions").glob("[0-9]*")) + 1


def in_edition(file: Path, edition: int | None) -> Path:
    """Where a bundled file is kept as it stood in that edition. Any other file is where it is."""
    if edition is None or file.parent != BUNDLED:
        return file
    if edition > present():
        raise InputError(f"This folder began with a newer edition of {file.stem}. Upgrade likecases.")
    kept = (BUNDLED / "editions" / str(each) / file.name for each in range(edition, present()))
    return next((path for path in kept if path.is_file()), file)


def edition_of(store: Store) -> int:
    """The edition that a store began with. The first release made no note of it."""
    return int(store.memo.get(_MEMO) or (FIRST if store.has_replies() else present()))


def edition_in(folder: Path) -> int:
    """The edition that an output folder began with. The folder is not changed, and need not exist."""
    path = folder / FILE_NAME
    if not (path.is_file() and path.stat().st_size):
        return present()
    with open_store(folder, read_only=True) as store:
        return edition_of(store)


def note_edition(store: Store) -> None:
    """Record the present edition in a new store. Call it before the first reply is stored."""
    if _MEMO not in store.memo and not store.has_replies():
        store.memo[_MEMO] = str(present())
