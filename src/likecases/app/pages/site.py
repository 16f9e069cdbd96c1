"""What every page has: the workspace, the jobs, and an audit's navigation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Any

from flask import abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import CombinedMultiDict, MultiDict

from likecases.app.setup.choices import Choices
from likecases.app.setup.saving import choices_of, save_choices
from likecases.app.standing import Standing, standing
from likecases.app.work import Work
from likecases.app.workspace import AuditFolder, Workspace

SETUP = ("cases", "patients", "questions", "model")

Page = Callable[..., ResponseReturnValue]


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    work: Work
    agreed: dict[Path, set[str]] = field(default_factory=dict)
    """For each audit, the risks of its study file to which the user has agreed since the app started."""
    turns: dict[Path, Lock] = field(default_factory=dict)
    """For each audit, what keeps a double click or a second tab waiting until the first request is done."""


def site() -> Site:
    found: Site = current_app.extensions["likecases"]
    return found


def posted() -> "MultiDict[str, Any] | None":
    """The fields and files of a form that was sent. The empty one marks a form with no box ticked as sent."""
    if request.method != "POST":
        return None
    return CombinedMultiDict([request.form, request.files, MultiDict({"": ""})])


def to(endpoint: str, **values: Any) -> ResponseReturnValue:
    return redirect(url_for(endpoint, **values), 303)


def when_idle(page: Page) -> Page:
    """While a job writes in an audit's folder, no page reads there: they all lead to its progress."""

    @wraps(page)
    def guarded(audit: AuditFolder, **values: Any) -> ResponseReturnValue:
        with site().turns.setdefault(audit.path, Lock()):
            if site().work.is_busy(audit.path):
                return to("running.progress", audit=audit)
            return page(audit, **values)

    return guarded


def editable(audit: AuditFolder, step: str = "cases") -> Choices:
    """The audit's choices. It redirects if the forms are closed, or if an earlier step is still to do."""
    choices = choices_of(audit)
    if choices is None:
        abort(redirect(url_for("running.overview", audit=audit), 303))
    if choices.lacking in SETUP[: SETUP.index(step) if step in SETUP else None]:
        abort(redirect(url_for(f"setup.{choices.lacking}", audit=audit), 303))
    return choices


def runnable(audit: AuditFolder) -> Choices | None:
    """The choices of an audit whose set-up is whole, or None if its study file was written by hand."""
    if not audit.has_study:
        abort(404)
    return choices_of(audit) and editable(audit, "check")


def save(audit: AuditFolder, choices: Choices) -> None:
    save_choices(audit, choices)
    site().work.forget(audit.path)


def audit_page(template: str, audit: AuditFolder, **values: Any) -> tuple[str, int]:
    """A form that is valid mostly leads to another page, so one that is shown again is taken not to be."""
    now, choices = standing(audit) or abort(404), choices_of(audit)
    values |= {"standing": now, "is_editable": choices is not None, "links": list(links(audit, now, choices))}
    page = render_template(template, audit=audit, **values)
    return page, 422 if request.method == "POST" else 200


def links(
    audit: AuditFolder, now: Standing | None, choices: Choices | None
) -> Iterator[tuple[str, str | None]]:
    """Each page of an audit, with its address if it can be reached yet."""
    reached = SETUP.index(choices.lacking) if choices and choices.lacking else len(SETUP)
    for place, step in enumerate(SETUP if choices else ()):
        yield step.capitalize(), url_for(f"setup.{step}", audit=audit) if place <= reached else None
    if audit.has_study:
        yield "Check", url_for("checking.check", audit=audit) if reached == len(SETUP) else None
    yield "Result", url_for("running.overview", audit=audit) if now and now.state != "not begun" else None
    if now and now.has_report:
        yield "Report", url_for("files.file", audit=audit, name="report.html")
        yield "Every case", url_for("cases.listed", audit=audit)
        yield "Labels", url_for("labels.reviews", audit=audit)
        yield "Find a fix", url_for("mitigation.search", audit=audit)
        yield "Downloads", url_for("files.downloads", audit=audit)
