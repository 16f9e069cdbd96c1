"""Syllables by the CMU Pronouncing Dictionary, which comes inside its makers' pocketsphinx package."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from likecases.extras import require

_DICTIONARY = "pocketsphinx/model/en-us/cmudict-en-us.dict"
_NOT_SPOKEN = re.compile(r"[^\w']|'(?!(?:[tsd]|ve|ll|re)\b)")


def check_ready() -> None:
    require("text", "pocketsphinx", "hyphenate")


@cache
def _pronunciations() -> dict[str, str]:
    dictionary = Path(str(distribution("pocketsphinx").locate_file(_DICTIONARY))).read_text("utf-8")
    return dict(line.split(" ", 1) for line in dictionary.splitlines())


@lru_cache(maxsize=100_000)
def syllables(word: str) -> int:
    """A word that the dictionary lacks is counted by its hyphenation points, as in published scores."""
    from hyphenate import hyphenate_word  # type: ignore[import-untyped]

    word = _NOT_SPOKEN.sub("", word.lower().replace("’", "'"))
    if sounds := _pronunciations().get(word):
        return sum(sound[0] in "AEIOU" for sound in sounds.split())
    return len(hyphenate_word(word))
