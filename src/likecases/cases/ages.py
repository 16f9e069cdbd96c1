"""Ages from dates of birth, for a table of patients as for a FHIR export."""

import datetime
from dataclasses import replace

import polars as pl

from likecases.cases.columns import headers, present
from likecases.cases.formats import column_key
from likecases.cases.spellings import BIRTH_DATE
from likecases.cases.tables import Table
from likecases.errors import InputError

_DEATH = {"deathdate", "death_date", "date_of_death", "dod", "death_dt", "death_datetime", "died"}
_EVENTS = {
    *("date", "visit", "encounter", "admission", "admit", "admitted", "admittime", "arrival", "discharge"),
    *("discharged", "service", "seen", "start", "recorded", "extract", "export", "updated"),
}
_UNAMBIGUOUS = ("%Y/%m/%d", "%Y%m%d", "%d/%b/%Y", "%d%b%Y", "%d/%B/%Y", "%B/%d/%Y", "%b/%d/%Y")
_MONTH_FIRST, _DAY_FIRST = "%m/%d/%Y", "%d/%m/%Y"


def age_on(born: datetime.date | None, day: datetime.date) -> str:
    """Whole years, as a cell. It is blank for someone who was not yet born."""
    if born is None or born > day:
        return ""
    return str(day.year - born.year - ((day.month, day.day) < (born.month, born.day)))


def age_date(
    as_of: datetime.date | None, latest_event: datetime.date | None, latest_birth: datetime.date | None
) -> tuple[datetime.date, str]:
    """The day on which ages are taken, and a note that says so."""
    if as_of:
        return as_of, f"ages are as of {as_of}."
    if latest_event is None:
        # The latest birth would make the youngest patient a newborn.
        today = datetime.date.today()
        return today, f"it dates no visit, so ages are as of today, {today}. Set --as-of to fix it."
    day = max(latest_event, latest_birth or latest_event)
    return day, f"ages are as of {day}, the latest date in it. Set --as-of for another."


def with_ages(table: Table, as_of: datetime.date | None) -> tuple[Table, list[str]]:
    """A table that has dates of birth and no ages gains a column `age`. The dead have their age at death."""
    named = headers(table)
    if "age" in named or BIRTH_DATE not in named:
        return table, []
    header = named[BIRTH_DATE]
    cells = present(table.column(header))
    born, other_order = _dates(cells)
    unread = cells.is_not_null() & born.is_null()
    if 2 * unread.sum() >= cells.count():
        return table, [f"{table.name}: {header} holds no dates such as 1960-06-02, so it gives no ages."]
    if unread.any():
        raise InputError(
            f"{table.place(unread.arg_true()[0])}: {header} is not a date as the other rows write it. "
            "Correct it, or leave it blank."
        )
    day, note = age_date(as_of, _latest_event(table, header), _latest(born))
    death = next((each for each in table.frame.columns if column_key(each) in _DEATH), None)
    died = _dates(present(table.column(death)))[0] if death else born.clear(len(born))
    ages = [age_on(birth, min(day, end or day)) for birth, end in zip(born, died, strict=True)]
    notes = [f"{table.name}: from {header}, {note}"]
    if other_order:
        notes.append(f"{table.name}: {header} could be day first. It is read month first, as in the US.")
    if cells.str.contains(r"^\d{1,2}\D+\w+\D+\d\d( |$)").any():
        notes.append(f"{table.name}: {header} has years of two digits, so nobody is taken to be over 99.")
    return replace(table, frame=table.frame.with_columns(age=pl.Series(ages))), notes


def _latest_event(table: Table, birth: str) -> datetime.date | None:
    """The date of the latest visit, admission or the like.

    Deaths do not count: the last of a few may lie years before the export.
    """
    keys = {each: column_key(each) for each in table.frame.columns if each != birth}
    dated = [each for each, key in keys.items() if key not in _DEATH and _EVENTS & set(key.split("_"))]
    latest = (_latest(_dates(present(table.column(each)), partial=False)[0]) for each in dated)
    return max(filter(None, latest), default=None)


def _latest(dates: pl.Series) -> datetime.date | None:
    """The latest date up to today.

    A booked visit, or 9999-12-31 for one still open, is not the date of the export.
    """
    latest = dates.filter(dates <= datetime.date.today()).max()
    return latest if isinstance(latest, datetime.date) else None


def _dates(cells: pl.Series, *, partial: bool = True) -> tuple[pl.Series, bool]:
    """Dates, null where a cell is none; and whether day and month could be swapped throughout.

    With `partial`, a bare number may be a date too. A year or a month alone stands for its middle.
    """
    if partial and 2 * cells.str.contains(r"^\d{5}(\.\d+)?$").sum() > cells.count():
        # A spreadsheet's dates, which have lost their format, count the days from here.
        days = cells.cast(pl.Float64, strict=False).floor()
        return pl.select(
            pl.date(1899, 12, 30) + pl.duration(days=pl.when(days < 80_000).then(days))
        ).to_series(), False
    text = cells.str.replace(r"[T ]\s*\d{1,2}:\d\d.*$", "").str.replace_all(r"[\s,./-]+", "/")
    if partial:
        text = text.str.replace(r"^(\d{4})$", "$1/07/01").str.replace(r"^(\d{4}/\d\d?)$", "$1/15")
    has_short_year = text.str.contains(r"^\d{1,2}/\w+/\d\d$")
    text = text.zip_with(~has_short_year.fill_null(False), text.str.replace(r"/(\d\d)$", "/20${1}"))

    def parsed(form: str) -> pl.Series:
        dates = text.str.to_date(form, strict=False)
        dates = pl.select(pl.when(dates.dt.year() >= 1800).then(dates)).to_series()
        is_future = (has_short_year & (dates > datetime.date.today())).fill_null(False)
        return dates.zip_with(~is_future, dates.dt.offset_by("-100y"))

    month_first, day_first = parsed(_MONTH_FIRST), parsed(_DAY_FIRST)
    ordered = day_first if day_first.count() > month_first.count() else month_first
    dates = pl.select(pl.coalesce(ordered, *map(parsed, _UNAMBIGUOUS))).to_series()
    return dates, day_first.count() == month_first.count() and bool((day_first != month_first).any())
