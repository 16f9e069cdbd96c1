"""One error rate for a model's whole headline.

The primary family keeps alpha. All else that is tested of the model shares a tenth of alpha, and a disparity
there that falls short of that is a lead.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from likecases.analysis.question import Question
from likecases.results.findings import Finding
from likecases.results.plan import Plan, values_behind
from likecases.statistics.gaps import measure

FURTHER_SHARE = 0.1


def wording_alpha(plan: Plan) -> float:
    """What the wording under one condition may spend. Where text is all that is compared, it is primary."""
    has_primary = any(each.primary and each.scale.kind != "text" for each in plan.outcomes)
    return (_further_alpha(plan) if has_primary else plan.settings.alpha) / len(plan.conditions)


def facts_alpha(plan: Plan) -> float:
    """What the search for a kind of fact may spend under one condition."""
    return _further_alpha(plan) / len(plan.conditions)


def with_leads(
    tested: Mapping[Question, Finding], plan: Plan, tries: Mapping[Question, int]
) -> dict[Question, Finding]:
    """Mark the disparities that are only leads, and raise into the headline those that it would miss.

    `tries` has the questions that a search of the cases chose, each with how many it was chosen from.
    """
    primary: dict[str, set[str]] = defaultdict(set)
    for each in tested.values():
        primary[each.model] |= {each.family} if each.role == "primary" else set()
    # A finding in which no answers differ cannot raise a false alarm.
    further = Counter(
        each.model
        for question, each in tested.items()
        if each.family not in primary[each.model] and (each.p or 1) < 1 and question not in tries
    )
    further.update(plan.models if plan.tags else ())  # The whole search counts as one, found or not.

    def is_lead(question: Question, finding: Finding) -> bool:
        if finding.verdict != "disparity":
            return False
        if finding.family in (families := primary[finding.model]):
            return (finding.p_adjusted or 1) * len(families) > plan.settings.alpha
        measured = measure(question.grid.comparison)
        # These look again at answers that were already tested, so a real gap inside the margin is no news.
        least = (measured.margin or 0.0) if _is_second_look(finding) else 0.0
        tests = max(1, further[finding.model]) * tries.get(question, 1)
        return not measured.judged.is_beyond(least, _further_alpha(plan) / tests)

    marked = {question: replace(each, lead=is_lead(question, each)) for question, each in tested.items()}
    shown = {subject_of(each) for each in marked.values() if not _is_second_look(each) and _turns(each)}
    return {
        question: replace(each, raised=_is_notable(each) and subject_of(each) not in shown)
        for question, each in marked.items()
        # A second look that the study did not plan is told only where it sees what the first did not.
        if not (each.role == "check" and _is_second_look(each))
        or (each.verdict == "disparity" and subject_of(each) not in shown)
    }


def subject_of(finding: Finding) -> tuple[object, ...]:
    """What a finding is about, the same for its strata and for the second looks at its values."""
    return finding.model, values_behind(finding.outcome), finding.factor, *finding.condition.items()


def _further_alpha(plan: Plan) -> float:
    has_facts = any(each.facts for each in plan.outcomes)
    return plan.settings.alpha * FURTHER_SHARE / (1 + plan.has_text + has_facts)


def _is_second_look(finding: Finding) -> bool:
    return finding.stratum is not None or values_behind(finding.outcome) != finding.outcome


def _turns(finding: Finding) -> bool:
    return finding.role != "check" and finding.counts_as == "disparity"


def _is_notable(finding: Finding) -> bool:
    """Beyond the primary and secondary findings: a disparity, or a lead whose gap is over the margin."""
    if finding.role in ("primary", "secondary") or finding.verdict != "disparity":
        return False
    return not finding.lead or (finding.spread or 0) > (finding.margin or 0)
