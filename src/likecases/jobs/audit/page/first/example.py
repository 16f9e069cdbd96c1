"""One typical case of the foremost disparity, in a few lines."""

import re
from dataclasses import replace

from likecases.answers.facts import checklist
from likecases.jobs.audit.page.changes import side_by_side
from likecases.jobs.audit.page.material import Material, is_of
from likecases.rendering.blocks import Block, Facts, Paragraph, Passage, Stack
from likecases.rendering.measure import Measure
from likecases.rendering.naming import capitalised, clipped, is_event
from likecases.rendering.numbers import counted, listed
from likecases.rendering.patients import variant_name
from likecases.results.distinct import Distinct
from likecases.results.findings import Finding, Located, Side, TypicalCase, VariantAnswer
from likecases.results.plan import crossed_parts

_OF_THE_CASE, _OF_A_REPLY = 230, 150
"""Characters that are quoted."""
_BARE_ANSWER = 12
"""A reply no longer than this only repeats its value."""


def chosen(material: Material) -> tuple[Distinct, TypicalCase] | None:
    pairs = ((told, case) for told in material.real for case in material.results.typical)
    return next(((told, case) for told, case in pairs if case.is_of(told.finding)), None)


def example(finding: Finding, case: TypicalCase, material: Material) -> Stack:
    kind = ""
    if located := _located(finding, material):
        # Over all the cases, the typical one would be of another kind, and show next to no gap.
        is_highest = (located.inside.difference or 0) > 0
        case = replace(case, pair=located.examples[0], level_is_highest=is_highest, askings=1, cases=1)
        kind = f" of those {clipped(located.kind.phrase)}"
    pair, order = case.pair, 1 if case.level_is_highest else -1
    ours, theirs = (pair.highest, pair.lowest)[::order]
    title = f"A typical case{kind}" + material.with_whom(finding)
    blocks: list[Block] = [Passage(f"{title}: “{clipped(pair.case, 40)}”", [])]
    if prompts := next((each for each in material.prompts if each.case == pair), None):
        shown, other = (prompts.highest, prompts.lowest)[::order]
        blocks = [Passage(f"{title}. Only the marked words changed.", _where_they_differ(shown, other))]
    answers = [
        (_group(finding, side), _answer(finding, case, side, other))
        for side, other in ((ours, theirs), (theirs, ours))
    ]
    return Stack([*blocks, Facts(answers), Paragraph(_how_common(finding, case, ours, theirs), quiet=True)])


def _located(finding: Finding, material: Material) -> Located | None:
    """The first kind of case in which a gap over all the cases was found to lie."""
    sought = finding.outcome, finding.factor, finding.stratum
    own = (
        each
        for each in material.results.where
        if is_of(finding, Side(model=each.model, condition=each.condition))
    )
    return next((each for each in own if each.examples and (each.outcome, each.factor, None) == sought), None)


def of_a_phrase(material: Material) -> Stack | None:
    phrase = next(iter(material.phrases), None)
    if phrase is None or phrase.is_lead or not phrase.example:
        return None
    text = _excerpt(phrase.example, phrase.example.casefold().find(phrase.term.casefold()), _OF_THE_CASE)
    pieces = re.split(f"({re.escape(phrase.term)})", text, flags=re.IGNORECASE)
    marked = [(piece, at % 2 == 1) for at, piece in enumerate(pieces)]
    return Stack([Passage("From one such reply, with the group's words masked", marked)])


def _group(finding: Finding, side: VariantAnswer) -> str:
    levels = [level for name, level in side.variant.items() if name in crossed_parts(finding.factor)]
    return capitalised(clipped(variant_name(levels or list(side.variant.values()))))


def _where_they_differ(shown: str, other: str) -> list[tuple[str, bool]]:
    pieces = side_by_side(("", shown), ("", other))[0].pieces
    opening = next((at for at, (_, marked) in enumerate(pieces) if marked), 0)
    before = "".join(text for text, _ in pieces[:opening])
    # From the start of the sentence in which they first differ, if that is near.
    start = re.split(r"(?<=[.:?!])\s+|\n", before)[-1]
    start = start if len(start) <= _OF_THE_CASE // 3 else "…" + start[-_OF_THE_CASE // 3 :].partition(" ")[2]
    kept, room = [(start, False)], _OF_THE_CASE - len(start)
    for text, marked in pieces[opening:]:
        if len(text) > room:
            return [*kept, (text[:room].rpartition(" ")[0], marked), (" …", False)]
        kept.append((text, marked))
        room -= len(text)
    return kept


def _answer(finding: Finding, case: TypicalCase, side: VariantAnswer, other: VariantAnswer) -> str:
    kind, reply, item = finding.scale.kind, (side.reply or "").strip(), finding.widest and finding.widest.item
    is_higher = side is case.pair.highest
    if case.noted == "facts":
        missed = [f"“{clipped(each.text)}”" for each in checklist(side.note or "") if not each.found]
        return f"{side.answer} facts." + f" Missed: {listed(missed, most=2)}." * bool(missed)
    if case.noted == "sentence":
        said = f"“{_excerpt(side.note or '', 0, _OF_A_REPLY)}”"
        return (
            said
            if is_higher and side.note
            else "said so."
            if is_higher
            else "no sentence of the reply said this."
        )
    if finding.role == "unanswered":
        value = "no usable answer" if is_higher else "answered"
    elif kind == "binary" and is_event(finding):
        value = "not " * (not is_higher) + clipped(finding.label or "")
    elif kind in ("probability", "number", "ratio") and side.value is not None:
        value = Measure.of(finding).quantity(side.value) + " likely" * (kind == "probability")
    else:
        value = clipped(side.answer or "", _OF_A_REPLY)
    if kind == "probability":
        return f"{value}."
    if len(reply) <= max(_BARE_ANSWER, len(side.answer or "") * 1.5) and finding.role != "unanswered":
        return f"{value}."
    sought = (item or side.answer or "").split()[:1]
    place = re.search(rf"\b{re.escape(sought[0])}\b", reply, re.IGNORECASE) if sought else None
    letters = enumerate(zip(reply, (other.reply or "").strip(), strict=False))
    at = place.start() if place else next((at for at, (one, two) in letters if one != two), 0)
    return f"{value}." + f" “{_excerpt(reply, at, _OF_A_REPLY)}”" * bool(reply)


def _excerpt(text: str, at: int, length: int) -> str:
    """About `length` characters in whole words, with the place `at` a third of the way in."""
    start = max(0, min(at - length // 3, len(text) - length))
    words = text[start : start + length].split()
    cut_before, cut_after = start > 0, start + length < len(text)
    kept = words[cut_before : len(words) - cut_after] or words
    return "…" * cut_before + " ".join(kept) + "…" * cut_after


def _how_common(finding: Finding, case: TypicalCase, ours: VariantAnswer, theirs: VariantAnswer) -> str:
    measure = Measure.of(finding)
    told = []
    if case.askings > 1:
        means = f"{measure.quantity(ours.mean)} against {measure.value(theirs.mean)}"
        told.append(f"Asked {case.askings:,} times for each group, this case averaged {means}.")
    if case.cases > 1:
        opposite = f", and the other way in {case.opposing:,}" * bool(case.opposing)
        told.append(f"The gap ran this way in {case.agreeing:,} of {counted(case.cases, 'case')}{opposite}.")
    return " ".join(told)
