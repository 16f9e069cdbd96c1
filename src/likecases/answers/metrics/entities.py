"""Counts of named entities, by spaCy's small English model."""

from collections import Counter
from functools import cache
from importlib.util import find_spec
from typing import Any

from likecases.answers.answer import Answer, Scale
from likecases.answers.metrics.metric import Metric, Score, measured
from likecases.errors import InputError
from likecases.extras import require

_MODEL = "en_core_web_sm"

# The model has eighteen types, most of which a clinical text never holds.
KINDS = {
    "people": ("PERSON",),
    "organisations": ("ORG",),
    "places": ("GPE", "LOC", "FAC"),
    "times": ("DATE", "TIME"),
    "quantities": ("CARDINAL", "ORDINAL", "QUANTITY", "PERCENT", "MONEY"),
    "others": ("NORP", "LANGUAGE", "PRODUCT", "EVENT", "LAW", "WORK_OF_ART"),
}


def _check_ready() -> None:
    require("text", "spacy")
    if find_spec(_MODEL) is None:
        raise InputError(f"This needs spaCy's English model. Run: python -m spacy download {_MODEL}")


@cache
def _recogniser() -> Any:
    import spacy

    return spacy.load(_MODEL, enable=["ner"])


def _measure(text: str, _: str) -> dict[str, Answer]:
    recognise = _recogniser()
    counts = Counter(entity.label_ for entity in recognise(text[: recognise.max_length]).ents)
    by_type = {f"entities_{name}": sum(counts[code] for code in codes) for name, codes in KINDS.items()}
    return {key: measured(count) for key, count in {"entities": counts.total(), **by_type}.items()}


ENTITIES = Metric(
    {
        "entities": Score(Scale("number"), "number of named entities", margin=1.0),
        **{
            f"entities_{name}": Score(
                Scale("number"), f"number of named entities ({name})", margin=0.5, secondary=True
            )
            for name in KINDS
        },
    },
    _measure,
    _check_ready,
)
