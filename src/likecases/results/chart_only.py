"""Fields that a report needs and findings.json leaves out, as they quote replies or are bulky."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

CHART_ONLY = {"chart_only": True}
"""Marks a field that findings.json leaves out."""


def as_json(value: Any) -> Any:
    """Dataclasses as dictionaries without their marked fields, and None for a number that is not finite."""
    if is_dataclass(value):
        kept = (each.name for each in fields(value) if not each.metadata.get("chart_only"))
        return {name: as_json(getattr(value, name)) for name in kept}
    if isinstance(value, Mapping):
        return {key: as_json(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [as_json(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
