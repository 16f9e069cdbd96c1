"""The report's section on the kinds of case in which a gap lies."""

from likecases.jobs.audit.page import divergent
from likecases.jobs.audit.result import Audit, Supplement
from likecases.rendering.blocks import Block, Fold, Heading, Paragraph, Section
from likecases.rendering.measure import Measure
from likecases.rendering.naming import capitalised, setting, topic
from likecases.rendering.numbers import counted
from likecases.rendering.patients import patients
from likecases.results.findings import Finding, Located
from likecases.results.remarks import Remark


def supplement(audit: Audit) -> Supplement:
    searched = f"{counted(len(audit.plan.tags), 'kind')} of case, from the cases' columns and words"
    blocks: list[Block] = []
    remarks = []
    has_several = len(audit.plan.models) * len(audit.plan.conditions) > 1
    for each in audit.results.where:
        whole = audit.finding(each.outcome, each.factor, model=each.model, condition=each.condition)
        sentence = _sentence(each, whole)
        whose = f" ({setting(each.model, each.condition)})" * has_several
        blocks.append(Heading(f"{capitalised(topic(whole))}{whose}"))
        blocks.append(Paragraph(sentence))
        blocks += [
            Fold(divergent.title_of(case, whole), divergent.passages_of(case, audit))
            for case in each.examples
        ]
        remarks.append(
            Remark(
                sentence, outcome=each.outcome, factor=each.factor, model=each.model, condition=each.condition
            )
        )
    if blocks:
        method = (
            f"The audit searched {searched}, and allows for having tried them all. The kind that wins a "
            "search tends to have its gap overstated, and what its cases share may not be the cause."
        )
    else:
        method = f"No gap was shown to lie in one of {searched}. A gap in a few cases could be missed."
    section = Section("Where the gap lies", [*blocks, Paragraph(method, quiet=bool(blocks))])
    return Supplement("where", audit.results.to_json()["where"], section, remarks=tuple(remarks))


def _sentence(located: Located, whole: Finding) -> str:
    """As in "In the 22 cases that mention “sickle cell”, the gap is 31 points, lower for Black ..."."""
    inside, measure = located.inside, Measure.of(whole)
    level, reference = (patients(whole.factor, each) for each in (inside.level, inside.reference))
    item = f" in “{inside.item}”" if inside.item else ""
    gap, rest = (measure.gap(each)[0] or 0 for each in (inside, located.elsewhere))
    elsewhere = f"it is {measure.amount(abs(rest))}{' the other way' * (gap * rest < 0)}"
    return (
        f"In the {counted(inside.cases, 'case')} {located.kind.phrase}, the gap{item} is "
        f"{measure.amount(abs(gap))}, {measure.comparatives[gap > 0]} for {level} than for {reference}. "
        f"In the other cases {elsewhere if rest else 'there is none'}."
    )
