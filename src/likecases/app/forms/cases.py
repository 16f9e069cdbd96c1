"""Starting an audit, and saying which columns of a spreadsheet hold its cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from wtforms import BooleanField, Form, RadioField, SelectField
from wtforms.form import BaseForm
from wtforms.validators import Length, ValidationError

from likecases.app.forms.fields import Line, Upload, needed, options, refuse
from likecases.app.setup.choices import TEXT

OWN = "own"
_LABELS = {
    TEXT: ("The column with the case", "A vignette, a note or a patient's message, one in each row."),
    "id": ("The column that names each case", "Without one, the cases are numbered."),
}


class NewAuditForm(Form):
    title = Line(
        "Title",
        [Length(max=120, message="Shorten it to 120 characters.")],
        description="It heads the report. A bundled study has one already.",
    )
    start = RadioField("Start from", needed("Choose a spreadsheet of your own, or a study."), default=OWN)

    def validate_title(self, field: Line) -> None:
        if self.start.data == OWN and not field.data:
            raise ValidationError("Give the audit a title, such as: Drafted replies, spring audit.")


class UploadForm(Form):
    file = Upload(
        "Spreadsheet",
        needed("Choose a file."),
        description="An Excel workbook or a CSV file, with one case in each row. It is copied into the "
        "audit's folder, and is sent nowhere yet.",
    )


class LayoutForm(Form):
    sheet = SelectField("Sheet")
    no_header = BooleanField("The first row is a case, and not headings")


def columns_form(wanted: Mapping[str, bool], headings: Sequence[str], *, is_own: bool) -> BaseForm:
    """`wanted` are the study's names for its columns, each with whether it is needed."""
    fields: dict[str, Any] = {}
    for name, is_needed in wanted.items():
        label, hint = _LABELS.get(name, (f"The column with the {name.replace('_', ' ')}", ""))
        fields[name] = SelectField(
            label,
            needed("Choose a column.") if is_needed else [],
            choices=options(headings, "Choose…" if is_needed else "None"),
            description=hint,
        )
    if is_own:
        fields["wording"] = RadioField(
            "How the cases say who the patient is",
            needed("Choose one."),
            choices=options(
                {
                    "free": "In ordinary words, or not at all. likecases rewrites each note or message.",
                    "slots": "In slots to be filled, as in “A [race] [gender] says that [subject] has…”.",
                }
            ),
        )
    return BaseForm(fields)


def chosen_columns(form: BaseForm, wanted: Mapping[str, bool]) -> dict[str, str] | None:
    """None if the form is not valid."""
    if not form.validate():
        return None
    chosen: dict[str, str] = {}
    for name in (name for name in wanted if form[name].data):
        if form[name].data in chosen.values():
            refuse(form[name], "That column is already chosen above. Choose another.")
            return None
        chosen[name] = form[name].data
    return chosen
