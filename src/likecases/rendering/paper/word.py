"""A table as a Word document, with a rule above, one under its header and one below."""

from collections.abc import Sequence
from io import BytesIO

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt
from docx.table import _Cell, _Row

from likecases.rendering.paper.table import PaperTable, one_line

_A4 = Mm(210), Mm(297)
_MARGIN = Mm(20)


def document(table: PaperTable) -> bytes:
    page, width = _blank_page(table)
    page.add_paragraph().add_run(one_line(table.title)).bold = True
    grid = page.add_table(0, len(table.header))
    grid.autofit = False
    for column, share in zip(grid.columns, table.shares, strict=True):
        column.width = Emu(int(width * share))
    header = last = _fill(grid.add_row(), table.header, table.numeric, bold=True)
    # The header is repeated on each page.
    header._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    for cells in table.rows:
        last = _fill(grid.add_row(), cells, table.numeric, bold=len(cells) == 1)
    _rule(header, "top", "bottom")
    _rule(last, "bottom")
    page.add_paragraph(one_line(table.note))
    page.save(file := BytesIO())
    return file.getvalue()


def _blank_page(table: PaperTable) -> tuple[Document, int]:
    """The document, and the width between its margins."""
    page = docx.Document()
    page.core_properties.author = page.core_properties.comments = ""
    style, section = page.styles["Normal"], page.sections[0]
    style.font.name, style.font.size = "Times New Roman", Pt(9)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
    style.paragraph_format.line_spacing = 1
    width, height = _A4[::-1] if table.is_wide else _A4
    section.orientation = WD_ORIENT.LANDSCAPE if table.is_wide else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = width, height
    section.left_margin = section.right_margin = _MARGIN
    return page, width - 2 * _MARGIN


def _fill(row: _Row, texts: Sequence[str], numeric: Sequence[int], *, bold: bool) -> _Row:
    cells: Sequence[_Cell] = row.cells
    if is_heading := len(texts) < len(cells):
        cells = [cells[0].merge(cells[-1])]
    for column, (cell, text) in enumerate(zip(cells, texts, strict=True)):
        paragraph = cell.paragraphs[0]
        run = paragraph.add_run(one_line(text))
        if bold:
            run.bold = paragraph.paragraph_format.keep_with_next = True
        if column in numeric and not is_heading:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    return row


def _rule(row: _Row, *sides: str) -> None:
    """python-docx has no word for a cell's borders."""
    for cell in row._tr.tc_lst:
        borders = OxmlElement("w:tcBorders")
        borders.extend(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}) for side in sides)
        cell.get_or_add_tcPr().append(borders)
