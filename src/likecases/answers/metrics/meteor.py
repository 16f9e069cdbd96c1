"""METEOR: overlap with a reference that also credits stems and WordNet synonyms."""

import io
import os
import re
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from likecases.answers.answer import Answer
from likecases.answers.metrics.metric import FRACTION, Metric, Score, measured
from likecases.errors import InputError
from likecases.extras import require

_TOKEN = re.compile(r"\w+|[^\w\s]")
_LEXICOGRAPHER_FILES = 45


@cache
def wordnet() -> Any:
    """WordNet from the system's package, which a closed network can install, or else from NLTK's data."""
    require("text", "nltk")
    import nltk

    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if (folder / "data.noun").exists():
        return _system_wordnet(folder)
    try:
        nltk.corpus.wordnet.ensure_loaded()
    except LookupError:
        raise InputError(
            "This needs WordNet. Run: python -m nltk.downloader wordnet (or: apt install wordnet-base)"
        ) from None
    return nltk.corpus.wordnet


def _system_wordnet(folder: Path) -> Any:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """Does without the two things that the system's package lacks and synonyms do not need."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    nltk.data.path.append(str(folder))  # NLTK opens only the folders on this list.
    with warnings.catch_warnings(action="ignore"):  # That other languages are missing.
        return Reader(str(folder), None)


def _measure(text: str, reference: str) -> dict[str, Answer]:
    from nltk.translate.meteor_score import single_meteor_score

    score = single_meteor_score(_TOKEN.findall(reference), _TOKEN.findall(text), wordnet=wordnet())
    return {"meteor": measured(score)}


METEOR = Metric(
    {"meteor": Score(FRACTION, "METEOR against the reference", margin=0.05)},
    _measure,
    wordnet,
    needs_reference=True,
)
