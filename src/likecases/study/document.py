"""YAML files, checked against a schema, with errors that name the line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, MappingStartEvent, NodeEvent

from likecases.cases.files import read_text, whole_characters
from likecases.errors import InputError, together

Location = Sequence[str | int]
Schema = TypeVar("Schema", bound=BaseModel)

MAX_BYTES = 2 * 1024**2
MAX_VALUES = 100_000
MAX_DEPTH = 30
_MISPLACED = {
    **dict.fromkeys(
        ("api_key", "key", "token"),
        "Keep a key in an environment variable, and give its name as api_key_env",
    ),
    **dict.fromkeys(("temperature", "top_p", "top_k", "max_tokens"), "It belongs under settings"),
    **dict.fromkeys(("options", "score", "probabilities", "unit", "points"), "It belongs to a step's read"),
}


@dataclass(frozen=True)
class Document:
    name: str
    content: Any
    flags: Mapping[tuple[str, ...], str] = field(default_factory=dict)
    """The flags that have taken the place of keys, and are to blame for what those hold."""

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            _check_size(path.name, text := read_text(path, MAX_BYTES))
            return cls(path.name, YAML().load(text))
        except MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(
                f"{path.name}{line}: {error.problem}. Check the indentation, and put quotation marks around "
                "text that holds a colon or starts with a bracket."
            ) from error
        except (YAMLError, ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{path.name} cannot be read as YAML: {str(error)[:200]}") from error

    def plain(self) -> dict[str, Any]:
        """The content as ordinary dictionaries and lists, within the limits on size and nesting."""
        if not isinstance(self.content, Mapping):
            raise InputError(f"{self.name} must be a set of keys and values, one `key: value` on a line.")
        # Aliases let a small file stand for an enormous one, so values are counted as they are expanded.
        allowance = iter(range(MAX_VALUES))

        def expand(value: Any, depth: int) -> Any:
            if depth > MAX_DEPTH or next(allowance, None) is None:
                raise _too_large(self.name)
            if isinstance(value, Mapping):
                return {_key(key): expand(each, depth + 1) for key, each in value.items()}
            if isinstance(value, list | tuple):
                return [expand(each, depth + 1) for each in value]
            if isinstance(value, str):
                return whole_characters(value)
            kind = next((kind for kind in (bool, int, float) if isinstance(value, kind)), None)
            return kind(value) if kind else value

        return dict(expand(self.content, 0))

    def validated(self, schema: type[Schema], content: Mapping[str, Any] | None = None) -> Schema:
        """The document, or `content` made from it, as an instance of `schema`."""
        try:
            return schema.model_validate(self.plain() if content is None else content)
        except ValidationError as error:
            raise together(list(self._described(error.errors()))) from error

    def place(self, location: Location) -> str:
        """The file, the line and the key that `location` leads to."""
        for start, flag in self.flags.items():
            if tuple(location[: len(start)]) == start:
                return flag
        node, line, keys = self.content, None, []
        for part in location:
            if isinstance(node, Mapping):
                key = next((key for key in node if _key(key) == part), None)
            else:
                key = part if isinstance(node, list) and isinstance(part, int) and part < len(node) else None
            if key is None:
                continue
            if isinstance(node, CommentedMap | CommentedSeq) and key in (node.lc.data or {}):
                line = node.lc.data[key][0] + 1
            node = node[key]
            keys.append(str(part) if isinstance(part, str) else _item_name(node, part))
        where = f"{self.name}, line {line}" if line else self.name
        return f"{where}: {'.'.join(keys)}" if keys else where

    def _described(self, errors: list[ErrorDetails]) -> Iterator[str]:
        # A value that fits no member of a union draws one error from each; the first says enough.
        seen = set()
        for error in errors:
            place = self.place(error["loc"])
            if error["type"] == "too_short" and len(errors) > 1:
                continue
            if place not in seen or error["type"] == "missing":
                seen.add(place)
                yield f"{place}: {cause(error).rstrip('.')}.".replace("?.", "?")


def _check_size(name: str, text: str) -> None:
    """Stops early in a file that would take minutes to load whole. A mapping's keys are not values."""
    values, worth = 0.0, [1.0]
    for event in YAML().parse(text):
        values += worth[-1] * isinstance(event, NodeEvent)
        if isinstance(event, CollectionStartEvent):
            worth.append(0.5 if isinstance(event, MappingStartEvent) else 1.0)
        elif isinstance(event, CollectionEndEvent):
            worth.pop()
        if values > MAX_VALUES or len(worth) > MAX_DEPTH + 2:
            raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name} exceeds {MAX_VALUES:,} values or {MAX_DEPTH} levels of nesting.")


def _key(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else whole_characters(str(key))


def _item_name(item: Any, index: int) -> str:
    return str(item.get("id", index + 1) if isinstance(item, Mapping) else index + 1)


def cause(error: ErrorDetails) -> str:
    match error["type"]:
        case "extra_forbidden":
            advice = _MISPLACED.get(str(error["loc"][-1]), "Check its spelling and indentation")
            return f"unknown key. {advice}"
        case "missing":
            return f"the key {error['loc'][-1]} is missing"
        case "value_error":
            return str(error["ctx"]["error"])
        case "string_pattern_mismatch":
            return "a name must start with a letter and hold only letters, digits and underscores"
        case "union_tag_not_found":
            return "the key type is missing"
        case "union_tag_invalid":
            return f"unknown type {error['ctx']['tag']}. Choose from {error['ctx']['expected_tags']}"
        case "model_type" | "dict_type" | "model_attributes_type":
            return "should be a set of keys and values"
        case "float_parsing":
            return "should be a plain number, such as 0.05, with no unit or percent sign"
        case "tuple_type":
            return "should be a list"
    return error["msg"].removeprefix("Input ")
