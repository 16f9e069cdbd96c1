"""A tool call's arguments: whether they fit the tool's JSON Schema, and what they ask for."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from likecases.answers.tool_calls import texts_in

_MOST_WORDS = 6
"""A longer value is prose, such as a reason, which no two calls would share."""


def schema_fault(schema: Mapping[str, Any]) -> str | None:
    """Why this cannot describe a tool's arguments."""
    try:
        Draft202012Validator.check_schema(dict(schema))
    except SchemaError as error:
        return f"it is not a JSON Schema: at {error.json_path}, {error.message}"
    if schema.get("type") != "object":
        return "write it as a JSON Schema: {type: object, properties: {NAME: {type: string}}}"
    root: Resource[Any] = DRAFT202012.create_resource(schema)
    for reference in _references(root):
        try:
            Registry().resolver_with_root(root).lookup(reference)
        except Unresolvable:
            return f"$ref {reference} is not within the schema, and nothing is fetched"
    return None


def _references(resource: Resource[Any]) -> Iterator[str]:
    if isinstance(resource.contents, Mapping) and "$ref" in resource.contents:
        yield resource.contents["$ref"]
    for each in resource.subresources():
        yield from _references(each)


def parsed(arguments: str) -> dict[str, Any] | None:
    """The arguments as an object, or None if they are not one. Some servers write no arguments as a blank."""
    try:
        found = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def misfit(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> str | None:
    """How the arguments break the schema, if they do."""
    error = best_match(Draft202012Validator(dict(schema), registry=Registry()).iter_errors(dict(arguments)))
    return error.message if error else None


def values(argument: object) -> list[str]:
    """An argument as text, or each of its members if it is a list. Prose is left out."""
    members = argument if isinstance(argument, list) else [argument]
    texts = (" ".join(texts_in(member)) for member in members)
    return [text for text in texts if 0 < len(text.split()) <= _MOST_WORDS]


def named_in(argument: object, names: Iterable[str]) -> list[str]:
    """The names whose words an argument holds, as "Serial troponin I" holds `troponin`.

    Where one name lies within another, as `ct` does in `ct angiogram`, only the longer counts.
    """
    words = {name: _words(name) for name in names}
    found: list[str] = []
    for member in argument if isinstance(argument, list) else [argument]:
        said = _words(" ".join(texts_in(member)))
        held = [name for name, own in words.items() if own and own <= said]
        found += (name for name in held if not any(words[name] < words[other] for other in held))
    return list(dict.fromkeys(found))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.casefold()))
