"""Fields and checks that several forms share, with messages in plain words."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename
from wtforms import (
    FileField,
    FloatField,
    IntegerField,
    SelectChoice,
    SelectMultipleField,
    StringField,
    TextAreaField,
    validators,
)
from wtforms.fields import Field
from wtforms.form import BaseForm
from wtforms.widgets import TextInput

from likecases.app.workspace import PASTED, free_path
from likecases.errors import InputError
from likecases.results.files import write_files

T = TypeVar("T")

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl")


class Line(StringField):
    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = " ".join(valuelist[0].split()) if valuelist else ""


class Lines(TextAreaField):
    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = valuelist[0].replace("\r\n", "\n").strip() if valuelist else ""

    @property
    def lines(self) -> list[str]:
        return [line.strip() for line in (self.data or "").splitlines() if line.strip()]


class Number(FloatField):
    """It may be left blank. The browser does not check it, so that every message comes beside its field."""

    widget = TextInput()

    def process_formdata(self, valuelist: list[Any]) -> None:
        try:
            self.data = float(valuelist[0]) if valuelist and valuelist[0].strip() else None
        except ValueError:
            self.data = math.nan
        if self.data is not None and not (math.isfinite(self.data) and self.data >= 0):
            self.data = None
            raise ValueError("Type a plain number such as 5 or 0.25, with no unit, sign or comma.")

    def _value(self) -> str:
        return self.raw_data[0] if self.raw_data else "" if self.data is None else f"{self.data:.12g}"


class Count(IntegerField):
    """A whole number from 1, or a blank."""

    widget = TextInput()

    def process_formdata(self, valuelist: list[Any]) -> None:
        typed, self.data = valuelist[0].strip() if valuelist else "", None
        if typed and not (typed.isdecimal() and len(typed) < 10 and int(typed) > 0):
            raise ValueError("Type a whole number of 1 or more, such as 100.")
        self.data = int(typed) if typed else None


class Ticks(SelectMultipleField):
    """Boxes to tick."""


class Upload(FileField):
    """A spreadsheet, which may be left out."""

    data: FileStorage | None

    def pre_validate(self, form: BaseForm) -> None:
        if self.data and self.suffix not in TABLES:
            raise validators.ValidationError(
                f"{self.data.filename} is not a spreadsheet. Save it as an Excel workbook or as CSV."
            )

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.data.filename or "").suffix.lower() if self.data else ""

    def kept(self, folder: Path, otherwise: str, read: Callable[[Path], T]) -> T | None:
        """Save it beside any earlier file, and read it. Failing that it goes, and the field says why."""
        assert self.data
        name = secure_filename(PurePosixPath(self.data.filename or "").stem)[:60] + self.suffix
        path = free_path(folder / (otherwise + self.suffix if name in (self.suffix, PASTED) else name))
        write_files({path.name: self.data.read()}, folder)
        try:
            return read(path)
        except InputError as error:
            path.unlink()
            refuse(self, str(error))
            return None


def needed(message: str) -> list[Any]:
    return [validators.DataRequired(message)]


def refuse(field: Field, message: str) -> bool:
    """Put a message beside a field that has passed its own checks. It returns that the form is not valid."""
    field.errors = [*field.errors, message]
    return False


def options(values: Mapping[str, str] | Iterable[str], blank: str | None = None) -> list[SelectChoice]:
    """From values with their labels, or from values alone. `blank` labels the choice of none."""
    labels = values if isinstance(values, Mapping) else {value: value for value in values}
    return [SelectChoice(*each) for each in {**({"": blank} if blank else {}), **labels}.items()]
