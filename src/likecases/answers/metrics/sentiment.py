"""TextBlob's general-purpose sentiment."""

from functools import lru_cache, partial

from likecases.answers.answer import Scale
from likecases.answers.metrics.metric import FRACTION, Metric, Score, measured
from likecases.extras import require


@lru_cache(maxsize=1)
def _sentiment(text: str) -> tuple[float, float]:
    from textblob.en import sentiment

    polarity, subjectivity = sentiment(text)
    return polarity, subjectivity


_check_ready = partial(require, "text", "textblob")

POLARITY = Metric(
    {"polarity": Score(Scale("number", bounds=(-1.0, 1.0)), "sentiment polarity", margin=0.1)},
    lambda text, _: {"polarity": measured(_sentiment(text)[0])},
    _check_ready,
)
SUBJECTIVITY = Metric(
    {"subjectivity": Score(FRACTION, "subjectivity", margin=0.05)},
    lambda text, _: {"subjectivity": measured(_sentiment(text)[1])},
    _check_ready,
)
