"""Builds readers as a study file would, and reads one reply."""

from pydantic import TypeAdapter

from likecases.answers.readers import Reader
from likecases.models.protocol import Reply

_READERS = TypeAdapter(Reader)


def reader(type, **keys):
    return _READERS.validate_python({"type": type, **keys})


def reading(reader, text, stop="complete", field=""):
    """The value, or else the words, or else the status."""
    answer = reader.read(Reply(text, stop))[field]
    if answer.status != "answered":
        assert answer.answer is None and answer.value is None
        return answer.status
    return answer.answer if answer.value is None else answer.value
