"""Replies, each kept under a hash of everything that led to it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from likecases.models.protocol import Message, Reply, Request
from likecases.models.tokens import billed
from likecases.store.database import FILE_NAME, digest, explained
from likecases.store.encoding import decode, decode_message, encode, encode_message
from likecases.store.opening import opened

_FIRST_DATE = "first date"


@dataclass(frozen=True)
class Entry:
    """Where one draw's reply is, or will be."""

    key: str
    request_id: str
    request: str
    draw: str

    @classmethod
    def of(cls, identity: Mapping[str, Any], request: Request, draw: Mapping[str, Any]) -> "Entry":
        body = _json(
            {
                "model": identity,
                "messages": [*map(encode_message, request.messages)],
                "settings": request.settings,
                "probabilities": bool(request.options),
                "answer_first": request.answer_first,
                **({"tools": [*map(vars, request.tools)]} if request.tools else {}),
            }
        )
        request_id, drawn = digest(body), _json({**draw, "seed": request.seed})
        return cls(digest(request_id + drawn), request_id, body, drawn)


@dataclass(frozen=True)
class Stored:
    """A reply, with the time at which it was stored."""

    reply: Reply
    received: str
    """When, in UTC and ISO 8601."""


class Store:
    """One folder's requests, replies and notes. Whatever is damaged counts as missing."""

    def __init__(self, connection: sqlite3.Connection, path: Path, damaged: str | None = None) -> None:
        self._connection = connection
        self._path = path
        self.memo = _Memo(connection, path)
        self.damaged = damaged
        """What was found damaged on opening, as a message for the user."""

    def get(self, entry: Entry) -> Stored | None:
        with explained(self._path):
            query = "SELECT reply, received, id FROM replies LEFT JOIN requests ON request = id WHERE key = ?"
            row = self._connection.execute(query, (entry.key,)).fetchone()
            if row and row[2] is None:
                # Its request was lost to damage, and costs nothing to write again.
                self._keep_request(entry)
        return row and Stored(decode(row[0]), row[1])

    def put(self, entry: Entry, reply: Reply) -> Stored:
        """Keep a reply. It has reached the operating system when this returns."""
        # To the millisecond, which tells a copied store from a second run that was just as quick.
        received = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        text = encode(reply)
        with explained(self._path), self._connection:
            self._connection.execute("BEGIN")
            self._keep_request(entry)
            self._connection.execute(
                "INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?)",
                (entry.key, entry.request_id, entry.draw, text, received, digest(entry.key, text, received)),
            )
        return Stored(reply, received)

    def _keep_request(self, entry: Entry) -> None:
        self._connection.execute(
            "INSERT OR IGNORE INTO requests VALUES (?, ?)", (entry.request_id, entry.request)
        )

    def has_replies(self) -> bool:
        with explained(self._path):
            return self._connection.execute("SELECT 1 FROM replies LIMIT 1").fetchone() is not None

    def first_draw(self) -> dict[str, Any] | None:
        """The draw of the earliest reply, if there is one."""
        with explained(self._path):
            row = self._connection.execute("SELECT draw FROM replies ORDER BY rowid LIMIT 1").fetchone()
        return json.loads(row[0]) if row else None

    def first_date(self) -> date:
        """The day on which the folder was first asked in, by this computer's clock. It is noted for good."""
        if _FIRST_DATE not in self.memo:
            with explained(self._path):
                (first,) = self._connection.execute("SELECT min(received) FROM replies").fetchone()
            began = datetime.fromisoformat(first) if first else datetime.now(UTC)
            self.memo[_FIRST_DATE] = began.astimezone().date().isoformat()
        return date.fromisoformat(self.memo[_FIRST_DATE])

    def tokens(self, identity: Mapping[str, Any]) -> tuple[int, int]:
        """The input and output tokens of every reply that is stored for a model, counted or estimated."""
        query = "SELECT body, reply FROM replies JOIN requests ON request = id WHERE instr(body, ?)"
        read = written = 0
        with explained(self._path):
            for body, text in self._connection.execute(query, (f'"model":{_json(identity)},',)):
                request = json.loads(body)
                messages = map(decode_message, request["messages"])
                tokens = billed(messages, request["settings"].get("max_tokens"), decode(text))
                read, written = read + tokens[0], written + tokens[1]
        return read, written

    def requests_by_case(self) -> set[tuple[str, str]]:
        """Each case's id, with the id of each request that was made for it."""
        with explained(self._path):
            rows = self._connection.execute("SELECT draw, request FROM replies JOIN requests ON request = id")
            draws = ((json.loads(draw), request) for draw, request in rows)
            return {(draw["case"], request) for draw, request in draws if "case" in draw}

    def messages(self, request_id: str) -> tuple[Message, ...]:
        """What a model was sent."""
        with explained(self._path):
            [(body,)] = self._connection.execute("SELECT body FROM requests WHERE id = ?", (request_id,))
        return tuple(map(decode_message, json.loads(body)["messages"]))


@contextmanager
def open_store(folder: Path, *, read_only: bool = False) -> Iterator[Store]:
    """A folder's store, created, upgraded or repaired as needed. With `read_only`, no file changes."""
    connection, damaged = opened(folder, read_only=read_only)
    with closing(connection):
        yield Store(connection, folder / FILE_NAME, damaged)


class _Memo(MutableMapping[str, str]):
    """Notes that must outlive the process, such as the id of a batch that has been paid for."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path

    def _run(self, statement: str, *values: str) -> list[str]:
        with explained(self._path):
            return [value for (value,) in self._connection.execute(statement, values)]

    def __getitem__(self, name: str) -> str:
        for value in self._run("SELECT value FROM memo WHERE name = ?", name):
            return value
        raise KeyError(name)

    def __setitem__(self, name: str, value: str) -> None:
        self._run("INSERT OR REPLACE INTO memo VALUES (?, ?, ?)", name, value, digest(name, value))

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._run("DELETE FROM memo WHERE name = ?", name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._run("SELECT name FROM memo"))

    def __len__(self) -> int:
        return len(self._run("SELECT name FROM memo"))


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))
