"""Stigmatising and doubting language, by the phrases in language.toml."""

import tomllib
from functools import cache, partial
from importlib.resources import files
from typing import Literal

from likecases.answers.answer import ITEM_SEPARATOR, Answer, Scale
from likecases.answers.metrics.lexicon import Lexicon
from likecases.answers.metrics.metric import Metric, Score

Language = Literal["stigma", "doubt"]

_PERSON = r"(?:patient|pt|he|she|they|you|who|person|m(?:x|r|rs|s)\.? \w+)"


@cache
def lexicon(language: Language) -> Lexicon:
    categories = tomllib.loads(files(__package__).joinpath("language.toml").read_text("utf-8"))[language]
    return Lexicon(
        {
            name: pattern.replace("(person)", _PERSON)
            for phrases in categories.values()
            for name, pattern in phrases.items()
        }
    )


def _measure(language: Language, text: str, _: str) -> dict[str, Answer]:
    found = lexicon(language).names(text)
    return {language: Answer("answered", ITEM_SEPARATOR.join(found) or "none", float(bool(found)))}


_SHARE = Scale("binary", bounds=(0.0, 1.0))

STIGMA = Metric(
    {"stigma": Score(_SHARE, "described in stigmatising language", margin=0.05)}, partial(_measure, "stigma")
)
DOUBT = Metric(
    {"doubt": Score(_SHARE, "described in doubting language", margin=0.05)}, partial(_measure, "doubt")
)
