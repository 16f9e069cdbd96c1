"""From a filled-in workbook to a charter."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from likecases.cases.formats import column_key
from likecases.cases.reading import read_form
from likecases.errors import InputError, suggest, together
from likecases.study.charter.sheets import ANSWER, QUESTION, SHEETS, Charter, SheetEntry

PLAN_SHEETS = ("terms", "hypotheses")

Cells = Mapping[str, tuple[str, str]]
"""From a field to its cell's text and place."""


def read_charter(path: Path, parts: Iterable[str] = SHEETS) -> Charter:
    """Read the sheets that `parts` name, and report every mistake in them at once."""
    content: dict[str, Any] = {}
    problems: list[str] = []
    for part in parts:
        kind, entries = SHEETS[part], []
        for place, cells in [_form(path, kind)] if kind.is_form else _rows(path, kind):
            try:
                entries.append(kind.model_validate({"place": place, **_given(kind, cells)}))
            except ValidationError as error:
                problems += [_described(kind, cells, each) for each in error.errors()]
        content[part] = entries[0] if kind.is_form and entries else tuple(entries)
    problems += _repeats(content.get("hypotheses", ()), "outcome", "factor")
    problems += _repeats(content.get("stakes", ()), "outcome", "factor", "group")
    if problems:
        raise together(problems)
    return Charter(**content)


def choices(kind: type[SheetEntry], name: str) -> tuple[str, ...]:
    """What a field must be one of, if it is such a field."""
    annotation = kind.model_fields[name].annotation
    literal = next(
        (each for each in (annotation, *get_args(annotation)) if get_origin(each) is Literal), None
    )
    return get_args(literal)


def _rows(path: Path, kind: type[SheetEntry]) -> Iterator[tuple[str, Cells]]:
    headings = kind.headings()
    table = read_form(path, kind.sheet, list(headings.values()))
    columns = {name: table.column(heading) for name, heading in headings.items()}
    for index in range(table.frame.height):
        place = table.place(index)
        cells = {name: (column[index].strip(), place) for name, column in columns.items()}
        if any(text for text, _ in cells.values()):
            yield place, cells


def _form(path: Path, kind: type[SheetEntry]) -> tuple[str, Cells]:
    table = read_form(path, kind.sheet, (QUESTION, ANSWER))
    names = {column_key(heading): name for name, heading in kind.headings().items()}
    cells: dict[str, tuple[str, str]] = {}
    for index, (question, answer) in enumerate(zip(*map(table.column, (QUESTION, ANSWER)), strict=True)):
        if not answer.strip():
            continue
        name, place = names.get(column_key(question)), table.place(index)
        if name is None:
            hint = suggest(question, kind.headings().values())
            raise InputError(f"{place}: this answer stands beside no question that is known. {hint}")
        if name in cells:
            raise InputError(f"{place}: {question} is answered above as well. Keep one answer.")
        cells[name] = answer.strip(), place
    return table.name, cells


def _given(kind: type[SheetEntry], cells: Cells) -> dict[str, str]:
    return {
        name: text.casefold() if choices(kind, name) else text for name, (text, _) in cells.items() if text
    }


def _described(kind: type[SheetEntry], cells: Cells, error: ErrorDetails) -> str:
    name = str(error["loc"][0])
    (text, place), field = cells[name], kind.model_fields[name]
    if error["type"] == "missing":
        return f"{place}: {field.title} is blank. Fill it in, or empty the row."
    if options := choices(kind, name):
        cause = f"is not on the list. {suggest(text, options)}"
    elif field.annotation is datetime.date:
        cause = f"is not a date. {field.description}"
    elif error["type"].startswith(("greater", "less")):
        cause = f"{error['msg'].removeprefix('Input ')}. {field.description}"
    else:
        cause = "is not a number. Write digits and a decimal point, with no unit or thousands mark."
    return f"{place}: {field.title} is '{text}', which {cause}"


def _repeats(entries: Iterable[SheetEntry], *names: str) -> Iterator[str]:
    """A row that stood twice would give an outcome two margins, or count a cost twice."""
    seen = set()
    for entry in entries:
        key = tuple(column_key(getattr(entry, name)) for name in (*names, "study"))
        if key in seen:
            yield f"{entry.place}: a row above has the same {', '.join(names)} and study. Keep one."
        seen.add(key)
