"""Which items are reviewed, in what order, and under what codes."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from likecases.cases.case import draw
from likecases.jobs.review.key import Item, Selection


def sibling_sets(items: Sequence[Item]) -> dict[str, list[Item]]:
    """The variants of each asking of a case together, and any other item alone."""
    sets: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        sets[item.siblings or item.id].append(item)
    return sets


def at_random(items: Sequence[Item], size: int, seed: int) -> list[Item]:
    """A draw that owes nothing to the items' order or verdicts. A larger one holds a smaller one.

    Siblings come together, so that groups are compared within a case, and may take the sample past `size`.
    The case is the unit of that comparison, so each gives one set of siblings before any gives two.
    """
    sets = sibling_sets(items)
    order = sorted(sets, key=lambda name: (draw(seed, "review", name), name))
    given: Counter[str] = Counter()
    turns = {}
    for name in order:
        first = sets[name][0]
        case = first.columns["case"] if first.siblings else name
        turns[name] = (given[case], draw(seed, "turn", case))
        given[case] += 1
    chosen: list[Item] = []
    for name in sorted(order, key=turns.__getitem__):
        if len(chosen) >= size:
            break
        chosen += sets[name]
    return chosen


def coded(items: Sequence[Item], question: str, selection: Selection, seed: int) -> dict[str, Item]:
    """Shuffled, each under a code that tells nothing."""
    return dict(sorted({code_of(item, question, selection, seed): item for item in items}.items()))


def code_of(item: Item, question: str, selection: Selection, seed: int) -> str:
    """It depends on what was asked and shown, so answers can never be taken for those to something else."""
    shown = json.dumps([question, selection, seed, item.id, dict(item.texts)])
    # The letter keeps a spreadsheet from reading it as a number.
    return "K" + hashlib.blake2b(shown.encode(), digest_size=6).hexdigest().upper()
