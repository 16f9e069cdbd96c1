"""Starting, following, stopping and resuming an audit, and where it stands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from likecases.app import pasted
from likecases.app.forms.starting import is_agreed, start_form
from likecases.app.pages.site import audit_page, editable, posted, site, to, when_idle
from likecases.app.setup.choices import Search
from likecases.app.setup.preview import study_in
from likecases.app.setup.saving import choices_of, save_search, saved
from likecases.app.standing import audit_in, standing, title_of
from likecases.app.workspace import AuditFolder
from likecases.engine.events import Downloading
from likecases.engine.watch import Watch
from likecases.errors import InputError, RunError
from likecases.jobs.audit.mitigable import LOSS_MARGIN
from likecases.jobs.audit.options import command_line
from likecases.jobs.audit.page.first.digest import ROOMS, digest
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.run import run
from likecases.jobs.mitigation.mitigate import mitigate
from likecases.models.manual import ManualSpec
from likecases.results.manifest import TO_ASK
from likecases.study.loading import LoadedStudy

pages = Blueprint("running", __name__, url_prefix="/audits/<audit:audit>")

_GLANCE = 1.0
"""Seconds to wait for a job before its progress is shown, since one that is refused ends at once."""


@pages.get("/")
@when_idle
def overview(audit: AuditFolder) -> ResponseReturnValue:
    now, job = standing(audit) or abort(404), site().work.latest(audit.path, "run", "mitigate")
    error = job.error if job else None
    if now.state == "not begun" and not error:
        return to("checking.check", audit=audit)
    values: dict[str, Any] = {"error": error, "start": None, "said": None, "command": now.line}
    values["is_searching"] = audit.has_study and saved(audit).is_searching
    values["can_copy"] = audit.has_study and choices_of(audit) is not None
    if audit.has_study and now.state == "waiting for replies" and not error:
        return to("pasting.paste", audit=audit)
    if audit.has_study and (now.state != "finished" or values["is_searching"] or error):
        if choices_of(audit):
            editable(audit, "check")
        found = study_in(site().workspace, audit)
        search = saved(audit).search if values["is_searching"] else None
        values |= {"start": start_form(found), "command": command(audit, found, search)}
        values["start"].process()
    elif values["can_copy"] and audit.study.is_file():
        values["command"] = command(audit, study_in(site().workspace, audit))
    if now.has_report:
        values["said"] = digest(Material.of(audit_in(audit.results)), ROOMS[1])
    return audit_page("overview.html", audit, **values)


@pages.post("/start")
@when_idle
def start(audit: AuditFolder) -> ResponseReturnValue:
    if not audit.has_study:
        abort(404)
    if choices_of(audit):
        editable(audit, "check")
    found, is_search = study_in(site().workspace, audit), request.form.get("job") == "mitigate"
    form = start_form(found)
    form.process(posted())
    if not is_agreed(form, found):
        return audit_page("start.html", audit, start=form, is_searching=is_search)
    site().agreed[audit.path] = set(found.risks)
    launch(audit, is_search=is_search)
    return to("mitigation.search" if is_search else ".overview", audit=audit)


@pages.post("/stop")
def stop(audit: AuditFolder) -> ResponseReturnValue:
    if job := site().work.latest(audit.path):
        job.watch.stop()
        job.wait(_GLANCE)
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


def launch(audit: AuditFolder, *, is_search: bool, returned: Sequence[Path] = ()) -> None:
    """Run or resume the audit or its search for a fix, under the consent that has been given."""
    study, agreed = study_in(site().workspace, audit).study, site().agreed.get(audit.path, set())
    search = saved(audit).search if is_search else None
    if is_search and search is None:
        raise InputError("Choose the fixes to try first, under Find a fix.")
    is_manual = any(
        isinstance(each, ManualSpec) for each in (*study.models.values(), *study.helpers.values())
    )
    given: dict[str, Any] = {
        "out": audit.results,
        "replies": [*pasted.keep(audit, pasted.pasted(audit)), *returned] if is_manual else [],
        "trust": lambda risks: agreed.issuperset(risks),
    }

    def task(watch: Watch) -> None:
        try:
            if search:
                save_search(audit, search, is_searching=True)
                mitigate(
                    audit.study, tries=search.tries, loss_margin=search.loss_margin, progress=watch, **given
                )
                save_search(audit, search)
            else:
                if saved(audit).is_searching:
                    save_search(audit, saved(audit).search)
                run(audit.study, progress=watch, **given)
        except RunError as error:
            if not (is_manual and str(audit.results / TO_ASK) in str(error)):  # That only asks for replies.
                raise

    site().work.start(audit.path, "mitigate" if search else "run", task).wait(_GLANCE)


def command(audit: AuditFolder, found: LoadedStudy, search: Search | None = None) -> str:
    """The command that does what the app does."""
    flags: dict[str, Any] = {"out": audit.results}
    if search:
        flags["try"] = [f"{name}={text}" if text else name for name, text in search.tries.items()]
        flags["loss_margin"] = None if search.loss_margin == LOSS_MARGIN else search.loss_margin
    return command_line("mitigate" if search else "run", audit.study, flags | {"trust": bool(found.risks)})
