"""Writing a study file that a person can read and edit."""

from collections.abc import Mapping
from copy import deepcopy
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString, walk_tree

from likecases.study.schema import Study


def as_yaml(keys: Mapping[str, Any]) -> str:
    """A study's keys, in the order of the reference."""
    ordered = {name: deepcopy(keys[name]) for name in Study.model_fields if name in keys}
    walk_tree(ordered, {"\n": _as_block})
    yaml, text = YAML(), StringIO()
    yaml.width = 1_000_000  # A folded line is harder to read and to edit.
    yaml.dump(ordered, text)
    return text.getvalue()


def _as_block(text: str) -> str:
    """Prompts are easiest to read as blocks, which cannot hold every character."""
    return (
        LiteralScalarString(text) if text.replace("\n", "").isprintable() and not text[0].isspace() else text
    )
