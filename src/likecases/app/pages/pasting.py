"""A product with no API: one prompt at a time to copy, and its reply to paste."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from wtforms import Form

from likecases.app import pasted
from likecases.app.forms.cases import UploadForm
from likecases.app.forms.fields import Lines, needed, refuse
from likecases.app.pages.launching import launch
from likecases.app.pages.site import audit_page, posted, runnable, to, when_idle
from likecases.app.setup.saving import is_as_started, saved
from likecases.app.workspace import AuditFolder
from likecases.models.manual import BLOCKED

pages = Blueprint("pasting", __name__, url_prefix="/audits/<audit:audit>")


class ReplyForm(Form):
    reply = Lines("The product's whole reply", needed("Paste the reply, or say that the product gave none."))


@pages.route("/paste", methods=["GET", "POST"])
@when_idle
def paste(audit: AuditFolder) -> ResponseReturnValue:
    runnable(audit)
    waiting, replies, action = pasted.waiting(audit), pasted.pasted(audit), request.form.get("action")
    if not (waiting and is_as_started(audit)):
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
    is_upload, search = action == "upload" and upload.validate(), saved(audit).unfinished_search
    table = upload.file.kept(audit.path, "replies", pasted.prompts_in) if is_upload else None
    if action == "take" or table:
        launch(audit, search, [audit.path / table.name] if table else [])
        return to("mitigation.search" if search else "running.overview", audit=audit)
    upload.file.label.text, upload.file.description = "The filled table", ""
    order = list(replies)
    earlier = order[: order.index(id_)] if id_ in replies else order
    return audit_page(
        "paste.html",
        audit,
        row=waiting[id_] if id_ else None,
        form=form,
        upload=upload,
        is_searching=search is not None,
        done=len(replies),
        total=len(waiting),
        last=earlier[-1] if earlier else None,
    )
