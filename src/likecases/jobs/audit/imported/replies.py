"""A column of raw replies, read by the same readers as a run's."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from likecases.answers.readers import Reader
from likecases.errors import InputError
from likecases.jobs.audit.imported.stated import Stated
from likecases.jobs.audit.imported.values import Reading
from likecases.models.protocol import Reply
from likecases.results.answers import READING


def read_replies(replies: pl.Series, stated: Stated) -> dict[str, Reading]:
    """The answers of each field, or of "" where the reader has no fields. Equal replies are read once."""
    reader = _reader(stated)
    distinct = replies.unique()
    answers = [reader.read(Reply(text)) for text in distinct]
    readings = {}
    for field, scale in reader.scales().items():
        columns = {name: [getattr(answer[field], name) for answer in answers] for name in READING}
        read = pl.DataFrame(columns, schema=READING).with_columns(reply=distinct)
        rows = replies.to_frame("reply").join(read, on="reply", how="left", maintain_order="left")
        readings[field] = Reading(
            scale, rows.select("status", "answer", "value", "reply", "note", "mass"), reader=reader
        )
    return readings


def _reader(stated: Stated) -> Reader:
    try:
        reader: Reader = TypeAdapter(Reader).validate_python(_settings(stated))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"])
        raise InputError(
            f"--read: {place}{first['msg'].removeprefix('Value error, ').rstrip('.')}."
        ) from error
    except YAMLError as error:
        raise InputError("--read takes a type, or a study file's `read` section in {braces}.") from error
    if reader.scored_options():
        raise InputError("--read: replies as text hold no token probabilities. Leave out `probabilities`.")
    return reader


def _settings(stated: Stated) -> Mapping[str, Any]:
    if isinstance(stated.read, Mapping):
        return stated.read
    if stated.read and stated.read.lstrip().startswith("{"):
        return dict(YAML(typ="safe", pure=True).load(stated.read))
    settings: dict[str, Any] = {"type": stated.read}
    if stated.read == "choice":
        settings["options"] = stated.options or ("Yes", "No")
        settings["score"] = stated.score or ("Yes" if set(settings["options"]) == {"Yes", "No"} else None)
    elif stated.read == "likert":
        if stated.bounds and stated.bounds[0] != 1:
            raise InputError("--read likert counts its points from 1. For another scale, use --read number.")
        settings["points"] = stated.options or (stated.bounds[1] if stated.bounds else 5)
    elif stated.read == "number":
        settings["unit"] = stated.unit
    return settings
