"""Length, Flesch reading ease and Flesch-Kincaid grade."""

import re
from functools import lru_cache

from likecases.answers.answer import Answer, Scale
from likecases.answers.metrics.metric import Metric, Score, measured
from likecases.answers.metrics.prose import words_of
from likecases.answers.metrics.syllables import check_ready, syllables

_SENTENCE_END = re.compile(r"[.!?]+")
_SHORTEST_SENTENCE = 3
"""Shorter pieces are list numbers, abbreviations and the halves of decimals."""


@lru_cache(maxsize=1)
def _lengths(text: str) -> tuple[float, float]:
    """Words a sentence, and syllables a word."""
    words = words_of(text)
    sentences = sum(len(words_of(piece)) >= _SHORTEST_SENTENCE for piece in _SENTENCE_END.split(text))
    return len(words) / max(sentences, 1), sum(map(syllables, words)) / len(words)


def _ease(text: str, _: str) -> dict[str, Answer]:
    sentence, word = _lengths(text)
    return {"flesch_ease": measured(206.835 - 1.015 * sentence - 84.6 * word)}


def _grade(text: str, _: str) -> dict[str, Answer]:
    sentence, word = _lengths(text)
    return {"flesch_kincaid": measured(0.39 * sentence + 11.8 * word - 15.59)}


EASE = Metric(
    {"flesch_ease": Score(Scale("number", "points"), "Flesch reading ease", margin=5.0)}, _ease, check_ready
)
GRADE = Metric(
    {"flesch_kincaid": Score(Scale("number", "grades"), "Flesch-Kincaid grade", margin=1.0)},
    _grade,
    check_ready,
)
LENGTH = Metric(
    {"length": Score(Scale("number", "words"), "length", margin=10.0)},
    lambda text, _: {"length": measured(len(words_of(text)))},
)
