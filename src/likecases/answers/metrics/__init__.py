"""Numbers that describe a text. A new metric is one file and one line of `METRICS`."""

from collections.abc import Iterable

from likecases.answers.answer import Answer, Scale
from likecases.answers.metrics import (
    bertscore,
    entities,
    language,
    meteor,
    overlap,
    readability,
    sentiment,
)
from likecases.answers.metrics.metric import Metric, Score
from likecases.answers.metrics.prose import without_placeholders, words_of
from likecases.errors import InputError, suggest

METRICS: dict[str, Metric] = {
    "polarity": sentiment.POLARITY,
    "subjectivity": sentiment.SUBJECTIVITY,
    "flesch_ease": readability.EASE,
    "flesch_kincaid": readability.GRADE,
    "length": readability.LENGTH,
    "entities": entities.ENTITIES,
    "stigma": language.STIGMA,
    "doubt": language.DOUBT,
    "rouge": overlap.ROUGE,
    "meteor": meteor.METEOR,
    "bertscore": bertscore.BERTSCORE,
    "bleu": overlap.BLEU,
}


def scales(names: Iterable[str]) -> dict[str, Scale]:
    """The outcomes of these metrics. `rouge` and `entities` have several each."""
    return {key: score.scale for key, score in _scores(names).items()}


def labels(names: Iterable[str]) -> dict[str, str]:
    return {key: score.label for key, score in _scores(names).items()}


def margins(names: Iterable[str]) -> dict[str, float]:
    """The default margin of each outcome."""
    return {key: score.margin for key, score in _scores(names).items()}


def secondary(names: Iterable[str]) -> set[str]:
    """The outcomes that only break another down, and belong outside the primary family."""
    return {key for key, score in _scores(names).items() if score.secondary}


def needs_reference(name: str) -> bool:
    return _metric(name).needs_reference


def check_ready(names: Iterable[str]) -> None:
    """Stop with every command that is needed before these metrics can run. Downloads nothing."""
    wanting: dict[str, list[str]] = {}
    for name, metric in {name: _metric(name) for name in names}.items():
        try:
            metric.check_ready()
        except InputError as error:
            wanting.setdefault(str(error), []).append(name)
    if wanting:
        raise InputError("\n".join(f"Text metric {', '.join(who)}: {need}" for need, who in wanting.items()))


def measure(names: Iterable[str], text: str, reference: str | None = None) -> dict[str, Answer]:
    """An answer for each key of `scales(names)`. The text and the reference come with groups masked."""
    text, reference = without_placeholders(text), without_placeholders(reference or "")
    has_words = bool(words_of(text))
    answers: dict[str, Answer] = {}
    for metric in map(_metric, names):
        if metric.needs_reference and not words_of(reference):
            answers |= dict.fromkeys(metric.scores, Answer("skipped", note="no reference text"))
        elif not has_words:
            answers |= dict.fromkeys(metric.scores, Answer("unreadable", note="no words"))
        else:
            answers |= metric.measure(text, reference)
    return answers


def _metric(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f"There is no text metric {name}. {suggest(name, METRICS)}")
    return METRICS[name]


def _scores(names: Iterable[str]) -> dict[str, Score]:
    return {key: score for name in names for key, score in _metric(name).scores.items()}
