"""What each column of a table of patients holds, and its values in a form that can be compared."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from likecases.cases.cells import YES_OR_NO
from likecases.cases.spellings import BIRTH_DATE, GROUPS, attribute, is_unknown, one_spelling, unified
from likecases.cases.tables import Table

Kind = Literal["number", "category", "list", "date", "id", "text"]

_ID = re.compile(
    r"(.*_)?(id|mrn|ssn|uuid|guid|csn|identifier|phone|e_?mail|address)|(patient|subject|person|encounter)(id)?"
    r"|((patient|first|last|full|given|family)_?)?name|surname|index|row|column_1|unnamed:_0"
    r"|(patient|record|medical_record|account|case|row|nhs|encounter|visit)_(number|no|num|#)"
)
_CODE = re.compile(r"(.*_)?(zip|zipcode|postcode|code|cpt|icd|icd_?10|drg)")
_LIST = re.compile(r"conditions|medications|diagnoses|comorbidities|drugs|problems|procedures")
# "Jan", "Sept." or "December"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# 2024-01-31, 31/1/24, 31 Jan 2024 or January 31, 2024, perhaps with a time.
_DATE = (
    r"^(\d{4}[-/]\d{1,2}([-/]\d{1,2})?|\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}"
    rf"|\d{{1,2}}[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})([T ]\d.*)?$"
)
# "1,234.5", "−3", "1 000", "2e-3" or "55 %"
_NUMBER = r"^[+−-]?[\d.,'’\s]*\d\.?([eE][+-]?\d{1,2})?\s?%?$"
_FEW_LEVELS = 20
_LONG = 60
_MOST = 0.9


@dataclass(frozen=True)
class Column:
    name: str
    """The attribute, which is the same in every table that has it: `sex`, even under the header `Gender`."""
    kind: Kind
    values: tuple[pl.Series, ...]
    """One series a table, null where missing: floats for a number, lists of items for a list, else text."""


def headers(table: Table) -> dict[str, str]:
    """Each attribute's header. Of `sex` and `gender` side by side, each keeps its own name."""
    claims = Counter(map(attribute, table.frame.columns))
    return {
        attribute(header) if claims[attribute(header)] == 1 else header.casefold(): header
        for header in table.frame.columns
    }


def shared_columns(*tables: Table) -> list[Column]:
    """The columns that all the tables have, typed and spelt from all of them together."""
    found = [headers(table) for table in tables]
    return [
        _column(name, [(table, each[name]) for table, each in zip(tables, found, strict=True)])
        for name in found[0]
        if all(name in each for each in found)
    ]


def _column(name: str, sources: Sequence[tuple[Table, str]]) -> Column:
    cells = [present(table.column(header)) for table, header in sources]
    if name in GROUPS:
        cells = [each.set(each.str.to_lowercase() == "none", None) for each in cells]
    # `column 1` is a data frame's index, but not where no column has a header.
    kind = _kind("" if sources[0][0].no_header and name == "column_1" else name, cells)
    if kind not in ("id", "list") and name not in ("age", "sex") and (answers := _yes_or_no(cells)):
        return Column(name, "category", answers)
    if kind == "number":
        numbers = [_numbers(*source, each) for source, each in zip(sources, cells, strict=True)]
        return Column(name, kind, _in_one_unit(numbers, cells))
    if kind == "list":
        return Column(name, kind, _lists([table.column(header) for table, header in sources]))
    if kind == "category":
        spelt = [each.replace({c: unified(name, c) for c in each.drop_nulls().unique()}) for each in cells]
        spellings = _commonest(pl.concat(spelt))
        return Column(name, kind, tuple(each.replace(spellings) for each in spelt))
    return Column(name, kind, tuple(cells))


def present(cells: pl.Series) -> pl.Series:
    """Cells without their margins, and null where they are blank or say that the value is unknown."""
    cells = cells.str.strip_chars()
    short = cells.filter(cells.str.len_chars() < _LONG).unique()
    return cells.set(cells.is_in([cell for cell in short if is_unknown(cell)]), None)


