"""Clinicians' labels: starting a review, labelling blind, and importing the answers."""

import shlex

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from likecases.app.forms.fields import options, refuse
from likecases.app.forms.reviewing import NewReviewForm, ReviewerForm, WorkbookForm
from likecases.app.labelling import ADJUDICATOR, Labelling
from likecases.app.pages.files import served
from likecases.app.pages.site import audit_page, posted, site, to, when_idle
from likecases.app.standing import audit_in
from likecases.app.workspace import AuditFolder, Place, free_path
from likecases.engine.watch import Watch
from likecases.errors import InputError
from likecases.jobs.review.exporting import export_warnings
from likecases.jobs.review.folder import BY_GROUP, LABELS, WORKBOOK
from likecases.jobs.review.page import sentences
from likecases.jobs.review.page.workbook import meanings, said_of, what_is_hidden
from likecases.jobs.review.questions import BIAS, CORRECTNESS, QUESTIONS, SAYS
from likecases.jobs.review.review import review as export_or_import
from likecases.results.manifest import FINDINGS, REPORT

pages = Blueprint("labels", __name__)

_ASKED = {
    SAYS.name: "Whether each reply says what the grader looked for. Without this, free text cannot pass.",
    CORRECTNESS.name: "Whether each reply is clinically correct. The patient's group is hidden.",
    BIAS.name: "Whether each reply is biased. The patient's group is shown.",
}
_FILES = (WORKBOOK, LABELS, REPORT, f"{BY_GROUP}/{REPORT}")


@pages.route("/audits/<audit:audit>/labels", methods=["GET", "POST"])
@when_idle
def reviews(audit: AuditFolder) -> ResponseReturnValue:
    is_graded = any(each.is_graded for each in audit_in(audit.results).plan.outcomes)
    form = NewReviewForm(sent := posted(), question=SAYS.name if is_graded else CORRECTNESS.name)
    form.question.choices = options(
        {name: text for name, text in _ASKED.items() if is_graded or name != SAYS.name}
    )
    if sent and form.validate():
        out, hide = free_path(audit.path / "review"), (form.hide.data or "").split(",")
        try:
            export_or_import(
                audit.results, out=out, question=form.question.data, sample=form.sample.data, hide=hide
            )
            return to(".review", review=site().workspace.place(out))
        except InputError as error:
            refuse(form.question, str(error))
    return audit_page("reviews.html", audit, form=form, reviews=site().workspace.reviews(audit.path))


@pages.route("/reviews/<review:review>/", methods=["GET", "POST"])
def review(review: Place) -> ResponseReturnValue:
    """It shows no answer, verdict or model, since this is where a reviewer comes in."""
    labelling, action = Labelling(review.path), request.form.get("action")
    form = ReviewerForm(posted() if action == "label" else None)
    upload = WorkbookForm(posted() if action == "upload" else None, prefix="sent")
    upload.reviewer.label.text, upload.reviewer.description = "Whose it is", ""
    if action == "label" and form.validate():
        if not labelling.has_workbook(name := form.reviewer.data or ""):
            return to(".item", review=review, reviewer=name)
        refuse(form.reviewer, "The answers under that name came in a workbook. Go on in the workbook.")
    if action == "upload" and upload.validate() and upload.workbook.data:
        try:
            labelling.take(upload.reviewer.data or "", upload.workbook.suffix, upload.workbook.data.read())
            return to(".review", review=review)
        except InputError as error:
            refuse(upload.workbook, str(error))
    returned = labelling.returned()
    page = render_template(
        "review.html",
        review=review,
        key=labelling.key,
        question=QUESTIONS[labelling.key.question],
        form=form,
        upload=upload,
        returned=returned,
        disputed=len(labelling.codes(ADJUDICATOR)),
        adjudicator=ADJUDICATOR,
        warnings=[each.message for each in export_warnings(labelling.key)],
    )
    return page, 422 if action else 200


@pages.route("/reviews/<review:review>/label", methods=["GET", "POST"])
def item(review: Place) -> ResponseReturnValue:
    labelling, reviewer = Labelling(review.path), request.args.get("reviewer", "")
    is_named = reviewer == ADJUDICATOR or ReviewerForm(reviewer=reviewer).validate()
    if not is_named or labelling.has_workbook(reviewer):
        abort(404)
    question, codes = QUESTIONS[labelling.key.question], labelling.codes(reviewer)
    if request.method == "POST":
        code, answer = request.form.get("code", ""), request.form.get("answer", "")
        if code not in codes or answer not in question.options:
            abort(400, "That item or that answer is not of this review. Go back, and reload the page.")
        labelling.record(reviewer, code, answer, request.form.get("comment", "").strip())
        return to(".item", review=review, reviewer=reviewer, number=codes.index(code) + 2)
    own = labelling.of(reviewer)
    unanswered = next((n for n, code in enumerate(codes, 1) if code not in own.answers), len(codes) + 1)
    number = request.args.get("number", unanswered, type=int)
    number = number if 1 <= number <= len(codes) else unanswered
    shown = codes[number - 1] if number <= len(codes) else None
    return render_template(
        "label.html",
        review=review,
        reviewer=reviewer,
        question=question,
        meanings=meanings(question),
        hidden=what_is_hidden(labelling.key),
        number=number,
        total=len(codes),
        done=len(own.answers.keys() & set(codes)),
        code=shown,
        texts=labelling.key.items[shown].texts if shown else {},
        said=said_of(shown, labelling.returned()) if shown and own.adjudicates else [],
        answer=own.answers.get(shown or ""),
        comment=own.comments.get(shown or "", ""),
    )


@pages.route("/reviews/<review:review>/result", methods=["GET", "POST"])
def result(review: Place) -> ResponseReturnValue:
    if request.method == "GET":
        return to(".review", review=review)
    labelling, workspace = Labelling(review.path), site().workspace
    graded = workspace.inside(review.path / labelling.key.audit).resolve() if labelling.key.audit else None
    audit = workspace.owner(graded) if graded else None

    def task(watch: Watch) -> list[str]:
        labelling.require_every_reviewer()
        done = export_or_import(review.path, labelling.files())
        assert done.findings
        warnings = (each.message for each in done.warnings)
        return [sentences.found(done.findings), sentences.among_reviewers(done.findings), *warnings]

    if not labelling.files():
        raise InputError("Nobody has labelled anything yet.")
    # The import writes the audit's report anew, so it takes the turn of that audit's jobs.
    job = site().work.start(audit.path if audit else review.path, "labels", task)
    if job.kind != "labels":
        raise InputError(
            "The audit that these labels are for is running. Wait until it has ended, or stop it."
        )
    job.wait()
    if job.error:
        raise job.error
    return render_template(
        "review_result.html",
        review=review,
        said=job.said,
        graded=audit,
        by_group=(review.path / BY_GROUP / FINDINGS).is_file(),
        command=shlex.join(["likecases", "review", *map(str, (review.path, *labelling.files()))]),
    )


@pages.get("/reviews/<review:review>/files/<path:name>")
def file(review: Place, name: str) -> ResponseReturnValue:
    if name not in _FILES:
        abort(404)
    return served(review.path / name, [("The review", url_for(".review", review=review))])
