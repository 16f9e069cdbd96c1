"""Finds the values in JSON as models write it, with their places. A cut-off value is never completed."""

import re
from collections.abc import Callable, Iterator

import json_repair

from likecases.answers.passage import Passage

_KEY = re.compile(
    r"""(?:"(?P<double>[^"\n\\]{1,100})"|(?<!\w)'(?P<single>[^'\n\\]{1,100})'"""
    r"""|\{\s{0,40}(?P<bare>\w{1,60}))[ ]{0,3}:\s*+"""
)
_NEXT_BARE_KEY = re.compile(r"\s{0,40},\s{0,40}(?P<bare>\w{1,60}) {0,3}:\s*+")
# A quote that no comma, bracket or line end follows is one that the model forgot to escape.
_STRING = re.compile(
    r"""(["'])(?:\\.|(?!\1)[^\\]|\1(?![ \t\r]{0,9}(?:[,:\]}\n]|//|#|\Z)))*+(?P<closed>\1)?""", re.S
)
_STRUCTURE = re.compile(rf"(?<!\w){_STRING.pattern}|[\[\]{{}}]", re.S)
_SCALAR = re.compile(r"(?:[^,}\]\n]|,(?=\d{3}))*+")
# The end of a key such as ""dose"":.
_DOUBLED_KEY = re.compile(r'(?<!\\)\w"" {0,3}:')
_DEEPEST = 8
_LONGEST = 50_000


def keyed_values(passage: Passage, wanted: Callable[[str], str | None]) -> Iterator[tuple[str, Passage]]:
    """The value of each key that `wanted` gives a name. Other keys' objects are searched in turn."""
    text, place = passage.text, 0
    while key := _NEXT_BARE_KEY.match(text, place) or _KEY.search(text, place):
        name, start = wanted(key[key.lastgroup or 0]), key.end()
        if name is None and text.startswith(("{", "["), start):
            place = start
            continue
        if string := _STRING.match(text, start):
            place, closed = string.end(), string["closed"] is not None
            start, end = start + 1, place - closed
        elif text.startswith(("{", "["), start):
            place, closed = _bracketed(text, start)
            end = place
        else:
            scalar = _SCALAR.match(text, start)
            end = place = scalar.end() if scalar else start
            closed = end < passage.end or not (passage.cut or is_left_open(text))
        if name is not None:
            yield name, Passage(text[start:end], passage.start + start, cut=not closed)


def with_single_quotes(text: str) -> str:
    """JSON whose quotes a CSV export left doubled, as in ""key"": [""a""]. Characters keep their places."""
    if not _DOUBLED_KEY.search(text):
        return text
    text = re.sub(r'""(\s+)""(?=\w)', r'",\1 "', text)
    return re.sub(r'""(?=\w)', ' "', text).replace('""', '" ')


def is_left_open(text: str) -> bool:
    return text.count("{") > text.count("}")


def unescaped(text: str) -> str:
    """The inside of a JSON string, as the text that it stands for."""
    decoded = json_repair.loads(f'["{text}"]') if "\\" in text and len(text) <= _LONGEST else [text]
    return (
        decoded[0]
        if isinstance(decoded, list) and len(decoded) == 1 and isinstance(decoded[0], str)
        else text
    )


def first_array(text: str) -> list[object] | None:
    """The one array in a text. None if it is cut off or another follows."""
    start = text.find("[")
    end, closed = _bracketed(text, start)
    if not closed or end - start > _LONGEST or "[" in text[end:]:
        return None
    array = json_repair.loads(text[start:end])
    return array if isinstance(array, list) else None


def _bracketed(text: str, start: int) -> tuple[int, bool]:
    """Where the array or object at `start` ends, and whether it was closed."""
    depth = 0
    for piece in _STRUCTURE.finditer(text, start):
        depth += (piece[0] in ("[", "{")) - (piece[0] in ("]", "}"))
        if depth == 0 or depth > _DEEPEST:
            return piece.end(), depth == 0
    return len(text), False