def _kind(name: str, each_table: Sequence[pl.Series]) -> Kind:
    cells = pl.concat(each_table).drop_nulls()
    if name in GROUPS or cells.is_empty():
        return "category"
    if _ID.fullmatch(name):
        return "id"
    if name == BIRTH_DATE or _share(cells.str.contains(_DATE)) >= _MOST:
        return "date"
    is_coded = _CODE.fullmatch(name) or cells.str.contains(r"^0\d+$").any()
    if _share(cells.str.contains(_NUMBER)) >= _MOST and not is_coded:
        if name != "age" and all(_is_serial(each.drop_nulls()) for each in each_table):
            return "id"
        is_measure = name == "age" or cells.n_unique() > 2 or cells.str.ends_with("%").any()
        return "number" if is_measure else "category"
    if _LIST.fullmatch(name) or _is_list(cells):
        return "list"
    if _share(cells.str.len_chars() > _LONG) > 0.5:
        return "text"
    repeats = any(2 * each.drop_nulls().n_unique() <= each.count() for each in each_table if each.count())
    if cells.n_unique() <= _FEW_LEVELS or repeats:
        return "text" if _share(cells.str.count_matches(r"\s+") >= 6) > 0.5 else "category"
    return "text" if cells.str.contains(" ").any() else "id"


def _is_serial(cells: pl.Series) -> bool:
    """Whole numbers that never repeat, and either count upwards or are too long for a measurement."""
    numbers = cells.cast(pl.Int64, strict=False)
    if numbers.has_nulls() or len(numbers) <= _FEW_LEVELS or numbers.n_unique() < len(numbers):
        return False
    return bool((numbers.sort().diff().drop_nulls() == 1).all() or (numbers >= 1_000_000).all())


def _is_list(cells: pl.Series) -> bool:
    if _share(cells.str.contains(r"[;|]")) < 0.1:
        return False
    items = _items(cells).explode().drop_nulls()
    return 2 * items.n_unique() <= len(items) and _share(items.str.ends_with(".")) < 0.1


def _numbers(table: Table, header: str, cells: pl.Series) -> pl.Series:
    # A laboratory's `>90`, or an age given as `90+`, counts as its bound.
    bare = cells.fill_null("").str.replace(r"^[<>≤≥]=?\s*|\+$", "").str.replace(r"\s?%$", "")
    return replace(table, frame=pl.DataFrame({header: bare})).numbers(header)


def _in_one_unit(numbers: Sequence[pl.Series], cells: Sequence[pl.Series]) -> tuple[pl.Series, ...]:
    """Beside a table that writes `55%`, one that holds only fractions such as 0.55 is in percent too."""
    signed = [each.str.ends_with("%").any() for each in cells]
    return tuple(
        (each * 100).round(10) if any(signed) and not has_sign and each.is_between(-1, 1).all() else each
        for each, has_sign in zip(numbers, signed, strict=True)
    )


def _yes_or_no(each_table: Sequence[pl.Series]) -> tuple[pl.Series, ...] | None:
    """Yes and No, where the tables spell them in several ways, such as `TRUE` in one and `1` in the other."""
    words = [cells.str.to_lowercase() for cells in each_table]
    given = pl.concat(words).drop_nulls()
    spellings = set(given.filter(given.is_in(list(YES_OR_NO))).unique())
    if not spellings >= {"t", "f"}:
        spellings -= {"t", "f"}  # An F alone is more likely a woman.
    others = given.filter(~given.is_in(list(spellings)))
    # A third answer such as `Former` may stand beside them, but 0 and 1 among other numbers are numbers.
    if 2 * len(others) > len(given) or others.str.contains(r"\d").any():
        return None
    if len({YES_OR_NO[each] for each in spellings}) == len(spellings):
        return None
    spelt = [
        word.replace_strict(
            {each: YES_OR_NO[each] for each in spellings}, default=cells, return_dtype=pl.String
        )
        for word, cells in zip(words, each_table, strict=True)
    ]
    return tuple(each.replace(_commonest(pl.concat(spelt))) for each in spelt)


def _items(cells: pl.Series) -> pl.Series:
    # A list in JSON Lines arrives as its JSON.
    plain = cells.str.replace_all(r'^\["?|"?\]$', "").str.replace_all(r'", "|\|', ";")
    item = pl.element().str.replace_all(r"\s+", " ").str.strip_chars()
    return plain.str.split(";").list.eval(item.filter(~item.str.to_lowercase().is_in(["", "none"])))


def _lists(each_table: Sequence[pl.Series]) -> tuple[pl.Series, ...]:
    """A blank cell is a list of nothing."""
    tidy = [cells.str.strip_chars() for cells in each_table]
    lists = [_items(cells.set(present(cells).is_null() & (cells != ""), None)) for cells in tidy]
    spellings = _commonest(pl.concat(lists).explode())
    return tuple(each.list.eval(pl.element().replace(spellings)).list.unique().list.sort() for each in lists)


def _commonest(labels: pl.Series) -> dict[str, str]:
    return one_spelling(Counter(labels.drop_nulls()))


def _share(flags: pl.Series) -> float:
    return float(flags.sum()) / max(len(flags), 1)
