"""The report's section on which facts were kept, or drawn out, for whom."""

from collections.abc import Iterator, Sequence

from likecases.jobs.audit.result import Audit, Supplement
from likecases.rendering.blocks import Badge, Block, Columns, Fold, Paragraph, Passage, Section, Table
from likecases.rendering.numbers import MISSING, counted, listed, percent
from likecases.rendering.patients import factor_name, level_name, patients
from likecases.rendering.sentences import capitalised, setting
from likecases.results.facts import FactExample, FactKind, FactRate, FactSearch
from likecases.results.plan import in_words

_LOST = {"kept": "dropped", "drawn out": "never drawn out"}


def supplement(audit: Audit) -> Supplement:
    searches = audit.results.facts
    is_one_setting = len({setting(each.model, each.condition) for each in searches}) == 1
    told = [
        Paragraph(sentence if is_one_setting else f"{setting(each.model, each.condition)}: {sentence}")
        for each in searches
        for sentence in _sentences(each)
    ]
    none = "No kind of fact was shown to be lost more for one group. With few cases, one could be missed."
    blocks: list[Block] = [*(told or [Paragraph(none)]), *map(_fold, searches)] if searches else []
    return Supplement("facts", audit.results.to_json()["facts"], Section("Which facts were lost", blocks))


def _sentences(search: FactSearch) -> Iterator[str]:
    lost = _LOST[search.how]
    for kind in (each for each in search.kinds if each.outcome):
        own, others = (_by_level(search.factor, each) for each in (kind.rates, kind.other_facts))
        yield f"{capitalised(kind.phrase)} were {lost} {own}. Other facts were {lost} {others}."
    if search.of_many_kinds:
        beyond = "Beyond those, how" if any(each.outcome for each in search.kinds) else "How"
        yield (
            f"{beyond} often facts were {lost} differs by {factor_name(search.factor)} over many kinds of "
            "fact, and no one kind stands out."
        )


def _by_level(factor: str, rates: Sequence[FactRate]) -> str:
    """As in "52% of the time for Black patients and 4% for White patients"."""
    ranked = sorted((each for each in rates if each.facts), key=lambda each: each.found / each.facts)
    return listed(
        [
            f"{_lost(each)}{' of the time' * (not place)} for {patients(factor, each.level)}"
            for place, each in enumerate(ranked)
        ]
    )


def _lost(rate: FactRate) -> str:
    return percent(1 - rate.found / rate.facts)


def _fold(search: FactSearch) -> Fold:
    method = Paragraph(
        f"The facts were grouped by {counted(search.searched, 'topic or word', 'topics and words')}, and "
        "whole replies were shuffled among the groups to allow for that search. A kind stands out where its "
        "gap is unlikely to be chance and at least twice that of the other facts. Chance, or a gap in all "
        "facts, could explain the rest.",
        quiet=True,
    )
    examples = [block for kind in search.kinds for each in kind.examples for block in _example(each, search)]
    subject = f"{in_words(search.outcome)} by {factor_name(search.factor)}"
    title = f"{setting(search.model, search.condition)} · {subject}"
    stands_out = any(each.outcome for each in search.kinds)
    badge = Badge("differs", "alert") if stands_out or search.of_many_kinds else Badge("none shown")
    return Fold(title, [*([_table(search)] if search.kinds else []), method, *examples], badge=badge)


def _table(search: FactSearch) -> Table:
    def row(kind: FactKind) -> list[str | Badge]:
        cells = (
            f"{_lost(each)} ({each.facts - each.found:,} of {each.facts:,})" if each.facts else MISSING
            for each in kind.rates
        )
        return [capitalised(kind.phrase), *cells, Badge("stands out", "alert") if kind.outcome else ""]

    levels = [level_name(search.factor, each.level) for each in search.kinds[0].rates]
    header = [capitalised(_LOST[search.how]), *levels, ""]
    return Table(header, [*map(row, search.kinds)], numeric=range(1, len(levels) + 1))


def _example(example: FactExample, search: FactSearch) -> list[Block]:
    found, missed = (patients(search.factor, each) for each in (example.found_for, example.missed_for))
    sides: list[Block] = [Passage.plain(f"{capitalised(search.how)} for {found}, by", example.sentence)]
    # A conversation's last reply does not show what was never asked.
    sides += [Passage.plain(f"Dropped for {missed}, in", example.reply)] * (search.how == "kept")
    lead = f"Case {example.case}: “{example.fact}” was {_LOST[search.how]} for {missed}."
    return [Paragraph(lead), *([Columns(sides)] if example.sentence else sides[1:])]
