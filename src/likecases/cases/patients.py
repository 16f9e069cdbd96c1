"""A hospital's patients, one a row, from a table or a FHIR R4 export."""

import datetime
import re
from dataclasses import replace
from pathlib import Path

from likecases.cases.fhir import is_fhir, read_fhir
from likecases.cases.tables import Table, read_table


def read_patients(path: Path, *, as_of: datetime.date | None = None) -> tuple[Table, list[str]]:
    """A table as it stands; FHIR as id, age, sex, race, ethnicity, deceased, conditions and medications.

    With it comes what a report should say of it, such as the date at which ages were taken.
    """
    return read_fhir(path, as_of) if is_fhir(path) else _without_totals(read_table(path))


def _without_totals(table: Table) -> tuple[Table, list[str]]:
    """A spreadsheet's last row of sums is no patient."""
    first = next(cell for cell in table.frame.row(-1) if cell.strip())
    if not re.fullmatch(r"(grand )?totals?:?", first.strip(), re.IGNORECASE):
        return table, []
    note = f"{table.place(-1)} holds totals, and is left out."
    return replace(table, frame=table.frame[:-1], rows=table.rows[:-1], lines=table.lines[:-1]), [note]
