"""Start a study of one's own, and the committee's charter for it."""

import shutil
import tomllib
from pathlib import Path

from pydantic import TypeAdapter

from likecases.errors import InputError
from likecases.jobs.init.charter_workbook import write_charter
from likecases.study.charter.draft import draft
from likecases.study.charter.sheets import FILE_NAME, Charter
from likecases.study.editions import BUNDLED, JUDGE
from likecases.study.loading import Overrides, load_study

_STUDY = "study.yaml"
_EXAMPLE = BUNDLED / "committee"


def init(
    folder: str | Path = ".", *, study: str | None = None, charter: bool = False, example: bool = False
) -> tuple[Path, ...]:
    """Write a commented starter study with its cases, or copy a bundled `study`. Nothing is overwritten.

    The study `judge` holds the prompts and techniques of that command.
    `charter` adds the committee's workbook, and adds only that to a folder that has a study.yaml. `example`
    writes the worked kidney example instead, whose hospital, committee and clinicians are made up.
    """
    if example and study:
        raise InputError("The worked example brings its own study. Leave out --study.")
    target, name = Path(folder), "kidney" if example else study
    if name == "judge":
        if charter:
            raise InputError("A charter is for an audit, and the judge's study is none. Leave out --charter.")
        name = str(JUDGE)
    is_started = charter and not name and (target / _STUDY).is_file()
    found = load_study(target / _STUDY if is_started else name or BUNDLED / "starter" / _STUDY, Overrides())
    tables = found.study.source.tables
    tables += sorted(path for path in _EXAMPLE.iterdir() if path.suffix != ".toml") if example else []
    copies = (
        {} if is_started else {target / _STUDY: str(found.path)} | {target / t.name: str(t) for t in tables}
    )
    written = (*copies, *[target / FILE_NAME] * (charter or example))
    if existing := [path for path in written if path.exists()]:
        raise InputError(f"{existing[0]} already exists. Choose another folder.")
    try:
        target.mkdir(parents=True, exist_ok=True)
        for copy, original in copies.items():
            shutil.copyfile(original, copy)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
    if charter or example:
        write_charter(_example_charter() if example else draft(found.study), target / FILE_NAME)
    return written


def _example_charter() -> Charter:
    content = tomllib.loads((_EXAMPLE / "charter.toml").read_text(encoding="utf-8"))
    return TypeAdapter(Charter).validate_python(content)
