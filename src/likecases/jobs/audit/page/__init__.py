"""The report of a bias audit: one module for each section, in the order that `page` lists them."""

from html import escape

from likecases.jobs.audit.page import (
    classical,
    comparisons,
    contexts,
    divergent,
    first,
    flips,
    gaps,
    groups,
    making,
    transcripts,
    unanswered,
    verdict,
)
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.page.panels import panels_of
from likecases.jobs.audit.result import Audit
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import counted, day, listed
from likecases.rendering.page import Page, render
from likecases.rendering.patients import factor_name


def page(audit: Audit, *, every_figure: bool = False) -> Page:
    panels = panels_of(audit.findings, every_figure=every_figure)
    material, byline = Material.of(audit), _byline(audit)
    return Page(
        audit.title,
        [
            first.section(material, audit.title, byline),
            comparisons.section(material),
            verdict.section(material),
            gaps.section(panels),
            groups.section(panels),
            contexts.section(panels),
            unanswered.section(audit),
            flips.section(panels),
            divergent.section(audit),
            transcripts.section(audit),
            *(supplement.section for supplement in audit.supplements),
            classical.section(panels),
            making.section(audit),
        ],
        byline=byline,
    )


def preview(audit: Audit) -> str:
    """The verdict and the gaps, for a notebook. A frame keeps their styles out of it."""
    panels = panels_of(audit.findings)
    byline = _byline(audit) + ([f"Full report: {audit.folder / 'report.html'}"] if audit.folder else [])
    sections = [first.section(Material.of(audit), audit.title, byline), gaps.section(panels)]
    short = Page(audit.title, sections, byline=byline, contents=False)
    document = escape(render(short))
    style = "width:100%;height:640px;border:0"
    return f'<iframe sandbox title="Audit" style="{style}" srcdoc="{document}"></iframe>'


def _byline(audit: Audit) -> list[str]:
    models, date = audit.plan.models, audit.provenance.date
    factors = [clipped(factor_name(factor.name), 40) for factor in audit.plan.factors]
    return [
        listed([clipped(each, 48) for each in models]) if len(models) <= 3 else counted(len(models), "model"),
        *([counted(max(each.cases for each in audit.findings), "case")] if audit.findings else []),
        *([f"by {listed(factors, most=6)}"] if factors else []),
        day(date),
    ]
