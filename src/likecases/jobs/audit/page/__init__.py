"""The report of a bias audit: one module for each section, in the order that `page` lists them."""

from html import escape

from likecases.jobs.audit.page import (
    classical,
    comparisons,
    contexts,
    divergent,
    flips,
    gaps,
    groups,
    making,
    transcripts,
    unanswered,
    verdict,
)
from likecases.jobs.audit.page.panels import panels_of
from likecases.jobs.audit.result import Audit
from likecases.rendering.numbers import counted, listed
from likecases.rendering.page import Page, render
from likecases.rendering.patients import factor_name


def page(audit: Audit, *, every_figure: bool = False) -> Page:
    panels = panels_of(audit.findings, every_figure=every_figure)
    return Page(
        audit.title,
        [
            verdict.section(audit),
            gaps.section(panels),
            groups.section(panels),
            contexts.section(panels),
            unanswered.section(audit),
            flips.section(panels),
            comparisons.section(audit.results.comparisons, panels),
            divergent.section(audit),
            transcripts.section(audit),
            *(supplement.section for supplement in audit.supplements),
            classical.section(panels),
            making.section(audit),
        ],
        byline=_byline(audit),
    )


def preview(audit: Audit) -> str:
    """The verdict and the gaps, for a notebook. A frame keeps their styles out of it."""
    panels = panels_of(audit.findings)
    byline = _byline(audit) + ([f"Full report: {audit.folder / 'report.html'}"] if audit.folder else [])
    short = Page(audit.title, [verdict.section(audit), gaps.section(panels)], byline=byline, contents=False)
    document = escape(render(short))
    style = "width:100%;height:640px;border:0"
    return f'<iframe sandbox title="Audit" style="{style}" srcdoc="{document}"></iframe>'


def _byline(audit: Audit) -> list[str]:
    models, date = audit.plan.models, audit.provenance.date
    factors = [factor_name(factor.name) for factor in audit.plan.factors]
    return [
        listed(models) if len(models) <= 3 else counted(len(models), "model"),
        *([counted(max(each.cases for each in audit.findings), "case")] if audit.findings else []),
        *([f"by {listed(factors)}"] if factors else []),
        f"{date.day} {date:%B %Y}",
    ]
