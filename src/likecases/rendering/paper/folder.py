"""Writing the folder `paper`."""

from collections.abc import Sequence
from pathlib import Path

from likecases.rendering.paper import latex, word
from likecases.rendering.paper.table import PaperTable
from likecases.results.files import write_files


def write_paper(tables: Sequence[PaperTable], methods: Sequence[str], folder: Path) -> None:
    """Write each table that has rows, a LaTeX document of them all, and the paragraphs of the methods."""
    tables = [table for table in tables if table.rows]
    files = {"methods.txt": ("\n\n".join(methods) + "\n").encode()}
    for table in tables:
        files[f"{table.name}.docx"] = word.document(table)
        files[f"{table.name}.tex"] = latex.fragment(table).encode()
    if tables:
        files["tables.tex"] = latex.document(tables).encode()
    write_files(files, folder)
