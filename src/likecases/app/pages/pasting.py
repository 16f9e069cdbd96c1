"""A product with no API: one prompt at a time to copy, and its reply to paste."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from wtforms import Form

from likecases.app import pasted
from likecases.app.forms.cases import UploadForm
from likecases.app.forms.fields import Lines, needed, refuse
from likecases.app.pages.running import launch
from likecases.app.pages.site import audit_page, posted, to, when_idle
from likecases.app.setup.saving import saved
from likecases.app.workspace import AuditFolder, free_path
from likecases.models.manual import BLOCKED
from likecases.results.files import write_files

pages = Blueprint("pasting", __name__, url_prefix="/audits/<audit:audit>")


class ReplyForm(Form):
    reply = Lines("The product's whole reply", needed("Paste the reply, or say that the product gave none."))


@pages.route("/paste", methods=["GET", "POST"])
@when_idle
def paste(audit: AuditFolder) -> ResponseReturnValue:
    if not audit.has_study:
        abort(404)
    waiting, replies, action = pasted.waiting(audit), pasted.pasted(audit), request.form.get("action")
    if not waiting:
        return to("running.overview", audit=audit)
    # Without an id, it is the first that has no reply. With one, a reply can be corrected.
    id_ = request.values.get("id") or next((each for each in waiting if each not in replies), None)
    if id_ and id_ not in waiting:
        return to(".paste", audit=audit)
    form = ReplyForm(posted() if action == "reply" else None, reply=replies.get(id_ or ""))
    upload = UploadForm(posted() if action == "upload" else None)
    if id_ and (action == "blocked" or (action == "reply" and form.validate())):
        reply = BLOCKED if action == "blocked" else form.reply.data or ""
        if reply.split() == waiting[id_]["prompt"].split():
            refuse(form.reply, "That is the prompt itself. Copy the product's reply, and paste that.")
        else:
            pasted.keep(audit, replies | {id_: reply})
            return to(".paste", audit=audit)
    if action == "take" or (action == "upload" and upload.validate()):
        returned = [free_path(audit.path / upload.file.safe_name("replies"))] if upload.file.data else []
        write_files({path.name: upload.file.data.read() for path in returned if upload.file.data}, audit.path)
        launch(audit, is_search=saved(audit).is_searching, returned=returned)
        return to("running.overview", audit=audit)
    upload.file.label.text, upload.file.description = "The filled table", ""
    order = list(replies)
    earlier = order[: order.index(id_)] if id_ in replies else order
    return audit_page(
        "paste.html",
        audit,
        row=waiting[id_] if id_ else None,
        form=form,
        upload=upload,
        done=len(replies),
        total=len(waiting),
        last=earlier[-1] if earlier else None,
    )
