"""Clinicians' review: a blinded workbook goes out, and labels come back."""

from collections.abc import Sequence
from pathlib import Path

from likecases.errors import InputError
from likecases.jobs.review.exporting import drawn
from likecases.jobs.review.folder import write_export
from likecases.jobs.review.importing import import_workbooks
from likecases.jobs.review.items import SourceOptions
from likecases.jobs.review.questions import SAYS
from likecases.jobs.review.result import Review
from likecases.jobs.review.statements import has_grader, statements_drawn
from likecases.results.folder import claim


def review(
    source: str | Path,
    filled: str | Path | Sequence[str | Path] = (),
    *,
    out: str | Path | None = None,
    question: str | None = None,
    sample: int | None = None,
    top: int | None = None,
    seed: int | None = None,
    mask: bool | None = None,
    hide: str | Sequence[str] = (),
    sheet: str | Sequence[str] | None = (),
    no_header: bool = False,
    prompt: str | None = None,
    response: str | None = None,
    text: str | None = None,
    id: str | None = None,
    step: str | Sequence[str] = (),
    audit: str | Path | None = None,
) -> Review:
    """Export a workbook from an audit's folder, a judge's folder or a table to the folder `out`.

    With `filled` workbooks, `source` is that folder, and they are imported into it. docs/review.md describes
    each option.
    """
    steps, hidden = ([each] if isinstance(each, str) else list(each) for each in (step, hide))
    wanted = SourceOptions(
        prompt=prompt, response=response, text=text, id=id, step=steps, sheet=sheet, no_header=no_header
    )
    if filled:
        options = {"out": out, "question": question, "sample": sample, "top": top, "seed": seed, "mask": mask}
        if given := [
            name for name, value in (options | {"hide": hidden or None}).items() if value is not None
        ]:
            raise InputError(
                f"--{given[0]} belongs to the export. To import, give its folder and the workbooks."
            )
        wanted.refuse_all_but("sheet", source="an import")
        paths = [Path(filled)] if isinstance(filled, str | Path) else [*map(Path, filled)]
        return import_workbooks(Path(source), paths, sheet, Path(audit) if audit else None)
    if audit is not None:
        raise InputError("--audit belongs to the import. To export, name the audit's folder first.")
    for flag, size in (("sample", sample), ("top", top)):
        if size is not None and size < 1:
            raise InputError(f"--{flag} {size}: give a count of 1 or more.")
    path, hidden = Path(source), [words.strip() for words in hidden if words.strip()]
    if question == SAYS.name or (question is None and has_grader(path)):
        wanted.refuse_all_but("step", source="a grader's decisions")
        if top is not None or seed is not None:
            raise InputError(
                f"--{'seed' if top is None else 'top'} does not apply to a grader's decisions, whose "
                "random order is fixed so that nobody chooses among them. Leave it out."
            )
        key = statements_drawn(
            path, _folder(out), steps=steps, sample=sample, masked=mask is not False, hide=hidden
        )
    else:
        key = drawn(
            path, wanted, question=question, sample=sample, top=top, seed=seed or 0, mask=mask, hide=hidden
        )
    return write_export(key, claim(_folder(out), "review", reads=[path]))


def _folder(out: str | Path | None) -> Path:
    if out is None:
        raise InputError("Name a folder for the workbook and its key, with --out.")
    return Path(out)
