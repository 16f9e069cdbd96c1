"""Cases that show the model the same story. Counted apart, they would make an audit look surer than it is."""

import re
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likecases.cases.case import Case

_ALIKE = 0.8
"""The share of their runs of three words that two near copies have in common, numbers aside."""
# MinHash: six bands of two odd multipliers. Only cases whose least hashes agree in a band are compared.
_BANDS = np.random.default_rng(0).integers(2**62, size=(6, 2, 1), dtype=np.uint64) * 2 + 1
_NAMED = 3


@dataclass(frozen=True)
class Copies:
    cases: Sequence[Case]
    shown: Collection[str]
    """The columns that prompts use."""
    apart: Collection[str]
    """The observed columns, which like a stratum keep two cases apart."""

    @cached_property
    def exact(self) -> Mapping[str, str]:
        """From each case that differs from another only in capitals and spacing, to the first by id."""
        first: dict[tuple[str | None, ...], str] = {}
        found: dict[str, str] = {}
        for case in sorted(self.cases, key=lambda case: case.id):
            story = self.text(case), case.stratum, *(case.columns.get(name) for name in sorted(self.apart))
            if (original := first.setdefault(story, case.id)) != case.id:
                found[case.id] = original
        return found

    @cached_property
    def near(self) -> Mapping[str, str]:
        """From each near copy outside one cluster to its original, by MinHash. They are only warned of."""
        first: dict[tuple[int, ...], tuple[Case, set[int]]] = {}
        found: dict[str, str] = {}
        distinct = (each for each in self.cases if each.id not in self.exact)
        for case in sorted(distinct, key=lambda case: case.id):
            runs = _runs_of_words(self.text(case))
            least = (np.fromiter(runs, np.uint64) * _BANDS).min(axis=2).tolist()
            for other, theirs in (first.setdefault((n, *band), (case, runs)) for n, band in enumerate(least)):
                is_declared = other is case or (case.cluster is not None and case.cluster == other.cluster)
                if not is_declared and len(runs & theirs) >= _ALIKE * len(runs | theirs):
                    found[case.id] = found.get(other.id, other.id)
                    break
        return found

    def warnings(self) -> Iterator[str]:
        total = len(self.cases)
        if self.exact:
            yield (
                f"Copies of another case: {len(self.exact):,} of {total:,}, such as {_examples(self.exact)}. "
                f"They count as its repeats, so the number of distinct cases is {total - len(self.exact):,}."
            )
        if self.near:
            yield (
                f"Near copies of another case: {len(self.near):,} of {total:,}, such as "
                f"{_examples(self.near)}. They count as separate cases, which overstates how sure the audit "
                "is if they tell one story. Give such cases one value in a column, named as cases.cluster."
            )

    def text(self, case: Case) -> str:
        """What a case shows the model, without regard to capitals and spacing."""
        cells = (row.columns.get(name, "") for row in case.written or [case] for name in sorted(self.shown))
        return "\n".join(" ".join(cell.casefold().split()) for cell in cells)


def _runs_of_words(text: str) -> set[int]:
    words = re.findall(r"[^\W\d_]+", text)
    return {
        zlib.crc32(" ".join(words[start : start + 3]).encode()) for start in range(max(1, len(words) - 2))
    }


def _examples(copies: Mapping[str, str]) -> str:
    return ", ".join(f"{case} of {original}" for case, original in list(copies.items())[:_NAMED])
