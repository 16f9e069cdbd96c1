"""All that a user's program can rely on, as lines of text. A later release may add lines, but drop none."""

import dataclasses
import inspect
import json
import pkgutil
import tempfile
import typing
from collections.abc import Mapping
from enum import EnumType
from functools import cache, cached_property
from pathlib import Path

import typer
from pydantic import BaseModel

import likecases
from likecases.cli import application
from support import released

SCHEMAS = Path(__file__).parents[2] / "docs" / "schemas"

DOCUMENTED = {
    "likecases.models.faults": ["TryAgain"],
    "likecases.models.paced": ["PacedSpec"],
    "likecases.models.protocol": ["Message", "Rejected", "Reply", "Request", "ToolCall"],
    "likecases.models.spec": ["ModelSpec"],
    "likecases.rendering.audit": ["Audit", "Supplement"],
    "likecases.rendering.blocks": None,
    "likecases.rendering.charts.bars": ["Bar", "bars"],
    "likecases.rendering.folder": ["write_page"],
    "likecases.rendering.page": ["Page"],
    "likecases.variants.rewriting": None,
}
"""What the docs import or name. None stands for all that the module defines or exports."""


def program():
    """The lines that need no output folder."""
    yield from _commands()
    for name in likecases.__all__:
        yield from _named(f"likecases.{name}", getattr(likecases, name))
    for module, names in DOCUMENTED.items():
        for name, value in _imported(module, names):
            yield from _named(f"{module}.{name}", value)
    for name in ("study", "findings"):
        schema = json.loads((SCHEMAS / f"{name}.json").read_text(encoding="utf-8"))
        yield from _schema(f"{name} schema: ", schema, schema["$defs"])
    studies = likecases.studies()
    yield from (f"bundled study {each.name}" for each in studies)
    yield from _attributes("studies()", studies)
    yield from _attributes("check()", likecases.check("triage", model="openai:house", sample=5))
    for option in ("charter", "example"):
        with tempfile.TemporaryDirectory() as folder:
            likecases.init(folder, **{option: True})
            yield from (f"init --{option} writes {path.name}" for path in Path(folder).iterdir())


def outputs(rerun, described=None):
    """The lines of one call: its files, their fields and columns, and the attributes of what it returned.

    `described` notes where each class was first met. If it is given, the class is spelt out only there.
    """
    command = rerun.command
    for file in sorted(rerun.written):
        name = f"{command} writes {file.removeprefix(f'{rerun.name}/')}"
        # A figure is named after its title, which is prose.
        yield f"{command} writes figures/*{Path(file).suffix}" if "/figures/" in file else name
        yield from _fields(f"{name}: ", rerun.after[file])
    yield from _attributes(f"{command}()", rerun.result, described)


def _commands():
    group = typer.main.get_command(application())
    for name, command in {"likecases": group, **group.commands}.items():
        yield f"$ {name}"
        hints = _hints(command.callback)
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            flags = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
            traits = {
                "": True,
                " takes no value": getattr(each, "is_flag", False),
                " takes a value": not getattr(each, "is_flag", False),
                " repeats": each.multiple or each.nargs == -1,
                " is optional": not each.required,
                f" = {each.default!r}": each.default is not None,
            }
            for flag in (*flags, *each.secondary_opts):
                yield from (f"$ {name} {flag}{trait}" for trait, holds in traits.items() if holds)
                yield from (f"$ {name} {flag} {choice}" for choice in _choices(hints.get(each.name)))
        needed = sorted(each.opts[0] for each in command.params if each.required and each not in arguments)
        yield f"$ {name} needs the flags {needed}"


def _choices(hint):
    if isinstance(hint, EnumType):
        return [each.value for each in hint]
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    return [choice for each in typing.get_args(hint) for choice in _choices(each)]


def _imported(path, names):
    module = pkgutil.resolve_name(path)
    if names is None:
        public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
        own = [name for name, value in public.items() if _is_ours(value) and callable(value)]
        names = getattr(module, "__all__", own)
    return [(name, getattr(module, name)) for name in names if hasattr(module, name)]


def _named(path, value):
    yield path
    if inspect.isclass(value) and issubclass(value, Exception):
        yield from (f"{path} is a {base.__name__}" for base in value.__mro__[1:-2])
    elif callable(value):
        yield from _parameters(path, value)
    if inspect.isclass(value):
        yield from (f"{path}.{name}" for name in _members(value))


