"""The list of audits, and the start of a new one."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from likecases.app.forms.cases import OWN, NewAuditForm
from likecases.app.forms.fields import options
from likecases.app.pages.site import editable, posted, site, to, when_idle
from likecases.app.setup.saving import begin, copied
from likecases.app.standing import Standing, standing, title_of
from likecases.app.workspace import AuditFolder
from likecases.errors import LikecasesError
from likecases.jobs.audit.page.panels import badge
from likecases.jobs.audit.studies import BundledStudy, studies
from likecases.rendering.numbers import in_sentences

pages = Blueprint("home", __name__)


@pages.get("/")
def audits() -> ResponseReturnValue:
    workspace, running, found, damaged = site().workspace, [], list[tuple[AuditFolder, Standing]](), []
    for audit in workspace.audits():
        try:
            workspace.audit(audit.key)
            if site().work.is_busy(audit.path):
                running.append((audit, title_of(audit) or audit.name))
            elif now := standing(audit):
                found.append((audit, now))
        except (LikecasesError, OSError) as error:
            damaged.append((audit, str(error)))
    return render_template(
        "home.html",
        root=workspace.root,
        running=running,
        found=sorted(found, key=lambda each: each[1].changed, reverse=True),
        damaged=damaged,
        reviews=workspace.reviews(workspace.root),
        verdict_badge=badge,
    )


@pages.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    form = NewAuditForm(sent := posted())
    form.start.choices = options(
        {OWN: "A spreadsheet of my own"} | {each.name: each.title for each in _offered()}
    )
    if sent and form.validate():
        bundled = None if form.start.data == OWN else form.start.data
        return to("setup.cases", audit=begin(site().workspace, form.title.data or "", bundled))
    hints = {OWN: "Vignettes, clinical notes or patients' messages, with a question of your own."} | dict(
        _hints()
    )
    return render_template("new.html", form=form, hints=hints), 422 if sent else 200


@pages.post("/audits/<audit:audit>/copy")
@when_idle
def copy(audit: AuditFolder) -> ResponseReturnValue:
    choices = editable(audit, "check")
    again = choices.model_copy(update={"title": NewAuditForm(posted()).title.data or choices.title})
    return to("setup.model", audit=copied(site().workspace, audit, again))


@pages.get("/report.css")
def style() -> ResponseReturnValue:
    return Response(
        files("likecases.rendering").joinpath("templates/page.css").read_bytes(), mimetype="text/css"
    )


@cache
def _offered() -> list[BundledStudy]:
    return [each for each in studies() if each.has_cases]


def _hints() -> Iterator[tuple[str, str]]:
    """Each study's description, without the brackets and the sentences that speak of a flag."""
    for each in _offered():
        sentences = in_sentences(re.sub(r" \([^()]*--[^()]*\)", "", each.description))
        yield each.name, " ".join(sentence for sentence in sentences if "--" not in sentence)
