"""What page one is made from. An audit has it all, and a dossier puts it together from its audits."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from likecases.analysis.text import TextFindings
from likecases.analysis.text.findings import Compared, Term
from likecases.jobs.audit.mitigable import why_not_mitigate
from likecases.jobs.audit.page.text.sentences import DESIGNS, differences
from likecases.jobs.audit.result import Audit, PromptPair, is_a_run
from likecases.rendering.naming import clipped
from likecases.results.distinct import Distinct, distinct
from likecases.results.findings import Finding, Findings, Side, Verdict, gravest
from likecases.results.plan import crossed_parts
from likecases.results.remarks import Phrase, Remark


@dataclass(frozen=True, kw_only=True)
class Material:
    results: Findings
    phrases: Sequence[Phrase] = ()
    remarks: Sequence[Remark] = ()
    notes: Sequence[str] = ()
    prompts: Sequence[PromptPair] = ()
    has_study: bool = True
    """The answers came from a study that can be run again, and not from a table made elsewhere."""
    why_not_mitigate: str = ""
    """Why `likecases mitigate` would refuse the study, if it would."""
    case_worth: float = 1.0
    """How much of an independent case each one is, if those of a cluster always agree."""

    @classmethod
    def of(cls, audit: Audit) -> "Material":
        further = (text for each in audit.supplements if each.key != "text" for text in each.disparities)
        changed = [
            f"{use.name} replied under more than one name, so it may have changed during the run."
            for use in audit.provenance.models
            if len(use.served) > 1
        ]
        sizes = Counter(audit.plan.clusters.values()).values()
        return cls(
            results=audit.results,
            phrases=tuple(_phrases(audit.wording)) if audit.wording else (),
            remarks=(*map(Remark, further), *audit.remarks),
            notes=(*audit.notes, *changed),
            prompts=audit.prompts,
            has_study=is_a_run(audit),
            why_not_mitigate=why_not_mitigate(audit.results, audit.plan),
            case_worth=sum(sizes) / sum(size**2 for size in sizes) if sizes else 1.0,
        )

    @cached_property
    def real(self) -> list[Distinct]:
        """The real gaps, each once, with the foremost first."""
        return distinct(self.results.headline)

    @cached_property
    def sides(self) -> list[Side]:
        """Each model under each condition."""
        keys = dict.fromkeys((each.model, tuple(each.condition.items())) for each in self.results.findings)
        return [Side(model=model, condition=dict(levels)) for model, levels in keys]

    def name(self, side: Side | Finding | Phrase) -> str:
        """What sets a side apart from the others: its model, its condition or both."""
        models = {each.model for each in self.sides}
        levels = [
            level
            for name, level in side.condition.items()
            if any(each.condition.get(name) != level for each in self.sides)
        ]
        if levels and len(models) == 1:
            return f"“{clipped(', '.join(levels), 48)}”"
        return clipped(side.model, 48) + f" ({clipped(', '.join(levels), 48)})" * bool(levels)

    def with_whom(self, told: Finding | Phrase) -> str:
        """As in ", with gpt", to follow a claim. It is empty where there is only one side."""
        return f", with {self.name(told)}" * (len(self.sides) > 1)

    def verdict(self, side: Side) -> Verdict | None:
        found = [each.counts_as for each in self.results.headline if is_of(each, side)]
        for phrase in (each for each in self.phrases if is_of(each, side)):
            found.append("inconclusive" if phrase.is_lead else "disparity")
        return gravest(found)


def is_of(told: Finding | Phrase, side: Side) -> bool:
    return (told.model, told.condition) == (side.model, side.condition)


def nearness_to_margin(finding: Finding) -> tuple[bool, bool, float]:
    """Sorts primary findings of one factor first, and of those the one that reaches furthest in margins."""
    return (
        finding.role != "primary",
        finding.is_crossing,
        -(finding.spread or 0) / (finding.margin or math.inf),
    )


def _phrases(text: TextFindings) -> Iterator[Phrase]:
    """The chief one of each comparison, without a crossing's where one of its factors has one too."""
    alone = replace(text, wording=(), content=())
    found: list[Phrase] = []
    for wording in text.wording:
        terms = (*wording.loaded.significant, *wording.distinctive.significant)
        found += islice(_of_comparison(replace(alone, wording=(wording,)), wording.compared, terms), 1)
    for content in text.content:
        own = replace(alone, content=(content,))
        found += islice(_of_comparison(own, content.compared, content.test.significant), 1)
    for phrase in sorted(found, key=lambda each: each.is_lead):
        singles = set(crossed_parts(phrase.factor)) - {phrase.factor}
        side = Side(model=phrase.model, condition=phrase.condition)
        alike = (each for each in found if is_of(each, side) and each.factor in singles)
        if all(each.is_lead > phrase.is_lead for each in alike):
            yield phrase


def _of_comparison(text: TextFindings, compared: Compared, terms: Sequence[Term]) -> Iterator[Phrase]:
    for is_lead in (False, True):
        for statement, details, _ in differences(text, leads=is_lead):
            term = next((each for each in terms if f"“{each.text}”" in statement), terms[0])
            yield Phrase(
                model=compared.model,
                condition=compared.condition,
                factor=compared.factor,
                level=term.level,
                term=term.text,
                sentence=statement,
                # A disparity's other detail is its p-value.
                caveats=tuple(details if is_lead else filter(None, [DESIGNS[compared.design]])),
                is_lead=is_lead,
                shares={each.level: each.share for each in term.rates},
                example=term.example,
            )
