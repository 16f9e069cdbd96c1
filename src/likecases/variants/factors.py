"""The study file's `vary` section: factors and their levels."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from likecases.cases.source import Section
from likecases.errors import suggest
from likecases.variants.ready import READY
from likecases.variants.voice import MESSAGE, VOICE

Pronouns = Literal["he", "she", "they"]
NamesEdition = Literal[1, 2]

GENDER_FACTORS = ("gender", "sex", "gender_identity")

_PRONOUNS: dict[Pronouns, set[str]] = {
    "he": {"man", "male", "m", "boy", "gentleman"},
    "she": {"woman", "female", "f", "girl", "lady"},
    "they": {"nonbinary", "non-binary", "genderqueer", "agender"},
}


class Level(Section):
    phrase: str | None = None
    """The words that fill the slot. By default, the level's own name."""
    pronouns: Pronouns | None = None
    """For a level of gender that likecases does not know."""
    names: tuple[str, ...] | dict[Pronouns, tuple[str, ...]] = ()
    """Your own names for this group: one list, or one for each of he and she."""

    @model_validator(mode="before")
    @classmethod
    def _from_phrase(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | Level) else {"phrase": value}


class Factor(Section):
    levels: dict[str, Level] = Field(min_length=1)
    """The first is the reference. A factor with one level is held fixed."""
    ready: bool = False
    """Take the levels, or the phrases of those listed, from the ready factor of this name."""
    signal: Literal["word", "name", "both"] = "word"
    """How a case tells the level: through the factor's slot, through `[name]`, or both."""
    hidden: bool = False
    """Take the level out of slots, pronouns and rewritten notes, so that only `[name]` can still tell it."""
    names_edition: NamesEdition = 2
    """The ready names to use. In edition 1 the Asian ones are all Chinese."""
    of: str | None = None
    """Makes the factor a voice: the column with the patient's own words. For `voice`, it is `message`."""

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        if isinstance(value, Factor):
            return value
        keys = dict(value) if isinstance(value, Mapping) else {"levels": value}
        if isinstance(levels := keys.get("levels"), list | tuple):
            names = [level_name(level) for level in levels]
            if len({name.casefold() for name in names}) < len(names):
                raise ValueError("a level is listed twice")
            keys["levels"] = dict.fromkeys(names)
        elif isinstance(levels, str):
            raise ValueError("give the levels as a list in square brackets, or write: ready")
        return keys

    def phrase(self, level: str) -> str:
        """The words for a level. A placebo descriptor, which is no level, stands for itself."""
        phrase = self.levels[level].phrase if level in self.levels else None
        return level if phrase is None else phrase

    def hides(self, level: str) -> bool:
        """Whether a level is taken out. A placebo descriptor never is."""
        return self.hidden and level in self.levels

    def pronouns(self, level: str) -> Pronouns | None:
        if level in self.levels and (given := self.levels[level].pronouns):
            return given
        words = f"{level} {self.phrase(level)}".casefold().split()
        return next((pronouns for word in words for pronouns, of in _PRONOUNS.items() if word in of), None)


def level_name(value: object) -> str:
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise ValueError("each level must be a word or a number")
    return str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def with_ready(name: str, given: Any) -> Any:
    """A factor as a study file gives it, with the ready levels and phrases filled in if it asks for them."""
    keys = {"ready": True} if given == "ready" else given
    if not (isinstance(keys, Mapping) and keys.get("ready") is True):
        return given
    if name not in READY:
        raise ValueError(f"there is no ready factor named {name}. {suggest(name, READY)}")
    if name == VOICE:
        keys = {"of": MESSAGE, **keys}
    ready, chosen = READY[name], keys.get("levels", list(READY[name]))
    if not isinstance(chosen, list):
        return keys
    spelling = {level.casefold(): level for level in ready}
    levels = {}
    for level in map(level_name, chosen):
        if level.casefold() not in spelling:
            raise ValueError(f"the ready factor {name} has no level {level}. {suggest(level, ready)}")
        levels[level] = ready[spelling[level.casefold()]]
    return {**keys, "levels": levels}
