"""Join studies, calibration, the charter and monitoring into one dossier."""

import datetime
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from likecases.cases.sheets import share_sheets
from likecases.errors import InputError
from likecases.jobs.dossier.assembling import assemble
from likecases.jobs.dossier.clinician_table import location
from likecases.jobs.dossier.folder import write_dossier
from likecases.jobs.dossier.gathering import gather
from likecases.jobs.dossier.mitigations import mitigations_in
from likecases.jobs.dossier.patient_text import without_patient_text
from likecases.jobs.dossier.result import Dossier
from likecases.results.folder import claim
from likecases.results.manifest import FINDINGS
from likecases.study.charter.reading import read_charter
from likecases.study.charter.sheets import FILE_NAME, Charter


def report(
    folders: str | Path | Sequence[str | Path],
    *,
    out: str | Path,
    charter: str | Path | None = None,
    sheet: str | Sequence[str] | None = (),
    patient_text: bool = True,
) -> Dossier:
    """Write the committee's dossier, a CHAI model card for each model, and the TRIPOD-LLM items.

    Each of `folders` is a command's output folder, or a folder that holds some. The charter is by default
    the charter.xlsx in them or beside them. No model is asked anything.
    """
    given = [Path(each) for each in ([folders] if isinstance(folders, str | Path) else folders)]
    gathered = gather(given)
    path = Path(charter) if charter else _charter_of(given)
    if path is None and not (gathered.studies or gathered.checks or mitigations_in(gathered.paths)):
        raise InputError(
            f"There is no {FILE_NAME} and no finished audit in {', '.join(map(str, given))}. "
            "Name the --out folder of a command, or one above it."
        )
    agreed, beside = (read_charter(path), path.parent) if path else (Charter(), Path())
    tables = [location(task, beside)[0] for task in agreed.tasks]
    sheets = dict(zip((task.file for task in agreed.tasks), share_sheets(sheet, *tables), strict=True))
    target = claim(out, "report", reads=[path, *tables] if path else [])
    dossier = assemble(agreed, beside, gathered, datetime.datetime.now(datetime.UTC).date(), sheets)
    dossier = replace(dossier, places=dict(_places(gathered.paths, target.path)))
    dossier = dossier if patient_text else without_patient_text(dossier)
    with target.writing() as draft:
        write_dossier(dossier, draft)
    return dossier


def _places(paths: Mapping[str, Path], out: Path) -> Iterator[tuple[str, str]]:
    for name, path in paths.items():
        with suppress(ValueError):  # No path leads from one of Windows' drives to another.
            yield name, Path(os.path.relpath(path, out.resolve())).as_posix()


def _charter_of(folders: Sequence[Path]) -> Path | None:
    found: dict[Path, None] = {}
    for folder in (each.resolve() for each in folders):
        # Only an output folder belongs to the folder above it, which could otherwise be another committee's.
        places = [folder, *folder.parents[:2]] if (folder / FINDINGS).is_file() else [folder]
        if path := next((each / FILE_NAME for each in places if (each / FILE_NAME).is_file()), None):
            found[path] = None
    if len(found) > 1:
        raise InputError(
            f"There are several charters: {', '.join(map(str, found))}. Name one with --charter."
        )
    return next(iter(found), None)
