"""The four steps that take the place of writing a study file."""

from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from likecases.app.forms.cases import LayoutForm, UploadForm, as_laid_out, chosen_columns, columns_form
from likecases.app.forms.fields import options, refuse
from likecases.app.forms.model import ModelForm, as_connected
from likecases.app.forms.patients import as_chosen, chosen_groups, patients_form
from likecases.app.forms.question import QuestionForm, as_asked, conditions_form
from likecases.app.pages.site import audit_page, editable, posted, save, site, to, when_idle
from likecases.app.setup import spreadsheets
from likecases.app.setup.choices import TEXT, Choices, Spreadsheet
from likecases.app.setup.connection import QUESTION, tried
from likecases.app.setup.saving import save_choices
from likecases.app.setup.study_keys import model_keys
from likecases.app.workspace import AuditFolder
from likecases.cases.tables import Table
from likecases.engine.watch import Watch
from likecases.errors import InputError
from likecases.rendering.naming import clipped
from likecases.study.schema import Study

pages = Blueprint("setup", __name__, url_prefix="/audits/<audit:audit>")

_ROWS_SHOWN = 3


@pages.route("/cases", methods=["GET", "POST"])
@when_idle
def cases(audit: AuditFolder) -> ResponseReturnValue:
    choices, action = editable(audit), request.form.get("action")
    upload, layout = UploadForm(posted() if action == "upload" else None), LayoutForm()
    is_upload = action == "upload" and upload.validate()
    if taken := upload.file.kept(audit.path, "cases", spreadsheets.first_sheet) if is_upload else None:
        save(audit, choices.with_cases(taken))
        return to(".cases", audit=audit)
    if not (sheet := choices.spreadsheet):
        return audit_page("cases.html", audit, choices=choices, upload=upload, layout=None)
    layout.process(posted() if action == "layout" else None, obj=sheet)
    layout.sheet.choices = options(spreadsheets.sheets_of(_path(audit, sheet)) or [""])
    if action == "layout" and (layout.validate() or layout.sheet.choices == options([""])):
        laid = Spreadsheet(file=sheet.file, sheet=layout.sheet.data or "", no_header=layout.no_header.data)
        save(audit, choices.with_cases(laid))
        return to(".cases", audit=audit)
    shown: dict[str, Any] = {"choices": choices, "upload": upload, "layout": layout, "form": None}
    try:
        table = _table(audit, sheet)
    except InputError as error:
        refuse(layout.no_header, str(error))
        return audit_page("cases.html", audit, **shown)
    wanted, is_own = spreadsheets.wanted_columns(choices), choices.bundled is None
    form = columns_form(wanted, table.frame.columns, is_own=is_own)
    form.process(posted() if action == "columns" else None, data=as_laid_out(sheet, table, wanted))
    if action == "columns" and (columns := chosen_columns(form, wanted, table, is_own=is_own)):
        has_slots = "wording" in form and form["wording"].data == "slots"
        slots = spreadsheets.slots_in(table, columns[TEXT]) if has_slots else None
        if slots != []:
            laid = sheet.model_copy(update={"columns": columns, "slots": slots})
            save(audit, spreadsheets.with_columns(choices, laid, table))
            return to(".patients", audit=audit)
        refuse(
            form["wording"],
            "That column has no slot such as [race]. Choose the first option, or another column.",
        )
    rows = [[clipped(cell, 160) for cell in row] for row in table.frame.head(_ROWS_SHOWN).iter_rows()]
    shown |= {"form": form, "table": table.frame, "rows": rows}
    return audit_page("cases.html", audit, **shown, may_lack_headings=spreadsheets.may_lack_headings(table))


@pages.route("/patients", methods=["GET", "POST"])
@when_idle
def patients(audit: AuditFolder) -> ResponseReturnValue:
    choices = editable(audit, "patients")
    form = patients_form(choices)
    form.process(sent := posted(), data=None if sent else as_chosen(choices))
    if sent and (groups := chosen_groups(form, choices)):
        # A note was accepted for the changes that its reader saw, and for no others.
        accepted = choices.accepted if groups == choices.groups else []
        save(audit, choices.model_copy(update={"groups": groups, "accepted": accepted}))
        return to(".questions", audit=audit)
    return audit_page("patients.html", audit, form=form, is_own=choices.bundled is None)


