"""What stands of the models last audited, over all their audits, as the material of one page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from likecases.jobs.audit.page.material import Material
from likecases.jobs.dossier.models import Evidence
from likecases.jobs.dossier.result import Dossier
from likecases.jobs.dossier.standing import StandingPart
from likecases.rendering.numbers import counted
from likecases.results.findings import Findings


def current(dossier: Dossier, models: Sequence[str]) -> Material:
    """`models` are labels. The latest audit comes first. Two studies' outcomes of one name stay apart."""
    order = [study.folder for study in reversed(dossier.studies)]
    standing = sorted(
        (each for each in dossier.standing if each.model in models), key=lambda each: order.index(each.folder)
    )
    titles: dict[str, set[str]] = defaultdict(set)
    for each in standing:
        study = dossier.evidence_of(each).study
        for finding in study.results.findings:
            titles[finding.outcome].add(study.title)
    clashing = {name for name, own in titles.items() if len(own) > 1}
    parts = [_share_of(dossier.evidence_of(each), each, clashing) for each in standing]

    def joined(name: str) -> tuple[Any, ...]:
        return tuple(item for part in parts for item in getattr(part.results, name))

    is_one_audit = len({each.folder for each in standing}) == 1
    latest = parts[0].results if parts else Findings(findings=())
    return Material(
        results=replace(
            latest,
            findings=joined("findings"),
            warnings=joined("warnings"),
            statuses=joined("statuses"),
            typical=joined("typical"),
            where=joined("where"),
            rates=joined("rates") if is_one_audit else (),
            wording_disparities=sum(each.results.wording_disparities for each in parts),
            wording_leads=sum(each.results.wording_leads for each in parts),
        ),
        phrases=[phrase for each in parts for phrase in each.phrases],
        remarks=[remark for each in parts for remark in each.remarks],
        notes=[*(note for each in parts for note in each.notes), *_left_out_earlier(parts)],
        prompts=[pair for each in parts for pair in each.prompts],
        case_worth=min((each.case_worth for each in parts), default=1.0),
        has_study=any(each.has_study for each in parts),
        why_not_mitigate=next(
            (each.why_not_mitigate for each in parts if each.results.verdict == "disparity"), ""
        ),
    )


def _share_of(evidence: Evidence, stands: StandingPart, clashing: set[str]) -> Material:
    """One audit's share, under the model's label in the dossier."""
    study, results, label = evidence.study, evidence.results, stands.model

    def named(outcome: str) -> str:
        return f"{study.title}.{outcome}" if outcome in clashing else outcome

    findings = [results.findings[at] for at in stands.findings]
    typical = [each for each in results.typical if any(map(each.is_of, findings))]
    if not stands.wording:
        results = replace(results, wording_disparities=0, wording_leads=0)
    return Material(
        results=replace(
            results,
            findings=tuple(
                replace(
                    each,
                    model=label,
                    outcome=named(each.outcome),
                    source=each.source
                    or (f"“{study.title}”" if each.outcome in clashing and each.label else None),
                )
                for each in findings
            ),
            warnings=tuple(each for each in results.warnings if each.model in (None, evidence.name)),
            typical=tuple(
                replace(each, outcome=named(each.outcome), pair=replace(each.pair, model=label))
                for each in typical
            ),
            where=tuple(
                replace(
                    each,
                    model=label,
                    outcome=named(each.outcome),
                    examples=tuple(replace(case, model=label) for case in each.examples),
                )
                for each in results.where
                if each.model == evidence.name
            ),
            rates=tuple(
                replace(each, side=replace(each.side, model=label))
                for each in results.rates
                if each.side.model == evidence.name
            ),
        ),
        phrases=[
            replace(each, model=label)
            for each in study.phrases
            if stands.wording and each.model == evidence.name
        ],
        remarks=[
            replace(each, model=each.model and label, outcome=each.outcome and named(each.outcome))
            for each in study.remarks
            if each.model in (None, evidence.name)
        ],
        notes=study.notes,
        prompts=[
            replace(each, case=replace(each.case, model=label))
            for each in study.prompts
            if each.case.model == evidence.name
        ],
        has_study=study.plan is not None,
        why_not_mitigate=study.why_not_mitigate,
        case_worth=study.case_worth,
    )


def _left_out_earlier(parts: Sequence[Material]) -> Iterator[str]:
    """The verdict's own sentence tells only of the latest audit's."""
    others = {each for part in parts[1:] for each in part.results.left_out}
    if count := len(
        {each.case for each in others.difference(*(part.results.left_out for part in parts[:1]))}
    ):
        yield f"Its other audits left out {counted(count, 'case')}."
