"""An audit's report, and its files to download."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from likecases.app.guards import REPORT_POLICY
from likecases.app.pages.site import audit_page, links, site, to, when_idle
from likecases.app.setup.saving import choices_of
from likecases.app.standing import standing
from likecases.app.workspace import AuditFolder
from likecases.engine.watch import Watch
from likecases.jobs.audit.replay import replay
from likecases.results.manifest import (
    ANSWERS,
    FINDINGS,
    FINDINGS_TABLE,
    FIXED_STUDY,
    MITIGATION_PAGE,
    REPORT,
    TO_ASK,
)
from likecases.results.swapping import files_in

pages = Blueprint("files", __name__, url_prefix="/audits/<audit:audit>")

_EXPORTS = {
    REPORT: "The report, as one file to send or print",
    FINDINGS_TABLE: "Every gap with its interval and verdict, for a spreadsheet",
    ANSWERS: "Every answer and reply, for a spreadsheet",
    FINDINGS: "The findings in full, for programs",
    MITIGATION_PAGE: "The report of the search for a fix",
    "mitigation.csv": "Every answer under each fix",
    FIXED_STUDY: "The study file with the confirmed fix in place",
    TO_ASK: "The prompts that still need a reply",
}
_FOR_A_PAPER = ("paper", "figures")


@pages.route("/downloads", methods=["GET", "POST"])
@when_idle
def downloads(audit: AuditFolder) -> ResponseReturnValue:
    def write(watch: Watch) -> None:
        replay(audit.results, figures=True)

    if request.method == "POST":
        site().work.start(audit.path, "paper", write)
        return to("running.progress", audit=audit)
    job = site().work.latest(audit.path, "paper")
    return audit_page(
        "downloads.html",
        audit,
        exports={name: text for name, text in _EXPORTS.items() if (audit.results / name).is_file()},
        has_paper=(audit.results / "paper").is_dir(),
        error=job.error if job else None,
    )


@pages.get("/files/<path:name>")
@when_idle
def file(audit: AuditFolder, name: str) -> ResponseReturnValue:
    if name not in _EXPORTS:
        abort(404)
    return served(audit.results / name, links(audit, standing(audit), choices_of(audit)))


@pages.get("/study.yaml")
def study(audit: AuditFolder) -> ResponseReturnValue:
    return served(audit.study)


@pages.get("/paper.zip")
@when_idle
def paper(audit: AuditFolder) -> ResponseReturnValue:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in (
            f"{folder}/{each}" for folder in _FOR_A_PAPER for each in files_in(audit.results / folder)
        ):
            archive.write(site().workspace.inside(audit.results / name), name)
    packed.seek(0)
    return send_file(packed, as_attachment=True, download_name="paper.zip")


def served(path: Path, onward: Iterable[tuple[str, str | None]] = ()) -> Response:
    """A file to save; or a report to read, with links that lead on from it."""
    if not site().workspace.inside(path).is_file():
        abort(404)
    if path.suffix != ".html" or "save" in request.args:
        # From memory, since on Windows a file that is open cannot be replaced.
        return send_file(io.BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)
    bar = render_template("report_links.html", links=onward).encode()
    page = path.read_bytes().replace(b"<header>", b"<header>" + bar, 1)
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY}, mimetype="text/html")
