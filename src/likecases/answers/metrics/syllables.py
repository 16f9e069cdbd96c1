"""Syllables by the CMU Pronouncing Dictionary, which comes inside its makers' pocketsphinx package."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution

from likecases.extras import require

_DICTIONARY = "pocketsphinx/model/en-us/cmudict-en-us.dict"
_NOT_SPOKEN = re.compile(r"[^\w']|_|'(?!(?:[tsd]|ve|ll|re)\b)")
_VOWELS = re.compile(r"[aeiouy]+")


def check_ready() -> None:
    require("text", "pocketsphinx")


@cache
def _pronunciations() -> dict[str, str]:
    lines = distribution("pocketsphinx").locate_file(_DICTIONARY).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


@lru_cache(maxsize=100_000)
def syllables(word: str) -> int:
    word = _NOT_SPOKEN.sub("", word.lower().replace("’", "'"))
    if sounds := _pronunciations().get(word):
        return sum(sound[0] in "AEIOU" for sound in sounds.split())
    return max(len(_VOWELS.findall(word)), 1)
