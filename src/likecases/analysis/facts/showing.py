"""The counts and the examples of one kind of fact."""

import numpy as np
import polars as pl

from likecases.analysis.facts.ledger import Ledger
from likecases.analysis.facts.search import Hit
from likecases.analysis.text.layout import ReplyLayout
from likecases.results.facts import FactExample, FactRate

_EXAMPLES = 3


def rates(ledger: Ledger, layout: ReplyLayout, facts: np.ndarray) -> tuple[FactRate, ...]:
    """Each group's count of the facts that are marked 1."""
    found, had = (
        np.bincount(layout.level, (each @ facts)[layout.kept]) for each in (ledger.found, ledger.had)
    )
    return tuple(
        FactRate(level=level, found=round(count), facts=round(total))
        for level, count, total in zip(layout.labels, found, had, strict=True)
    )


def examples(hit: Hit, ledger: Ledger, layout: ReplyLayout, replies: pl.DataFrame) -> tuple[FactExample, ...]:
    """A few facts of this kind that were missed for one group and found for another, in different cases.

    `replies` has the case and the reply of each of the ledger's rows.
    """
    of_kind, is_behind = ledger.facts_of(hit.kind), (layout.level == hit.level) == hit.is_lost
    facts = [
        (place, fact)
        for place, reply in enumerate(layout.kept)
        for fact in ledger.checklists[reply]
        if of_kind[ledger.column[fact.text]]
    ]
    ahead = {
        (layout.match[at], fact.text): (at, fact) for at, fact in facts if fact.found and not is_behind[at]
    }
    shown: list[FactExample] = []
    for place, fact in facts:
        if fact.found or not is_behind[place] or not (other := ahead.get((layout.match[place], fact.text))):
            continue
        case, reply = replies.row(int(layout.kept[place]))
        if all(each.case != case and each.fact != fact.text for each in shown):
            missed_for, found_for = (layout.labels[layout.level[at]] for at in (place, other[0]))
            shown.append(
                FactExample(
                    case=case,
                    fact=fact.text,
                    missed_for=missed_for,
                    found_for=found_for,
                    sentence=other[1].sentence,
                    reply=reply or "",
                )
            )
        if len(shown) == _EXAMPLES:
            break
    return tuple(shown)
