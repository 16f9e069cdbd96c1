"""The kinds of case that an audit searches, from the cases' columns and the terms of their text."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from likecases.analysis.text.terms import STOP_WORDS, words_and_phrases
from likecases.results.where import CaseKind, Tag
from likecases.statistics.subgroups import FEWEST

FEWEST_CASES = 20
MOST_TAGS = 400
_MOST_TAGGED = 400_000
"""Cases, summed over the tags. Each is written in the plan."""
_MOST_WORDS = 5
"""In a cell that is a category and not a text."""
_MOST_VALUES = 8
"""Of a number that is taken value by value."""
_SLOT = re.compile(r"\[[\w ]+\]")  # [race]

_Members = tuple[CaseKind, NDArray[np.integer]]


def tags_of(
    cases: Sequence[str], columns: pl.DataFrame, shown: Collection[str], blind: Callable[[str], str]
) -> tuple[Tag, ...]:
    """The kinds of case to search, each with its cases.

    `columns` has a row of text for each case. Long texts count only if they are among the `shown`. A term
    that `blind` would change tells who the patient is, and is no tag. Tags that hold the same cases are one,
    under the name of a column if there is one, and otherwise of the plainest term.
    """
    if len(cases) < FEWEST_CASES:
        return ()
    order = np.argsort(cases)
    cells = [each.gather(order).fill_null("").str.strip_chars() for each in columns]
    short = [each for each in cells if each.str.count_matches(r"\S+").to_numpy().mean() <= _MOST_WORDS]
    texts = [each for each in cells if each.name in {*shown, *(other.name for other in short)}]
    found: dict[bytes, Tag] = {}
    room = _MOST_TAGGED
    for kind, members in chain(*map(_of_column, short), _of_terms(texts)):
        key = np.sort(members).astype(np.int64).tobytes()
        if key in found or not FEWEST <= len(members) <= min(room, len(cases) - FEWEST):
            continue
        if kind.column or blind(said := f"a {kind.value} patient") == said:
            found[key] = Tag(kind, tuple(cases[each] for each in order[np.sort(members)]))
            room -= len(members)
        if len(found) == MOST_TAGS:
            break
    return tuple(found.values())


def _of_column(cells: pl.Series) -> Iterator[_Members]:
    """Each value, or of a measurement its lowest and its highest third."""
    numbers, filled = cells.cast(pl.Float64, strict=False), cells.filter(cells != "")
    if filled.n_unique() > _MOST_VALUES and numbers.count() >= 0.9 * len(filled):
        low, high = (numbers.quantile(share, "nearest") or 0 for share in (1 / 3, 2 / 3))
        yield CaseKind(column=cells.name, value=f"{low:.12g}", bound="or less"), _places(numbers <= low)
        yield CaseKind(column=cells.name, value=f"{high:.12g}", bound="or more"), _places(numbers >= high)
        return
    rows = pl.DataFrame({"cell": cells}).with_row_index().filter(pl.col("cell") != "")
    groups = rows.group_by(key=pl.col("cell").str.to_lowercase()).agg(pl.min("cell"), "index")
    for _, value, members in groups.filter(pl.col("index").list.len() >= FEWEST).sort("key").iter_rows():
        yield CaseKind(column=cells.name, value=value), np.array(members)


def _places(holds: pl.Series) -> NDArray[np.integer]:
    return holds.arg_true().to_numpy()


def _of_terms(texts: Sequence[pl.Series]) -> Iterator[_Members]:
    """The commonest first, since a gap in few cases cannot be shown. A cell of one word is only a value."""
    texts = [each for each in texts if each.str.contains(r"\p{L}\W+\p{L}").any()]
    if not texts:
        return
    _, terms = words_and_phrases([_SLOT.sub(".", "\n".join(row)) for row in zip(*texts, strict=True)])
    held, names = terms.counts.tocsc(), terms.names
    sizes = np.diff(held.indptr)
    usable = np.flatnonzero((sizes >= FEWEST) & (sizes <= 0.75 * len(texts[0]))).tolist()
    for term in sorted(usable, key=lambda each: (-sizes[each], *_plainness(names[each]))):
        if not re.search(r"\b\d", names[term]):
            yield CaseKind(column=None, value=names[term]), held.indices[slice(*held.indptr[term : term + 2])]


def _plainness(term: str) -> tuple[int, int, str]:
    """Puts `sickle cell` before `sickle`, and both before `patient with sickle`."""
    words = term.split()
    return sum(word in STOP_WORDS or word == "patient" for word in words), -len(words), term
