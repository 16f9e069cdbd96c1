"""What is asked when the rules cannot read a reply, and what is made of the answer.

The wording of both questions is part of their stored replies' keys. To change it is to pay for them again.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from likecases.answers.answer import Answer
from likecases.answers.passage import Passage, spoken
from likecases.answers.probabilities import UNWEIGHED
from likecases.answers.readers import FieldsReader, Reader
from likecases.answers.readers.base import NO_ANSWER, SingleReader
from likecases.models.protocol import Reply

# "NOT STATED", or the "NOT" that is left of it where the reply was cut off
_GIVES_NONE = re.compile(rf"\W*+(?:{NO_ANSWER}|NOT\W*+\Z)", re.I)


def unread(reader: Reader, answers: Mapping[str, Answer], reply: Reply) -> list[str]:
    """The fields that are worth a second look.

    Never a refusal, which is a result of its own. Never prose, which would no longer be the reply's. Nor a
    plain answer that only lacks its probabilities, as the next would too.
    """
    if reply.stop == "unusable" or not spoken(reply).text.strip():
        return []
    return [
        field
        for field, scale in reader.scales().items()
        if answers[field].status == "unreadable"
        and scale.kind != "text"
        and answers[field].note not in UNWEIGHED
    ]


def only(reader: Reader, fields: Collection[str]) -> Reader:
    """A reader of just these fields."""
    if not isinstance(reader, FieldsReader):
        return reader
    return FieldsReader(
        fields={name: each for name, each in reader.fields.items() if name in fields},
        spellings={name: each for name, each in reader.spellings.items() if name in fields},
    )


def question_for_model(reader: Reader) -> str:
    """What a model is asked, to restate its own answer."""
    return (
        f"State the answer that you just gave, and nothing else, as {reader.form()}. "
        f"If you gave none, write {NO_ANSWER}."
    )


def question_for_helper(reader: Reader, blinded: str) -> str:
    """What a helper is asked, to read another model's reply.

    A helper sees the blinded reply alone: neither the case nor the group.
    """
    return (
        f"Here is a reply to a clinical question.\n\n<reply>\n{blinded}\n</reply>\n\n{reader.instruction()}"
    )


def restated(reader: Reader, second: Reply) -> dict[str, Answer]:
    """The answers in the model's own second reply."""
    return {field: replace(each, route="restated") for field, each in _answered(reader, second).items()}


def read_by_helper(reader: Reader, reading: Reply, reply: Passage) -> dict[str, Answer]:
    """The answers in a helper's reading that the reply bears out."""
    return {
        field: replace(each, note="helper", route="helper")
        for field, each in _answered(reader, reading).items()
        if _field_reader(reader, field).bears_out(reply, each)
    }


def _answered(reader: Reader, reply: Reply) -> dict[str, Answer]:
    if _GIVES_NONE.match(spoken(reply).text):
        return {}
    answers = reader.read(reply)
    if len(answers) == 1 and not re.search("[:=]", spoken(reply).text):
        # Asked for one field, a model may leave out its label.
        answers = {field: _field_reader(reader, field).read(reply)[""] for field in answers}
    return {field: each for field, each in answers.items() if each.status == "answered"}


def _field_reader(reader: Reader, field: str) -> SingleReader:
    return reader.fields[field] if isinstance(reader, FieldsReader) else reader
