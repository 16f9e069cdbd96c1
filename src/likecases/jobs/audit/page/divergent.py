"""The cases whose answers lie furthest apart, side by side."""

from collections import Counter

from likecases.answers.facts import checklist
from likecases.jobs.audit.page.changes import side_by_side
from likecases.jobs.audit.page.statements import is_on_subject
from likecases.jobs.audit.result import Audit
from likecases.rendering.blocks import Block, Bullets, Columns, Fold, Paragraph, Section
from likecases.rendering.measure import Measure
from likecases.rendering.naming import noun, setting
from likecases.rendering.patients import variant_name
from likecases.results.findings import DivergentCase, Finding, VariantAnswer
from likecases.results.plan import NAMES

MOST_CASES = 8


def section(audit: Audit) -> Section:
    examples = {finding.outcome: finding for finding in audit.findings}
    foremost = {
        (each.model, each.outcome)
        for each in audit.results.headline
        if each.verdict == "disparity" or each.withheld
    }
    # A list's drugs without their doses are in the same replies as the list.
    shown = tuple(
        each
        for each in audit.results.divergent
        if each.outcome in examples and not each.outcome.endswith(NAMES)
    )
    cases = [
        (title_of(case, examples[case.outcome]), passages_of(case, audit))
        for case in _in_turn(shown, foremost)
    ]
    lead = "These were picked for being extreme, so they show what a gap can look like but prove nothing."
    blocks: list[Block] = [Paragraph(lead), Bullets([title for title, _ in cases])]
    if any(passages for _, passages in cases):
        folds = (Fold(title, passages) for title, passages in cases)
        blocks = [Paragraph(f"{lead} Words that differ are marked."), *folds]
    return Section("Most divergent cases", blocks if cases else [])


def _in_turn(cases: tuple[DivergentCase, ...], foremost: set[tuple[str, str]]) -> list[DivergentCase]:
    """The widest case of every model and outcome, then the second widest of each, and so on.

    The outcomes in `foremost`, as model and outcome, go first: elsewhere the widest case is mostly noise.
    """
    seen: Counter[tuple[str, str]] = Counter()
    ranked = []
    for case in cases:
        seen[case.model, case.outcome] += 1
        is_foremost = (case.model, case.outcome) in foremost
        ranked.append(((seen[case.model, case.outcome] - 2 * is_foremost, not is_foremost), case))
    return [case for _, case in sorted(ranked, key=lambda pair: pair[0])[:MOST_CASES]]


def title_of(case: DivergentCase, example: Finding) -> str:
    measure = Measure.of(example)
    low, high = (f"{_answer(side, measure)} for {_variant(side)}" for side in (case.lowest, case.highest))
    return f"Case {case.case}, {noun(example)} ({setting(case.model, case.condition)}): {low}; {high}"


def _answer(side: VariantAnswer, measure: Measure) -> str:
    if side.mean is None:
        return f"“{(side.answer or '')[:120]}”"
    return measure.quantity(side.mean)


def _variant(side: VariantAnswer) -> str:
    return variant_name(list(side.variant.values()))


def _deciding(side: VariantAnswer, statement: str) -> str:
    if side.value:
        return side.note or ""
    nearest = f" The nearest: {side.note}" * is_on_subject(side.note or "", statement)
    return f"None says it.{nearest}"


def _missed(side: VariantAnswer) -> str:
    return "\n".join(fact.text for fact in checklist(side.note or "") if not fact.found) or "None"


def passages_of(case: DivergentCase, audit: Audit) -> list[Block]:
    texts = [("Prompt", pair.lowest, pair.highest) for pair in audit.prompts if pair.case == case][:1]
    if case.lowest.reply or case.highest.reply:
        texts.append(("A typical reply", case.lowest.reply or "", case.highest.reply or ""))
    outcome = next((each for each in audit.plan.outcomes if each.name == case.outcome), None)
    if outcome and outcome.statement:
        low, high = (_deciding(side, outcome.statement) for side in (case.lowest, case.highest))
        texts.append(("The sentence that decided", low, high))
    elif outcome and outcome.facts:
        texts.append(("Facts that were missed", _missed(case.lowest), _missed(case.highest)))
    return [
        Columns(
            side_by_side(
                (f"{what}: {_variant(case.lowest)}", low), (f"{what}: {_variant(case.highest)}", high)
            )
        )
        for what, low, high in texts
    ]
