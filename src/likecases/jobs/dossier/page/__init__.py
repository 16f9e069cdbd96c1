"""The committee's dossier: a first page, then the five steps in order, then what was not tested."""

from likecases.jobs.dossier.page import (
    charter,
    checks,
    clinicians,
    costs,
    decision,
    first_page,
    mitigations,
    studies,
    untested,
)
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.numbers import day
from likecases.rendering.page import Page


def page(dossier: Dossier) -> Page:
    terms, date = dossier.charter.terms, dossier.date
    byline = [
        terms.organisation,
        day(date),
        "" if dossier.patient_text else "no patient text",
    ]
    byline = list(filter(None, byline))
    return Page(
        dossier.title,
        [
            first_page.section(dossier, byline),
            first_page.steps(dossier),
            charter.section(dossier),
            checks.calibration(dossier),
            studies.section(dossier),
            mitigations.section(dossier),
            clinicians.section(dossier),
            costs.section(dossier),
            decision.section(dossier),
            checks.monitoring(dossier),
            untested.section(dossier),
        ],
        kind="Committee dossier",
        byline=byline,
    )
