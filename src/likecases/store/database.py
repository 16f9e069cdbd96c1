"""The run folder's database, and its format versions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likecases.errors import InputError, RunError

FILE_NAME = "replies.sqlite"

# One script for each format version. A released script is never edited: add another.
MIGRATIONS = (
    """
    CREATE TABLE requests (id TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE replies (
        key TEXT PRIMARY KEY,
        request TEXT NOT NULL REFERENCES requests,
        draw TEXT NOT NULL,
        reply TEXT NOT NULL,
        received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    );
    CREATE TABLE memo (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
)


@contextmanager
def connect(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open a folder's database for this process alone, creating or upgrading it as needed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be the output folder: {error.strerror}.") from error
    path = folder / FILE_NAME
    with explained(path):
        connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        with explained(path):
            _prepare(connection, path)
        yield connection
    finally:
        connection.close()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into messages that say what to do."""
    try:
        yield
    except sqlite3.Error as error:
        code = error.sqlite_errorcode & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise InputError(
                f"{path.parent} is in use by another process. Wait for it, or choose another folder."
            ) from error
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(
                f"{path} is damaged, or is not a store of replies. Restore it, or choose another folder."
            ) from error
        raise RunError(
            f"Cannot write to {path}: {error}. Check the free space and permissions. Stored replies are kept."
        ) from error


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    # Exclusive locking keeps other processes out, and dies with this one. It also lets the write-ahead log
    # work without shared memory, which network storage does not have.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise InputError(
            f"{path} has format {version}; this likecases reads up to {len(MIGRATIONS)}. Upgrade likecases."
        )
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.executescript("BEGIN EXCLUSIVE; COMMIT")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")
