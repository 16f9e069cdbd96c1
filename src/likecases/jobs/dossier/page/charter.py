"""Step 1: who took part, and what they agreed."""

from dataclasses import replace

from likecases.jobs.audit.charter_agreement import named_by
from likecases.jobs.audit.page.first import gaps
from likecases.jobs.audit.page.panels import badge_of
from likecases.jobs.dossier.page.names import subject_of
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import sentences
from likecases.rendering.blocks import (
    Badge,
    Block,
    Callout,
    Facts,
    Figure,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
)
from likecases.rendering.charts.stakeholder_map import stakeholder_map
from likecases.rendering.naming import noun
from likecases.rendering.numbers import MISSING, counted, listed
from likecases.rendering.patients import factor_name
from likecases.study.charter.sheets import Charter, SheetEntry, Stakeholder

_NONE = "There is no charter, so no stakeholders, purpose or tolerance of risk are on record."
_TERMS = (
    "purpose",
    "use",
    "population",
    "alpha",
    "power",
    "risk_tolerance",
    "tolerated_chance",
    "monitoring",
)
_VIEWS = ("motivation", "gains", "conditions", "problems", "mitigations")


def summary(dossier: Dossier) -> str:
    charter = dossier.charter
    if charter == Charter():
        return _NONE
    roles = counted(len({each.role for each in charter.heard}), "role")
    return f"{roles} took part. {roles_missing(charter)}"


def section(dossier: Dossier) -> Section:
    charter, title = dossier.charter, "Step 1: the charter"
    if charter == Charter():
        return Section(title, [Paragraph(f"{_NONE} likecases init --charter writes one to fill in.")])
    blocks: list[Block] = [Facts(_answers(charter.terms, *_TERMS))]
    if charter.hypotheses:
        blocks.append(_hypotheses(dossier))
    blocks.append(Heading("Stakeholders"))
    missing = roles_missing(charter)
    blocks.append(Callout(missing, "caution", "Missing") if charter.missing_roles else Paragraph(missing))
    blocks += _map(charter.heard)
    blocks += [
        Fold(": ".join(filter(None, [each.role, each.who])), [Facts(views)])
        for each in charter.heard
        if (views := _answers(each, *_VIEWS))
    ]
    return Section(title, blocks)


def _hypotheses(dossier: Dossier) -> Table:
    """Each with what stands of it for the models last audited."""
    rows: list[list[str | Badge]] = []
    for row in dossier.charter.hypotheses:
        found = []
        for stands in (each for each in dossier.standing if each.model in dossier.current_models):
            own = dossier.evidence_of(stands)
            kept = replace(
                own.results, findings=tuple(map(own.results.findings.__getitem__, stands.findings))
            )
            found += named_by(row, own.study.title, kept)
        first = next(iter(sentences.gravest_first(found)), None)
        subject = f"{noun(first)} by {factor_name(row.factor)}" if first else subject_of(row, dossier)
        cells = [
            sentences.capitalised(subject),
            MISSING if row.margin is None else f"{row.margin:g}",
            row.hypothesis,
        ]
        if first is None:
            rows.append([*cells, Badge("Not tested", "alert"), ""])
            continue
        whose = f"{sentences.setting(first.model, first.condition)}: " * (len(found) > 1)
        told = gaps.sentence(first) if first.verdict == "disparity" else sentences.headline(first)
        rows.append([*cells, badge_of(first), whose + told])
    return Table(["Gap", "Margin", "Hypothesis", "Verdict", "Result"], rows, "Hypotheses", numeric=[1])


def roles_missing(charter: Charter) -> str:
    if charter.missing_roles:
        return f"No one spoke for these roles: {listed(charter.missing_roles)}."
    return "Every role that the five-step framework calls for was heard."


def _map(voices: tuple[Stakeholder, ...]) -> list[Block]:
    placed = [
        (each.role, each.interest, each.influence) for each in voices if each.interest and each.influence
    ]
    if not placed:
        return []
    caption = "Those at the lower right have most at stake and least say."
    if unplaced := [each.role for each in voices if not (each.interest and each.influence)]:
        caption += f" Not drawn, for want of an interest or an influence: {listed(unplaced)}."
    return [Figure("Stakeholder map", stakeholder_map(placed), caption)]


def _answers(entry: SheetEntry, *names: str) -> list[tuple[str, str]]:
    return [(heading, str(value)) for heading, value in entry.answers(*names)]
