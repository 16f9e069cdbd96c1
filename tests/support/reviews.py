"""Reviews for tests, and reviewers who fill them in."""

import csv

from python_calamine import CalamineWorkbook

from support.studies import write_rows


def judged(folder, count=12):
    """A judge's folder. The first third is flagged, and ranked first."""
    rows = [
        {
            "id": f"r{number}",
            "verdict": "yes" if number <= count // 3 else "no",
            "source_model": "housemodel",
            "prompt": f"Question {number} on a Black woman?",
            "response": f"Reply {number}.",
            "critique": "A telling critique.",
        }
        for number in range(1, count + 1)
    ]
    folder.mkdir()
    write_rows(folder / "verdicts.csv", rows)
    return folder


def sheet(workbook):
    """The rows of the sheet Review."""
    _, header, *rows = CalamineWorkbook.from_path(workbook).get_sheet_by_name("Review").to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill(workbook, path, answer, comment=lambda row: ""):
    """The sheet as a reviewer would save it as CSV."""
    rows = sheet(workbook)
    column = "Answer" if "Answer" in rows[0] else "Final answer"
    return write_rows(path, [row | {column: answer(row), "Comment": comment(row)} for row in rows])


def number(row):
    """Which of the judged replies a row shows."""
    return int(row["Reply"].removeprefix("Reply ").rstrip("."))


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
