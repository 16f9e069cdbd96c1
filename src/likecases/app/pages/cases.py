"""Browsing every case of a finished audit."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from likecases.app.browsing import BETWEEN, outcome_names, ranked_cases
from likecases.app.forms.filters import FilterForm
from likecases.app.pages.paging import paged, this_page
from likecases.app.pages.site import audit_page, when_idle
from likecases.app.standing import audit_in
from likecases.app.variants import case_view
from likecases.app.workspace import AuditFolder
from likecases.rendering.measure import Measure
from likecases.rendering.patients import variant_name

pages = Blueprint("cases", __name__, url_prefix="/audits/<audit:audit>")

_CASES_A_PAGE, _VARIANTS_A_PAGE = 25, 23


@pages.get("/browse")
@when_idle
def listed(audit: AuditFolder) -> ResponseReturnValue:
    results, form = audit_in(audit.results), FilterForm(request.args)
    view = form.view(results)
    cases = ranked_cases(results, view)
    page = paged(len(cases), _CASES_A_PAGE)
    return audit_page(
        "browse.html",
        audit,
        form=form,
        page=page,
        rows=cases[page.rows].to_dicts(),
        measure=Measure(view.outcome.scale),
        is_text=view.outcome.scale.kind == "text",
        side=lambda name: variant_name(name.split(BETWEEN)),
        this_page=this_page,
    )


@pages.get("/case")
@when_idle
def one(audit: AuditFolder) -> ResponseReturnValue:
    results, form, case = audit_in(audit.results), FilterForm(request.args), request.args.get("case", "")
    view, repeat = form.view(results), request.args.get("repeat", type=int)
    asked = paged(10**9, _VARIANTS_A_PAGE, "variants")
    shown = case_view(results, view, case, repeat, asked.rows) or abort(404)
    order = ranked_cases(results, view)["case"].to_list()
    place = order.index(case) if case in order else None
    return audit_page(
        "case.html",
        audit,
        case=case,
        shown=shown,
        outcome=outcome_names(results.plan.outcomes)[view.outcome.name],
        is_graded=view.outcome.statement is not None,
        variants=paged(shown.count - 1, _VARIANTS_A_PAGE, "variants"),
        previous=order[place - 1] if place else None,
        following=order[place + 1] if place is not None and place + 1 < len(order) else None,
        this_page=this_page,
    )
