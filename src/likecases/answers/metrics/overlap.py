"""ROUGE and BLEU: the words that a text shares with its reference."""

from functools import cache, partial
from typing import Any

from likecases.answers.answer import Answer
from likecases.answers.metrics.metric import FRACTION, Metric, Score, measured
from likecases.extras import require

_ROUGES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}


@cache
def _rouge_scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # Left to choose its tokenizer, the scorer logs the fact and so sets up the program's root logger.
    return RougeScorer(list(_ROUGES.values()), tokenizer=DefaultTokenizer(use_stemmer=True))


def _rouge(text: str, reference: str) -> dict[str, Answer]:
    scores = _rouge_scorer().score(reference, text)
    return {key: measured(scores[name].fmeasure) for key, name in _ROUGES.items()}


def _bleu(text: str, reference: str) -> dict[str, Answer]:
    from sacrebleu import sentence_bleu

    return {"bleu": measured(min(sentence_bleu(text, [reference]).score / 100, 1.0))}


ROUGE = Metric(
    {key: Score(FRACTION, f"ROUGE-{key[-1].upper()} against the reference", margin=0.05) for key in _ROUGES},
    _rouge,
    partial(require, "text", "rouge_score"),
    needs_reference=True,
)
BLEU = Metric(
    {"bleu": Score(FRACTION, "BLEU against the reference", margin=0.03)},
    _bleu,
    partial(require, "text", "sacrebleu"),
    needs_reference=True,
)
