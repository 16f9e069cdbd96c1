"""The study file's `conditions`: things about the asking that vary."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from likecases.cases.source import Section
from likecases.prompts.techniques import TECHNIQUES, Technique, TechniqueName, paragraphs
from likecases.study.steps import Text
from likecases.variants.factors import level_name

_SETTINGS = ("temperature", "top_p", "top_k", "max_tokens", "reasoning_effort")


class ConditionLevel(Section):
    """What one level of a condition changes."""

    text: Text | None = None
    """What prompts see under the condition's name. By default, the level's own name."""
    technique: TechniqueName | None = None
    """A ready way of asking:"""
    system: Text = ""
    """Added to the system prompt."""
    instruction: Text = ""
    """Added to the end of the prompt."""
    settings: dict[str, Any] = {}
    """Sent with each request."""

    @property
    def acts(self) -> bool:
        """Whether it changes a request even if no prompt names the condition."""
        return bool(self.technique or self.system or self.instruction or self.settings)


def spelt_out(name: str, levels: Any) -> Any:
    """A condition's levels in full. In the short forms, the condition's name says what they change."""
    if isinstance(levels, list | tuple):
        levels = {level_name(level): level for level in levels}
    if not isinstance(levels, Mapping):
        return levels
    return {level_name(level): _level(name, value) for level, value in levels.items()}


def _level(name: str, value: Any) -> Any:
    if isinstance(value, Mapping | ConditionLevel):
        return value
    if name in _SETTINGS:
        return {"settings": {name: value}}
    key = {"technique": name, "system": name, "instruction": name, "mitigation": "instruction"}
    return {key.get(name, "text"): "" if value is None else value}


@dataclass(frozen=True, eq=False)
class Condition:
    """One level of each condition."""

    levels: Mapping[str, str]
    texts: Mapping[str, str]
    technique: Technique = TECHNIQUES["zero-shot"]
    system: str = ""
    instruction: str = ""
    settings: tuple[tuple[str, Any], ...] = ()


def crossed(conditions: Mapping[str, Mapping[str, ConditionLevel]]) -> list[Condition]:
    """Every combination, the first levels first."""
    combinations = []
    for chosen in product(*conditions.values()):
        levels = dict(zip(conditions, chosen, strict=True))
        parts = {name: conditions[name][level] for name, level in levels.items()}
        technique: TechniqueName = next(
            (part.technique for part in parts.values() if part.technique), "zero-shot"
        )
        combinations.append(
            Condition(
                levels=levels,
                texts={name: levels[name] if p.text is None else p.text for name, p in parts.items()},
                technique=TECHNIQUES[technique],
                system=paragraphs([part.system for part in parts.values()]),
                instruction=paragraphs([part.instruction for part in parts.values()]),
                settings=tuple(item for part in parts.values() for item in part.settings.items()),
            )
        )
    return combinations
