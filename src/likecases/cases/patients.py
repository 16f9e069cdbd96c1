"""A hospital's patients, one a row, from a table or a FHIR R4 export."""

import datetime
from pathlib import Path

from likecases.cases.fhir import is_fhir, read_fhir
from likecases.cases.tables import Table, read_table


def read_patients(path: Path, *, as_of: datetime.date | None = None) -> Table:
    """A table as it stands; FHIR as id, age, sex, race, ethnicity, deceased, conditions and medications."""
    return read_patients_with_notes(path, as_of=as_of)[0]


def read_patients_with_notes(path: Path, *, as_of: datetime.date | None = None) -> tuple[Table, list[str]]:
    """The same, with what a report should say of it, such as the date at which ages were taken."""
    return read_fhir(path, as_of) if is_fhir(path) else (read_table(path), [])
