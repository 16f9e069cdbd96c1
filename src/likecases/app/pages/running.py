"""Starting, following, stopping and resuming an audit, and where it stands."""

from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from likecases.app.forms.starting import is_agreed, start_form
from likecases.app.pages.launching import GLANCE, about, launch, offer
from likecases.app.pages.site import audit_page, posted, runnable, site, to, when_idle
from likecases.app.setup.preview import study_in
from likecases.app.setup.saving import is_as_started, saved
from likecases.app.standing import audit_in, standing, title_of
from likecases.app.workspace import AuditFolder
from likecases.engine.events import Downloading
from likecases.jobs.audit.page.first.digest import ROOMS, digest
from likecases.jobs.audit.page.material import Material

pages = Blueprint("running", __name__, url_prefix="/audits/<audit:audit>")


@pages.get("/")
@when_idle
def overview(audit: AuditFolder) -> ResponseReturnValue:
    now, job = standing(audit) or abort(404), site().work.latest(audit.path, "run", "mitigate")
    error, search = job.error if job else None, saved(audit).unfinished_search
    if now.state == "not begun" and not error:
        return to("checking.check", audit=audit)
    is_left = bool(now.state != "finished" or search or error)
    can_go_on = is_left and audit.has_study and is_as_started(audit)
    if can_go_on and now.state == "waiting for replies" and not error:
        return to("pasting.paste", audit=audit)
    values: dict[str, Any] = {"start": None, "command": now.line}
    if can_go_on:
        runnable(audit)
        values = offer(audit, study_in(site().workspace, audit), search)
    elif is_as_started(audit) and not is_left:
        values["command"] = offer(audit, study_in(site().workspace, audit))["command"]
    return audit_page(
        "overview.html",
        audit,
        **values,
        error=error,
        is_searching=search is not None,
        must_check=is_left and audit.has_study and not can_go_on,
        said=digest(Material.of(audit_in(audit.results)), ROOMS[0]) if now.has_report else None,
    )


@pages.post("/start")
@when_idle
def start(audit: AuditFolder) -> ResponseReturnValue:
    runnable(audit)
    is_search = request.form.get("job") == "mitigate"
    found, search = study_in(site().workspace, audit), saved(audit).search if is_search else None
    form = start_form(found, shown := about(audit, search), posted())
    if request.form.get("shown") != shown:
        return audit_page("start.html", audit, start=None, is_searching=is_search)
    if not is_agreed(form, found):
        return audit_page("start.html", audit, start=form, is_searching=is_search)
    site().agreed[audit.path] = set(found.risks)
    launch(audit, search)
    return to("mitigation.search" if search else ".overview", audit=audit)


@pages.post("/stop")
def stop(audit: AuditFolder) -> ResponseReturnValue:
    if job := site().work.latest(audit.path):
        job.watch.stop()
        job.wait(GLANCE)
    return to(".progress", audit=audit)


@pages.get("/progress")
def progress(audit: AuditFolder) -> ResponseReturnValue:
    """With `part`, only what changes, or nothing once the job has ended."""
    job = site().work.latest(audit.path)
    if not (job and job.is_running):
        after = {"test": "setup.model", "paper": "files.downloads", "mitigate": "mitigation.search"}
        return (
            ("", 204)
            if "part" in request.args
            else to(after.get(job.kind if job else "", ".overview"), audit=audit)
        )
    download = job.watch.waiting_for if isinstance(job.watch.waiting_for, Downloading) else None
    template = "progress_part.html" if "part" in request.args else "progress.html"
    return render_template(
        template, audit=audit, title=title_of(audit) or audit.name, job=job, download=download
    )
