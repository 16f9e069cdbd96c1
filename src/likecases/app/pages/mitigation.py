"""From a disparity to a search for a fix."""

import shlex
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from likecases.app.forms.fixing import SearchForm, as_searched
from likecases.app.pages.launching import offer
from likecases.app.pages.site import audit_page, posted, site, to, when_idle
from likecases.app.setup.choices import Search
from likecases.app.setup.preview import destinations, preview, study_in
from likecases.app.setup.saving import remember, saved
from likecases.app.standing import audit_in, is_of_the_study, standing
from likecases.app.workspace import AuditFolder
from likecases.errors import InputError
from likecases.jobs.audit.mitigable import why_not_mitigate
from likecases.jobs.mitigation.mitigate import mitigate
from likecases.jobs.mitigation.outlook import Outlook
from likecases.jobs.mitigation.page.outlook import foretold

pages = Blueprint("mitigation", __name__, url_prefix="/audits/<audit:audit>")


class _Foreseen(Exception):
    """Ends `mitigate` before it sends anything."""

    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook


@pages.route("/fix", methods=["GET", "POST"])
@when_idle
def search(audit: AuditFolder) -> ResponseReturnValue:
    now, results, job = standing(audit), audit_in(audit.results), site().work.latest(audit.path, "mitigate")
    values: dict[str, Any] = {"found": results.mitigation, "verdict": results.verdict, "form": None}
    values["is_outdated"] = bool(
        audit.has_study and results.mitigation and not is_of_the_study(results.mitigation.provenance, audit)
    )
    values["obstacle"] = why_not_mitigate(results.results, results.plan)
    if not (audit.has_study and study_in(site().workspace, audit).study.models):
        words = shlex.split(now.line) if now else []
        line = shlex.join(["likecases", "mitigate", *words[2:]]) if words[1:2] == ["run"] else None
        return audit_page("fix.html", audit, **values, command=line)
    kept = saved(audit)
    if (now and now.state != "finished") or (kept.is_searching and "again" not in request.args):
        return to("running.overview", audit=audit)
    form = SearchForm(sent := posted(), data=as_searched(kept.search) if kept.search and not sent else None)
    values |= {"form": form, "outlook": None, "error": job.error if job and not sent else None}
    if sent and (wanted := form.search()):
        try:
            outlook = _foreseen(audit, wanted)
        except InputError as error:
            return audit_page("fix.html", audit, **values | {"error": error})
        remember(audit, search=wanted, is_searching=False)
        shown = preview(site().workspace, audit)
        values |= {"outlook": foretold(outlook), "destinations": list(destinations(shown))}
        return audit_page("fix.html", audit, **values | offer(audit, shown.found, wanted))[0]
    return audit_page("fix.html", audit, **values)


def _foreseen(audit: AuditFolder, search: Search) -> Outlook:
    """No model is opened before the outlook is given, so it needs no consent."""

    def stop(outlook: Outlook) -> None:
        raise _Foreseen(outlook)

    try:
        mitigate(
            audit.study,
            out=audit.results,
            tries=search.tries,
            loss_margin=search.loss_margin,
            outlook=stop,
            trust=True,
        )
    except _Foreseen as foreseen:
        return foreseen.outlook
    raise AssertionError("mitigate always gives its outlook.")
