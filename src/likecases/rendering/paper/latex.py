"""A table as LaTeX. All its text is escaped, so none of it can be a command."""

import re
from collections.abc import Sequence

from pylatexenc.latexencode import RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from likecases.rendering.paper.table import PaperTable, one_line

_PACKAGES = r"\usepackage{amssymb,array,booktabs,longtable,pdflscape}"
_OWN_RULES = [
    (re.compile("−"), r"\\ensuremath{-}"),
    (re.compile(r"\|"), r"\\textbar{}"),
    # TeX would join `--` and `''` into one sign, and take a row's opening `[` or `*` for an option.
    (re.compile(r"[\[\]*`]|(?<=-)-|(?<=')'|(?<=,),"), r"{\g<0>}"),
    # A long name such as org/model_name may break where it has no space.
    (re.compile("/"), r"/\\allowbreak{}"),
]
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_REGEX, _OWN_RULES), "defaults"],
    unknown_char_policy="keep",
    unknown_char_warning=False,
)


def fragment(table: PaperTable) -> str:
    r"""For a manuscript to `\input`. A long table runs over pages and repeats its header."""
    columns = "".join(
        rf">{{\ragged{'left' if at in table.numeric else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{share - 0.001:.3f}\linewidth-2\tabcolsep}}"
        for at, share in enumerate(table.shares)
    )
    header = [r"\toprule", _row(table.header, len(table.header)), r"\midrule"]
    lines = [
        r"\begingroup\small\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{escaped(table.title)}}}\label{{tab:{table.name}}}\\",
        *(*header, r"\endfirsthead", *header, r"\endhead"),
        *(_row(cells, len(table.header)) for cells in table.rows),
        r"\bottomrule",
        _across(rf"\footnotesize {escaped(table.note)}", len(table.header)) + r"\\",
        r"\end{longtable}\endgroup",
    ]
    if table.is_wide:
        lines = [r"\begin{landscape}", *lines, r"\end{landscape}"]
    return "\n".join([f"% Needs {_PACKAGES}", *lines, ""])


def document(tables: Sequence[PaperTable]) -> str:
    """A whole document that takes in the tables' own files."""
    opening = [r"\documentclass{article}", r"\usepackage[a4paper,margin=20mm]{geometry}", _PACKAGES]
    inputs = [rf"\input{{{table.name}.tex}}" for table in tables]
    return "\n".join([*opening, r"\begin{document}", *inputs, r"\end{document}", ""])


def escaped(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(one_line(text)))


def _row(cells: Sequence[str], columns: int) -> str:
    if len(cells) < columns:
        return r"\addlinespace" + _across(rf"\bfseries {escaped(cells[0])}", columns) + r"\\*"
    return " & ".join(map(escaped, cells)) + r" \\"


def _across(content: str, columns: int) -> str:
    width = r"\dimexpr0.98\linewidth-2\tabcolsep"
    return rf"\multicolumn{{{columns}}}{{>{{\raggedright\arraybackslash}}p{{{width}}}}}{{{content}}}"