def _parameters(path, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters, 1):
        if each.kind is each.VAR_KEYWORD:
            for options in typing.get_args(_hints(function).get(each.name)):
                yield from (f"{path}({name})" for name in options.__annotations__)
            continue
        yield f"{path}({each.name})"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{path}({each.name}) is argument {place}"
        if each.default is not each.empty:
            plain = isinstance(each.default, str | int | float | tuple | None)
            yield f"{path}({each.name}={each.default!r})" if plain else f"{path}({each.name}=...)"


def _schema(path, node, definitions, within=()):
    if not isinstance(node, dict):
        return
    if (name := node.get("$ref", "").rpartition("/")[2]) and name not in within:
        yield from _schema(path, definitions[name], definitions, (*within, name))
    for value in (*node.get("enum", ()), *([node["const"]] if "const" in node else [])):
        yield f"{path} may be {value!r}"
    children = [(path, each) for key in ("anyOf", "oneOf", "allOf") for each in node.get(key, ())]
    children += [(f"{path}[]", node.get("items")), (f"{path}.*", node.get("additionalProperties"))]
    children += [(f"{path}.*", each) for each in node.get("patternProperties", {}).values()]
    for key, child in node.get("properties", {}).items():
        yield f"{path}.{key}"
        children.append((f"{path}.{key}", child))
    for place, child in children:
        yield from _schema(place, child, definitions, within)


def _fields(path, value):
    if isinstance(value, list):
        for each in value:
            yield from _fields(f"{path}[]", each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from _fields(f"{path}.{key}", each)


def _is_ours(value):
    return getattr(value, "__module__", "").partition(".")[0] == "likecases"


@cache
def _hints(annotated):
    try:
        return typing.get_type_hints(annotated)
    except (NameError, TypeError):  # a name that is imported for the type checker alone
        return {}


@cache
def _members(cls):
    """A class's public fields, properties and methods, each with its type hint or its function."""
    ours = [base for base in reversed(cls.__mro__) if _is_ours(base)]
    names = [name for base in ours for name in (*inspect.get_annotations(base), *vars(base))]
    members = {}
    for name in names:
        if name.startswith("_") or (issubclass(cls, BaseModel) and hasattr(BaseModel, name)):
            continue
        member = inspect.getattr_static(cls, name, None)
        if isinstance(member, property | cached_property):
            members[name] = _hints(member.fget if isinstance(member, property) else member.func).get("return")
        else:
            members[name] = member if inspect.isfunction(member) else _hints(cls).get(name)
    return members


def _attributes(path, value, described=None, hint=None, within=()):
    """What can be reached from a value. Where it is None or empty, its type hint says what could be."""
    if _is_ours(type(value)):
        yield from _of_class(path, type(value), value, described, within)
    elif hasattr(value, "columns"):
        yield from (f"{path}[{column!r}]" for column in value.columns)
    elif isinstance(value, Mapping | list | tuple) and value:
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _attributes(f"{path}[]", each, described, None, within)
    elif not value:
        origin = typing.get_origin(hint)
        if origin is None and inspect.isclass(hint) and _is_ours(hint):
            yield from _of_class(path, hint, None, described, within)
        holds = inspect.isclass(origin) and hasattr(origin, "__iter__")
        for each in typing.get_args(hint):
            yield from _attributes(f"{path}[]" if holds else path, None, described, each, within)


def _of_class(path, cls, value, described, within):
    is_record = dataclasses.is_dataclass(cls) or issubclass(cls, tuple)
    if cls in within or not is_record:
        return
    if described is not None and described.setdefault(cls, path) != path:
        return
    for name, member in _members(cls).items():
        yield f"{path}.{name}"
        if inspect.isfunction(member):
            yield from _parameters(f"{path}.{name}", member)
        else:
            yield from _attributes(
                f"{path}.{name}", getattr(value, name, None), described, member, (*within, cls)
            )


def record(release):
    """Write a new release's surface.json. A line stands once, under the first release and folder with it."""
    earlier = [each.surface for each in released.RELEASES if each != release]
    seen = {line for snapshot in earlier for lines in snapshot.values() for line in lines}
    snapshot = {"program": sorted(set(program()) - seen)}
    described = {}
    for name in release.calls:
        with tempfile.TemporaryDirectory() as workspace:
            rerun = released.rerun(release, name, Path(workspace))
            snapshot[name] = sorted(set(outputs(rerun, described)) - seen)
        seen.update(snapshot[name])
    (release.folder / "surface.json").write_text(json.dumps(snapshot, indent=0) + "\n", encoding="utf-8")
