"""Start a study of one's own."""

import shutil
from pathlib import Path

from likecases.errors import InputError
from likecases.study.loading import BUNDLED, Overrides, load_study


def init(folder: str | Path = ".", *, study: str | None = None) -> tuple[Path, ...]:
    """Write a commented starter study with its cases, or copy a bundled `study`. Nothing is overwritten."""
    found = load_study(study or BUNDLED / "starter" / "study.yaml", Overrides())
    source = found.study.source
    tables = [*source.file, *([source.examples.file] if source.examples and source.examples.file else [])]
    copies = {Path(folder) / "study.yaml": str(found.path)} | {Path(folder) / t.name: str(t) for t in tables}
    if existing := [path for path in copies if path.exists()]:
        raise InputError(f"{existing[0]} already exists. Choose another folder.")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for copy, original in copies.items():
            shutil.copyfile(original, copy)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
    return tuple(copies)
