"""Every fact that each reply could have held, whether it did, and the kinds that the fact is of."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy import sparse

from likecases.analysis.text.terms import STOP_WORDS, listed_terms
from likecases.answers.facts import Fact, checklist

_WORD = re.compile(r"[^\W\d_]{3,}")
_OF_ANY_FACT = STOP_WORDS | {"patient", "group", "someone", "person", "reports", "reported", "says", "states"}
_TOPIC = "#"
"""Goes before a topic's name, to tell it from the same word."""


@dataclass(frozen=True, eq=False)
class Ledger:
    """The checklists of many replies as sparse tables, so that any set of facts can be counted at once."""

    checklists: Sequence[Sequence[Fact]]
    """For each reply."""
    column: dict[str, int]
    """Of each distinct fact."""
    had: sparse.csr_array
    """Replies × facts."""
    found: sparse.csr_array
    kinds: sparse.csr_array
    """Facts × kinds."""
    names: Sequence[str]
    is_topic: np.ndarray

    @classmethod
    def of(cls, notes: Sequence[str | None]) -> "Ledger":
        read = {note: checklist(note or "") for note in set(notes)}
        checklists = [read[note] for note in notes]
        had = listed_terms([{fact.text for fact in facts} for facts in checklists])
        column = {text: index for index, text in enumerate(had.names)}
        places = {
            (reply, column[fact.text])
            for reply, facts in enumerate(checklists)
            for fact in facts
            if fact.found
        }
        where = tuple(np.array([*places], dtype=np.int64).reshape(-1, 2).T)
        kinds = listed_terms([_kinds_of(text) for text in had.names])
        return cls(
            checklists,
            column,
            had.counts,
            sparse.csr_array((np.ones(len(places)), where), shape=had.counts.shape),
            kinds.counts,
            [name.removeprefix(_TOPIC) for name in kinds.names],
            np.array([name.startswith(_TOPIC) for name in kinds.names], dtype=bool),
        )

    def facts_of(self, kind: int) -> np.ndarray:
        """1 for each fact of this kind, and 0 for the rest."""
        return self.kinds[:, [kind]].toarray().ravel()  # type: ignore[no-any-return]


def _kinds_of(fact: str) -> set[str]:
    text = fact.casefold()
    topics = {_TOPIC + name for name, pattern in _topics().items() if pattern.search(text)}
    return topics | set(_WORD.findall(text)) - _OF_ANY_FACT


@cache
def _topics() -> dict[str, re.Pattern[str]]:
    patterns = tomllib.loads(files(__package__).joinpath("topics.toml").read_text("utf-8"))
    return {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in patterns.items()}