@pages.route("/questions", methods=["GET", "POST"])
@when_idle
def questions(audit: AuditFolder) -> ResponseReturnValue:
    choices = editable(audit, "questions")
    if choices.bundled is None:
        if request.method == "POST":
            # "2 of 3" no longer names any, once a first click has removed it.
            removed, count = request.form.get("remove"), len(choices.questions)
            kept = [each for n, each in enumerate(choices.questions, 1) if f"{n} of {count}" != removed]
            save(audit, choices.model_copy(update={"questions": kept}))
            return to(".questions", audit=audit)
        if not choices.questions:
            return to(".question", audit=audit, number=1)
        return audit_page("questions.html", audit, questions=choices.questions)
    study = Study.model_validate(choices.bundled)
    form = conditions_form(study)
    first = {name: [next(iter(levels))] for name, levels in study.conditions.items()}
    form.process(sent := posted(), data=None if sent else choices.conditions or first)
    if sent and form.validate():
        save(audit, choices.model_copy(update={"conditions": form.data}))
        return to(".model", audit=audit)
    return audit_page("bundled_questions.html", audit, form=form, steps=[e for e in study.steps if e.asks])


@pages.route("/questions/<int(min=1):number>", methods=["GET", "POST"])
@when_idle
def question(audit: AuditFolder, number: int) -> ResponseReturnValue:
    choices = editable(audit, "questions")
    if choices.bundled is not None or not choices.spreadsheet or number > len(choices.questions) + 1:
        abort(404)
    table, earlier = _table(audit, choices.spreadsheet), choices.questions[number - 1 : number]
    form = QuestionForm(sent := posted(), data=as_asked(earlier[0]) if earlier and not sent else None)
    form.offer(table.frame.columns)
    if sent and (asked := form.question(table)):
        every = [*choices.questions[: number - 1], asked, *choices.questions[number:]]
        save(audit, choices.model_copy(update={"questions": every}))
        return to(".questions", audit=audit)
    return audit_page("question.html", audit, form=form, number=number)


@pages.route("/model", methods=["GET", "POST"])
@when_idle
def model(audit: AuditFolder) -> ResponseReturnValue:
    choices = editable(audit, "model")
    earlier = choices.connection
    form = ModelForm(sent := posted(), data=as_connected(earlier) if earlier and not sent else None)
    if sent and (connection := form.connection(earlier)):
        choices.connection = connection
        save(audit, choices)
        if sent.get("action") != "test" or connection.provider == "manual":
            return to("checking.check", audit=audit)
        site().work.start(audit.path, "test", lambda watch: _test(audit, choices, watch)).wait(2)
        return to(".model", audit=audit)
    return audit_page("model.html", audit, form=form, test=site().work.latest(audit.path, "test"))


def _test(audit: AuditFolder, choices: Choices, watch: Watch) -> list[str]:
    assert choices.connection
    seen = tried(model_keys(choices.connection), watch)
    said = [f"Asked “{QUESTION}”, it replied “{clipped(seen.reply, 200)}” in {seen.seconds:.1f} seconds."]
    if choices.connection.probabilities and not seen.gives_probabilities:
        choices.connection.probabilities = False
        save_choices(audit, choices)
        return [
            *said,
            "It gives no probabilities, so that box is now unticked, and its answers will be sampled.",
        ]
    return [*said, f"It gives {'' if seen.gives_probabilities else 'no '}probabilities."]


def _path(audit: AuditFolder, sheet: Spreadsheet) -> Path:
    return site().workspace.inside(audit.path / sheet.file)


def _table(audit: AuditFolder, sheet: Spreadsheet) -> Table:
    return spreadsheets.table_of(_path(audit, sheet), sheet)
