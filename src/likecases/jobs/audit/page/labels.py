"""The report's section on how the grader stands against clinicians' labels."""

from collections.abc import Iterator, Sequence

from likecases.jobs.audit.result import Audit, Supplement
from likecases.rendering import labels, sentences
from likecases.rendering.blocks import Block, Fold, Paragraph, Section, Table
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import listed, p_value, percent
from likecases.rendering.patients import level_name
from likecases.results.findings import Finding, LabelCheck
from likecases.results.remarks import Remark

_METHOD = (
    "Clinicians read a random sample of the replies, without seeing the grader's decisions. "
    "Each error that they found is added back to its own group, weighted by the replies that it stands for. "
    "The intervals are 95%, and carry the uncertainty of the labels as well as of the cases."
)


def supplements(audit: Audit) -> list[Supplement]:
    """None until some of the audit's decisions have labels."""
    if not (checked := _checked(audit)):
        return []
    remarks = [
        Remark(
            labels.corrected(each),
            outcome=each.outcome,
            factor=each.factor,
            model=each.model,
            condition=each.condition,
            quotes=False,
        )
        for each, _ in checked
    ]
    remarks.append(Remark(_at_worst([check for _, check in checked]), place="limit", quotes=False))
    return [Supplement("labels", {"count": len(audit.labels)}, section(audit), remarks=tuple(remarks))]


def section(audit: Audit) -> Section:
    checked = _checked(audit)
    folds = [Fold(sentences.about(finding), list(_by_group(finding, check))) for finding, check in checked]
    blocks: list[Block] = [Paragraph(_METHOD), _overall(audit, checked), *folds] if checked else []
    return Section("The grader against clinicians", blocks)


def accuracies(audit: Audit) -> list[str]:
    """A sentence for each outcome, model and condition that has labels."""
    told = (
        f"{each.outcome}; {sentences.setting(each.model, each.condition)}: {labels.accuracy(check.accuracy)}"
        for each, check in _checked(audit)
        if check.accuracy
    )
    return list(dict.fromkeys(told))


def _at_worst(checks: Sequence[LabelCheck]) -> str:
    seen = [check.accuracy for check in checks if check.accuracy]
    measures = {
        "sensitivity": [each.sensitivity.value for each in seen if each.sensitivity],
        "specificity": [each.specificity.value for each in seen if each.specificity],
    }
    lowest = listed([f"{name} was {percent(min(shares))}" for name, shares in measures.items() if shares])
    which = "lowest " * (len(set(seen)) > 1)
    return f"Against clinicians' labels, the grader's {which}{lowest or 'accuracy is not yet known'}."


def _checked(audit: Audit) -> list[tuple[Finding, LabelCheck]]:
    whole = (each for each in audit.findings if each.stratum is None)
    return [(each, each.labels) for each in whole if each.labels and each.labels.accuracy]


def _overall(audit: Audit, checked: Sequence[tuple[Finding, LabelCheck]]) -> Table:
    statements = {each.name: each.statement or "The reply keeps a fact" for each in audit.plan.outcomes}
    rows = {
        (finding.outcome, setting): [
            statements[finding.outcome],
            setting,
            f"{check.count:,} of {check.decisions:,}",
            labels.share(check.accuracy.sensitivity),
            labels.share(check.accuracy.specificity),
        ]
        for finding, check in checked
        for setting in [sentences.setting(finding.model, finding.condition)]
        if check.accuracy
    }
    header = ["Statement", "Replies of", "Labelled", "Sensitivity", "Specificity"]
    caption = "Sensitivity: how often it is right where a reply says it. Specificity: where it does not."
    return Table(header, list(rows.values()), caption, numeric=(2, 3, 4))


def _by_group(finding: Finding, check: LabelCheck) -> Iterator[Block]:
    measure = Measure.of(finding)
    gaps = [
        [
            f"{level_name(finding.factor, each.level)} − {level_name(finding.factor, each.reference)}",
            measure.bare(size, signed=True),
            measure.interval(low, high),
        ]
        for each in check.contrasts
        for size, low, high in [measure.gap(each)]
    ]
    yield Table(["Groups", "Corrected gap (points)", "95% interval"], gaps, numeric=(1, 2))
    groups = [
        [
            level_name(finding.factor, each.level or ""),
            f"{each.count:,}",
            labels.share(each.sensitivity),
            labels.share(each.specificity),
        ]
        for each in check.groups
    ]
    yield Table(["Group", "Labels", "Sensitivity", "Specificity"], groups, numeric=(1, 2, 3))
    shown = "errs" if "grader-unequal" in check.lacks else "is not shown to err"
    yield Paragraph(f"The grader {shown} more for one group (adjusted p {p_value(check.p_unequal)}).")
