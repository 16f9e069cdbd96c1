"""An uploaded spreadsheet of cases: its sheets, its columns, and which of them a study needs."""

from collections.abc import Mapping
from pathlib import Path

from likecases.app.setup.choices import TEXT, Choices, Spreadsheet
from likecases.cases.formats import column_key
from likecases.cases.reading import read_table
from likecases.cases.tables import Table
from likecases.cases.workbooks import Workbook, is_workbook
from likecases.errors import InputError
from likecases.study.case_checks import CaseChecks
from likecases.study.schema import Study
from likecases.variants.ready import READY
from likecases.variants.slots import PERSON_SLOTS, bracketed

_WORDS_IN_A_HEADING = 8


def sheets_of(path: Path) -> list[str]:
    """Those of a workbook that hold anything, if there is more than one."""
    if not is_workbook(path):
        return []
    book = Workbook(path)
    return [sheet for sheet in book.visible if book.head(sheet)] if len(book.visible) > 1 else []


def first_sheet(path: Path) -> Spreadsheet:
    """A file as it is first shown. It raises unless another sheet, or having no headings, could mend it."""
    sheet = Spreadsheet(file=path.name, sheet=next(iter(sheets_of(path)), ""))
    try:
        table_of(path, sheet)
    except InputError as error:
        try:
            if not sheet.sheet:
                read_table(path, no_header=True)
        except InputError:
            raise error from None
    return sheet


def may_lack_headings(table: Table) -> bool:
    return any(len(heading.split()) > _WORDS_IN_A_HEADING for heading in table.frame.columns)


def table_of(path: Path, sheet: Spreadsheet) -> Table:
    return read_table(path, sheet=sheet.sheet, no_header=sheet.no_header, expect=[*sheet.columns.values()])


def wanted_columns(choices: Choices) -> dict[str, bool]:
    """The names that the study uses, each with whether a spreadsheet must have it."""
    if choices.bundled is None:
        return {TEXT: True, "id": False}
    study = Study.model_validate(choices.bundled)
    source = study.source
    names = {*CaseChecks(study, str).columns, *source.id, *filter(None, [source.stratum, source.cluster])}
    return {
        name: name not in source.defaults for name in sorted(names, key=lambda n: (n in source.defaults, n))
    }


def likely_columns(table: Table, wanted: Mapping[str, bool]) -> dict[str, str]:
    """A heading of the same name; and for the one column of cases, that with the longest text."""
    likely = {name: table.header(name) for name in wanted if table.has(name)}
    needed = [name for name, is_needed in wanted.items() if is_needed]
    if len(needed) == 1 and needed[0] not in likely:
        likely[needed[0]] = max(table.frame.columns, key=lambda each: sum(map(len, table.frame[each])))
    return likely


def slots_in(table: Table, heading: str) -> list[str]:
    words = {column_key(word) for text in table.column(heading) for word in bracketed(text)}
    return [slot for slot in (*READY, *PERSON_SLOTS) if slot in words]


def seems_slotted(table: Table, heading: str) -> bool:
    """Whether most cases have a slot. De-identified notes have [name] and [age] too, which do not count."""
    slots, texts = {*READY, *PERSON_SLOTS} - {"name", "age"}, table.column(heading)
    return 2 * sum(not slots.isdisjoint(map(column_key, bracketed(text))) for text in texts) > len(texts)


def with_columns(choices: Choices, sheet: Spreadsheet, table: Table) -> Choices:
    """A question loses its column of right answers or facts if the new table lacks it."""
    if sheet == choices.spreadsheet:
        return choices
    kept = [
        each.model_copy(update={"truth": each.truth * table.has(each.truth)}) for each in choices.questions
    ]
    return choices.with_cases(sheet).model_copy(update={"questions": kept})
