"""All that can be known before anything is sent: the variants, the flagged notes, the cost and the reach."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from likecases.app.browsing import outcome_names
from likecases.app.forms.starting import SizeForm
from likecases.app.pages.launching import offer
from likecases.app.pages.paging import paged
from likecases.app.pages.site import audit_page, posted, runnable, save, site, to, when_idle
from likecases.app.setup import preview as previews
from likecases.app.workspace import AuditFolder
from likecases.errors import InputError
from likecases.jobs.audit.page import prospects
from likecases.jobs.audit.study_plan import planned_outcomes

pages = Blueprint("checking", __name__, url_prefix="/audits/<audit:audit>")

_NOTES_A_PAGE = 10


@pages.route("/check", methods=["GET", "POST"])
@when_idle
def check(audit: AuditFolder) -> ResponseReturnValue:
    choices = runnable(audit)
    size = SizeForm(sent := posted(), obj=choices)
    if sent and choices and size.validate():
        save(audit, choices.model_copy(update=size.data))
        return to(".check", audit=audit, _anchor="size")
    values: dict[str, Any] = {"size": size if choices else None, "problem": None}
    try:
        shown = previews.preview(site().workspace, audit)
        if not (shown.setup and shown.checked):
            return to(".flagged", audit=audit)
        case = paged(len(shown.setup.cases), 1, "case")
        steps = list(previews.prompts(shown.setup, shown.setup.cases[case.number - 1]))
    except InputError as error:
        return audit_page("check.html", audit, **values | {"problem": str(error)})
    counts = shown.checked
    names = outcome_names(planned_outcomes(shown.found.study))
    return audit_page(
        "check.html",
        audit,
        **values,
        counts=counts,
        case=case,
        case_id=shown.setup.cases[case.number - 1].id,
        steps=steps,
        unsettled=len(shown.unsettled),
        destinations=list(previews.destinations(shown)),
        cost=previews.cost(shown),
        grading=[prospects.grading(each) for each in counts.grading],
        prospects=prospects.told(counts.prospects, lambda name: f"“{names[name]}”"),
        assumptions=prospects.assumptions(counts.prospects),
        **offer(audit, shown.found),
    )


@pages.route("/flagged", methods=["GET", "POST"])
@when_idle
def flagged(audit: AuditFolder) -> ResponseReturnValue:
    choices = runnable(audit)
    shown = previews.preview(site().workspace, audit)
    page = paged(len(shown.unsettled), _NOTES_A_PAGE)
    if request.method == "POST" and choices:
        if request.form.get("shown") != audit.version:
            raise InputError(
                "The set-up has changed since those notes were shown. Read them again, under Check."
            )
        seen, ticked = request.form.getlist("seen"), request.form.getlist("accept")
        accepted = [
            *(each for each in choices.accepted if each not in seen),
            *(e for e in seen if e in ticked),
        ]
        save(audit, choices.model_copy(update={"accepted": sorted(accepted)}))
        return (
            to(".flagged", audit=audit, page=page.number + 1) if page.has_next else to(".check", audit=audit)
        )
    notes = [previews.flagged_note(shown, case) for case in shown.unsettled[page.rows]]
    return audit_page(
        "flagged.html", audit, notes=notes, page=page, choices=choices, is_all=shown.setup is None
    )
