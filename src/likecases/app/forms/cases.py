"""Starting an audit, and saying which columns of a spreadsheet hold its cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from wtforms import BooleanField, Form, RadioField, SelectField
from wtforms.form import BaseForm
from wtforms.validators import Length, ValidationError

from likecases.app.forms.fields import Line, Upload, needed, options, refuse
from likecases.app.setup.choices import TEXT, Spreadsheet
from likecases.app.setup.spreadsheets import likely_columns, seems_slotted
from likecases.cases.tables import Table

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


def as_laid_out(sheet: Spreadsheet, table: Table, wanted: Mapping[str, bool]) -> dict[str, str]:
    """What the form shows at first: the earlier choice, or else a guess."""
    if sheet.columns:
        return sheet.columns | {"wording": "slots" if sheet.slots else "free"}
    columns = likely_columns(table, wanted)
    return columns | {
        "wording": "slots" if TEXT in columns and seems_slotted(table, columns[TEXT]) else "free"
    }


def chosen_columns(
    form: BaseForm, wanted: Mapping[str, bool], table: Table, *, is_own: bool
) -> dict[str, str] | None:
    """None if the form is not valid."""
    if not form.validate():
        return None
    chosen = {name: form[name].data for name in wanted if form[name].data}
    for place, (name, heading) in enumerate(chosen.items()):
        if heading in list(chosen.values())[:place]:
            refuse(form[name], "That column is already chosen above. Choose another.")
        elif name == "id" and (fault := _naming_fault(table, heading)):
            refuse(form[name], fault)
    for name in () if is_own else wanted.keys() - chosen.keys():
        if table.has(name) and table.header(name) not in chosen.values():
            refuse(
                form[name],
                f"This study always reads a column headed “{table.header(name)}”. Choose it, or give it "
                "another heading and upload the spreadsheet again.",
            )
    return None if any(each.errors for each in form) else chosen


def _naming_fault(table: Table, heading: str) -> str | None:
    seen = {""}
    for index, name in enumerate(table.labels(heading)):
        if name in seen:
            cause = f"“{name}” comes twice" if name else "it is blank"
            return (
                f"{table.place(index)}: {cause}. Each case needs a name of its own. Choose another, or None."
            )
        seen.add(name)
    return None
