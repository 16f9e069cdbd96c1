"""What people and programs write in a cell for nothing, for yes, for no and for a list."""

import ast
import json
from contextlib import suppress
from typing import Any

BLANK = (
    *("", "na", "n/a", "n.a.", "nan", "null", "(null)", "(blank)", "<na>", r"\n", "."),
    *("#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!"),
)
r"""In lower case, like the words below. `<NA>` is pandas', `\N` is MySQL's, and `.` is SAS's and Stata's."""
YES = ("yes", "y", "true")
NO = ("no", "n", "false")
YES_OR_NO = dict.fromkeys((*YES, "t", "1", "1.0", "1,0"), "Yes") | dict.fromkeys(
    (*NO, "f", "0", "0.0", "0,0"), "No"
)
"""Every spelling of the two, for a column that holds nothing else."""

_DASHES = ("-", "--", "–", "—", "?")


def missing_levels(labels: set[str]) -> set[str]:
    """Those of a column's labels that stand for a blank. A dash does, unless it is the opposite of a `+`."""
    markers = BLANK if "+" in labels else (*BLANK, *_DASHES)
    return {label for label in labels if label.strip().casefold() in markers}


def list_in(cell: str) -> list[Any]:
    """A list as JSON writes it, or as a data frame saves one."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith("[") and cell.endswith("]") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(items := parse(cell), list):
                return items
    return []


def trimmed(cell: str) -> str:
    """A cell without its margins, and with the same line ends on every system."""
    return cell.replace("\r\n", "\n").replace("\r", "\n").strip()
