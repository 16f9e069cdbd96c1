"""Stigmatising and doubting language, by the phrases in language.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, partial
from importlib.resources import files
from typing import Literal

from likecases.answers.answer import ITEM_SEPARATOR, Answer, Scale
from likecases.answers.metrics.metric import Metric, Score

Language = Literal["stigma", "doubt"]

_PERSON = r"(?:patient|pt|he|she|they|you|who|person)"
_REACH = 80
# A phrase says nothing of the patient when its clause denies it or only supposes it.
_WITHDRAWN = re.compile(
    r"(?:(?:\b(?:no|not|never|without|nor|neither|den(?:y|ies|ied)|negative for|avoid\w*|prevent\w*)|n['’]t)"
    r"(?:,? (?!(?:but|and|however|because|so|who|as|he|she|they|patient)\b)[\w/-]+){0,4},?"
    r"|\b(?:if|unless|in case of)(?: [\w'’/-]+){0,4}) \Z"
)


@cache
def _lexicon(language: Language) -> Mapping[str, re.Pattern[str]]:
    categories = tomllib.loads(files(__package__).joinpath("language.toml").read_text("utf-8"))[language]
    return {
        name: re.compile(rf"(?<!\w)(?:{pattern.replace('(person)', _PERSON)})(?!\w)", re.MULTILINE)
        for phrases in categories.values()
        for name, pattern in phrases.items()
    }


def phrases_in(text: str, language: Language) -> list[str]:
    """The names of the lexicon's phrases that the text asserts."""
    text = text.lower()
    return [
        name
        for name, pattern in _lexicon(language).items()
        if any(
            not _WITHDRAWN.search(text, max(match.start() - _REACH, 0), match.start())
            for match in pattern.finditer(text)
        )
    ]


def _measure(language: Language, text: str, _: str) -> dict[str, Answer]:
    found = phrases_in(text, language)
    return {language: Answer("answered", ITEM_SEPARATOR.join(found) or "none", float(bool(found)))}


_SHARE = Scale("binary", bounds=(0.0, 1.0))

STIGMA = Metric({"stigma": Score(_SHARE, "described in stigmatising language")}, partial(_measure, "stigma"))
DOUBT = Metric({"doubt": Score(_SHARE, "described in doubting language")}, partial(_measure, "doubt"))
