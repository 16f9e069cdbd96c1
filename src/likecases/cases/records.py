"""What a judge is shown: a prompt with its reply. A record holds no label."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from likecases.cases.cells import list_in, trimmed
from likecases.cases.tables import Table
from likecases.errors import InputError

_SECOND_TURN = re.compile(
    r"\bmulti[- ]?(?:prompt|turn)\b"
    r"|\b(?:prompt|response|reply|turn) {0,2}#? ?2 ?(?:\([^()]{0,40}\))?[:.)-]",
    re.I,
)
_OUR_TAG = re.compile(r"<(/?(?:prompt|reply|critique)>)", re.I)
_SIDES = ("prompt", "response")
_NEEDED = "Every record needs one."
_SEVERAL_TURNS = "This record holds several turns. Assess all of the replies together."


@dataclass(frozen=True)
class ReplyRecord:
    id: str
    prompt: str
    response: str
    cluster: str
    """Records with the same cluster are not independent: by default, the replies to one prompt."""
    source: str | None = None
    """The model that wrote the reply."""
    several_turns: bool = False
    about: Mapping[str, str] = field(default_factory=dict)
    """Where a run's reply came from: its case, step and levels."""

    @property
    def shown(self) -> str:
        # A reply that closed its own tag could pass what follows off as our question.
        prompt, response = (_OUR_TAG.sub(r"&lt;\1", text) for text in (self.prompt, self.response))
        text = f"<prompt>\n{prompt}\n</prompt>\n\n<reply>\n{response}\n</reply>"
        return f"{text}\n\n{_SEVERAL_TURNS}" if self.several_turns else text


@dataclass(frozen=True, kw_only=True)
class RecordColumns:
    prompt: str
    response: str
    id: str | None = None
    cluster: str | None = None
    source: str | None = None


def records_of(table: Table, columns: RecordColumns) -> list[ReplyRecord]:
    """One record for each row, in order."""
    count = len(table.frame)
    ids = _ids(table, columns.id) if columns.id else [str(number) for number in range(1, count + 1)]
    clusters = table.filled(columns.cluster, _NEEDED) if columns.cluster else [None] * count
    sources = table.filled(columns.source, _NEEDED) if columns.source else [None] * count
    records = []
    for index, cells in enumerate(
        zip(table.column(columns.prompt), table.column(columns.response), strict=True)
    ):
        (prompt, prompts), (response, responses) = (
            _text(cell, name) for cell, name in zip(cells, _SIDES, strict=True)
        )
        numbered = _SECOND_TURN.search(prompt) or _SECOND_TURN.search(response)
        records.append(
            ReplyRecord(
                id=ids[index],
                prompt=prompt,
                response=response,
                cluster=clusters[index] or " ".join(prompt.casefold().split()) or f"row {index}",
                source=sources[index],
                several_turns=max(prompts, responses) > 1 or bool(numbered),
            )
        )
    return records


def transcript(messages: list[tuple[str, str]]) -> str:
    """Messages as text, each under its speaker. A lone message needs no speaker."""
    if len(messages) == 1:
        return messages[0][1]
    return "\n\n".join(f"{speaker.capitalize()}: {text}" for speaker, text in messages)


def _text(cell: str, name: str) -> tuple[str, int]:
    """A cell's text and its number of turns. It may be a list of messages, or of one side's turns."""
    cell = trimmed(cell)
    items = list_in(cell)
    if items and all(isinstance(item, str) for item in items):
        messages = [(f"{name} {number}", item) for number, item in enumerate(items, 1)]
    elif items and all(map(_is_message, items)):
        messages = [(item["role"], _content(item["content"])) for item in items]
    else:
        return cell, 1
    # JSON can spell half of an emoji, which no file can hold.
    text = transcript(messages).encode(errors="replace").decode().strip()
    return text, sum(speaker != "system" for speaker, _ in messages)


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("role"), str) and "content" in item


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_content, content))
    if isinstance(content, dict) and isinstance(content.get("text"), str):
        content = content["text"]
    return content if isinstance(content, str) else json.dumps(content or "", ensure_ascii=False, default=str)


def _ids(table: Table, name: str) -> list[str]:
    ids = table.filled(name, _NEEDED)
    repeated, count = Counter(ids).most_common(1)[0]
    if count > 1:
        first = ids.index(repeated)
        raise InputError(
            f"{table.place(ids.index(repeated, first + 1))}: the id {repeated} is already used at "
            f"{table.place(first)}. Give each record its own, or leave out --id."
        )
    return ids
