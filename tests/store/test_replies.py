import math
import sqlite3
from dataclasses import replace

import pytest

from likecases import InputError
from likecases.models.protocol import Message, Reply, Request, Token
from likecases.store.replies import Entry, open_store

REQUEST = Request((Message("user", "Treat? \ud83d"),), {"temperature": 0}, seed=1)
ENTRY = Entry.of({"model": "a"}, REQUEST, {"repeat": 1})


def test_a_reply_comes_back_whole(tmp_path):
    reply = Reply(
        "Yes\0\ud83d", "length", (Token("Yes", -0.1, (("No", -math.inf),)),), {"Yes": 0.9}, "a-1", 3, 1
    )
    with open_store(tmp_path) as store:
        store.put(ENTRY, reply)
    with open_store(tmp_path) as store:
        assert store.get(ENTRY).reply == reply
        assert store.messages(ENTRY.request_id) == REQUEST.messages
    assert [path.name for path in tmp_path.iterdir()] == ["replies.sqlite"]


def test_whatever_could_change_a_reply_changes_its_key():
    entries = [
        ENTRY,
        Entry.of({"model": "b"}, REQUEST, {"repeat": 1}),
        Entry.of({"model": "a"}, REQUEST, {"repeat": 2}),
        *(
            Entry.of({"model": "a"}, replace(REQUEST, **change), {"repeat": 1})
            for change in ({"seed": 2}, {"settings": {}}, {"messages": ()}, {"options": ("Yes", "No")})
        ),
    ]
    assert len({entry.key for entry in entries}) == len(entries)


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    connection = sqlite3.connect(tmp_path / "replies.sqlite")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = (tmp_path / "replies.sqlite").read_bytes()
    with pytest.raises(InputError, match=r"format 99.*Upgrade"), open_store(tmp_path):
        pass
    assert (tmp_path / "replies.sqlite").read_bytes() == before


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / "replies.sqlite").write_text("not a database, but long enough to have a header")
    with pytest.raises(InputError, match="damaged"), open_store(tmp_path):
        pass


def test_the_memo_outlives_the_process(tmp_path):
    with open_store(tmp_path) as store:
        store.memo.update(a="1", b="2")
        del store.memo["a"]
    with open_store(tmp_path) as store:
        assert dict(store.memo) == {"b": "2"}
