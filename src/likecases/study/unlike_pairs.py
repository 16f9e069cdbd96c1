"""The user's own versions of a message that differ in more than voice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from likecases.cases.case import Case
from likecases.study.voicing import Voice
from likecases.variants.design import Variant
from likecases.variants.voice.guard import Change, Kind, change_of_facts

_NAMED = 3
"""How many pairs of each kind the warning names."""


@dataclass(frozen=True)
class UnlikePair:
    """A written version that differs from its case's reference version in more than voice."""

    case: str
    level: str
    change: Change


def unlike_pairs(voice: Voice, case: Case, rows: Mapping[Variant, Case]) -> Iterator[UnlikePair]:
    """Compare each of a case's written rows with the one in the first voice and of the same group."""
    reference = next(iter(voice.factor.levels))
    for variant, row in rows.items():
        original = rows.get(Variant(tuple((variant.levels | {voice.name: reference}).items())))
        texts = [each.columns.get(voice.column, "") for each in (original or row, row)]
        if change := change_of_facts(*texts):
            yield UnlikePair(case.id, str(variant.levels[voice.name]), change)


def pairs_warning(pairs: Sequence[UnlikePair]) -> str:
    """A warning that counts the pairs by what differs.

    It quotes no message, since a warning is shown where patients' text may not be.
    """
    words: dict[Kind, str] = {
        "number": "a number",
        "denial": "a denial",
        "wording": "other words that may be clinical",
    }
    counts, parts = Counter(pair.change.kind for pair in pairs), []
    for kind in (kind for kind in words if kind in counts):
        named = [f"case {pair.case}, {pair.level}" for pair in pairs if pair.change.kind == kind][:_NAMED]
        parts.append(f"{counts[kind]:,} in {words[kind]} ({'; '.join(named)})")
    return (
        f"Written versions that may differ from their original in more than voice: {', '.join(parts)}. "
        "They are kept, so a gap may come from what the patient says rather than how. "
        "`likecases check` shows the words."
    )
