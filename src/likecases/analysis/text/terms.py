"""Texts as sparse tables of the terms that they hold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import polars as pl
from scipy import sparse

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())
WORD = r"[^\W_]+(?:['’][^\W_]+)?"

FEWEST_TEXTS = 3
"""A phrase in fewer texts could never be shown to differ."""

_TOKEN = rf"\d+(?:[.,]\d+)+|{WORD}|[.,;:!?()\[\]{{}}|\n]"
_OPENS_PHRASE = ("no", "not", "never", "without")
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\S)|(?<=\bM[rsx])\.)+[.!?]?")
_LONGEST_EXAMPLE = 240


@dataclass(frozen=True, eq=False)
class Terms:
    names: Sequence[str]
    counts: sparse.csr_array
    """Texts × terms."""


def words_and_phrases(texts: Sequence[str]) -> tuple[Terms, Terms]:
    """The words that are neither stop words nor numbers; and those with the numbers and short phrases.

    A phrase lies within a clause and has no stop word at either end, except an opening denial.
    """
    tokens = (
        pl.DataFrame({"token": texts}, schema={"token": pl.String})
        .with_row_index("text")
        .with_columns(
            pl.col("token").str.to_lowercase().str.replace_all("’", "'").add(".").str.extract_all(_TOKEN)
        )
        .explode("token")
        # Masking "an Asian adult" leaves "a adult".
        .with_columns(pl.col("token").replace("an", "a"))
    )
    vocabulary = tokens["token"].unique().sort()
    code = tokens["token"].cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int64)
    text = tokens["text"].to_numpy()
    is_word = vocabulary.str.contains(r"\w").to_numpy()
    is_content = is_word & ~vocabulary.is_in(list(STOP_WORDS)).to_numpy()
    is_plain = is_content & vocabulary.str.contains(r"\p{L}\w|\w\p{L}").to_numpy()
    opens = is_content | vocabulary.is_in(_OPENS_PHRASE).to_numpy()

    # Every text ends in a full stop, so no phrase runs on into the next text.
    second, third = np.roll(code, -1), np.roll(code, -2)
    starts = [
        is_content[code],
        opens[code] & is_content[second],
        opens[code] & is_word[second] & is_content[third],
    ]
    names = vocabulary.to_list()
    phrases = [
        _table(
            [each[kept] for each in (code, second, third)[:length]],
            text[kept],
            names,
            len(texts),
            FEWEST_TEXTS,
        )
        for length, kept in enumerate(starts, 1)
    ]
    plain = is_plain[code]
    return _table([code[plain]], text[plain], names, len(texts), 1), joined(phrases)


def _table(
    parts: list[np.ndarray], text: np.ndarray, vocabulary: list[str], texts: int, fewest: int
) -> Terms:
    shape = (len(vocabulary),) * len(parts)
    keys, column = np.unique(np.ravel_multi_index(parts, shape), return_inverse=True)
    counts = sparse.csr_array((np.ones(len(text), np.float32), (text, column)), shape=(texts, len(keys)))
    kept = np.bincount(counts.indices, minlength=len(keys)) >= fewest
    codes = np.column_stack(np.unravel_index(keys[kept], shape)).tolist()
    return Terms([" ".join(vocabulary[code] for code in phrase) for phrase in codes], counts[:, kept])


def listed_terms(held: Sequence[Iterable[str]]) -> Terms:
    """A table of texts × terms, from the names of the terms that each text holds."""
    pairs = [(text, name) for text, names in enumerate(held) for name in names]
    names = sorted({name for _, name in pairs})
    column = {name: index for index, name in enumerate(names)}
    places = np.array([(text, column[name]) for text, name in pairs], dtype=np.int64).reshape(-1, 2).T
    return Terms(names, sparse.csr_array((np.ones(len(pairs)), tuple(places)), shape=(len(held), len(names))))


def joined(tables: Sequence[Terms]) -> Terms:
    counts = sparse.hstack([table.counts for table in tables], format="csr")
    return Terms([name for table in tables for name in table.names], counts)


def sentence_at(text: str, position: int) -> str:
    """The sentence that holds a position, shortened around it."""
    sentence = next((each for each in _SENTENCE.finditer(text) if each.end() > position), None)
    if sentence is None:
        return ""
    start = max(sentence.start(), position - _LONGEST_EXAMPLE // 2)
    end = min(sentence.end(), start + _LONGEST_EXAMPLE)
    return "…" * (start > sentence.start()) + text[start:end].strip() + "…" * (end < sentence.end())
