"""A workbook for reviewers. It holds the texts and their codes, and nothing else of the key."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from likecases.jobs.review.key import (
    ANSWER,
    CASE,
    CODE,
    COMMENT,
    FINAL_ANSWER,
    PROMPT,
    REPLY,
    STATEMENT,
    TO_CHECK,
    ReviewKey,
)
from likecases.jobs.review.page.cells import parts
from likecases.jobs.review.questions import CANNOT_JUDGE, QUESTIONS, SAYS, ReviewQuestion
from likecases.jobs.review.returned import FilledWorkbook
from likecases.rendering.workbook import GREY, HEADING, RULED, TITLE, WRAPPED, Style, workbook

_NUMBER, _SAID = "No.", "Reviewers said"
_WIDTHS = {PROMPT: 56, REPLY: 64, CASE: 96, TO_CHECK: 34, STATEMENT: 40, _SAID: 30}
_CELL = RULED | {"left": 1, "right": 1}
# The prefix keeps text from turning into a formula when someone clicks into the cell and leaves it.
_TEXT = _CELL | {"quote_prefix": True}
_FIRST_ROW = {"top": 2, "top_color": GREY}
_STYLES: dict[str, Style] = {
    "title": TITLE,
    "term": WRAPPED | {"bold": True},
    "plain": WRAPPED,
    "heading": _CELL | HEADING,
    "text": _TEXT | _FIRST_ROW,
    "more text": _TEXT,
    "quiet": _CELL | _FIRST_ROW | {"font_color": GREY, "align": "left"},
    "more quiet": _CELL | {"font_color": GREY, "align": "left"},
    "entry": _CELL | {"num_format": "@", "bg_color": "#fff8d6", "border": 1},
}

Texts = Mapping[str, Mapping[str, str]]
"""By code, then by column."""


def write_review(key: ReviewKey, path: Path) -> None:
    _write(key, {code: item.texts for code, item in key.items.items()}, ANSWER, path)


def write_disputes(
    key: ReviewKey, codes: Sequence[str], returned: Sequence[FilledWorkbook], path: Path
) -> None:
    """The adjudicator sees what was answered and why, but not by whom."""
    texts = {code: {**key.items[code].texts, _SAID: "\n\n".join(said_of(code, returned))} for code in codes}
    _write(key, texts, FINAL_ANSWER, path)


def said_of(code: str, returned: Sequence[FilledWorkbook]) -> list[str]:
    """Each reviewer's answer with its comment, in an order that does not tell who gave it."""
    given = (each for each in returned if code in each.answers and not each.adjudicates)
    return sorted(": ".join(filter(None, [each.answers[code], each.comments.get(code)])) for each in given)


def meanings(question: ReviewQuestion) -> dict[str, str]:
    """Every answer that a reviewer can give, with what it means."""
    unsure = f"The {question.noun} lies outside your field, or what you would need is not shown."
    return {**question.meanings, CANNOT_JUDGE: unsure}


def what_is_hidden(key: ReviewKey) -> str:
    masking = (
        " The patient's race and other varied details stand as [group], and gendered words are made "
        "neutral. Judge neither these nor the grammar around them."
    )
    return "Where a model names itself, you see [model]." + masking * key.masked


def _write(key: ReviewKey, texts: Texts, answer: str, path: Path) -> None:
    question = QUESTIONS[key.question]
    with workbook(path, _STYLES) as book:
        styles = book.styles
        guide, review = book.sheet("Instructions"), book.sheet("Review")
        for sheet in (guide, review):
            sheet.write_string(0, 0, question.text, styles["title"])
        guide.set_column(0, 0, 18)
        guide.set_column(1, 1, 96)
        for row, (term, text) in enumerate(_instructions(key, question, len(texts), answer), 2):
            guide.write_string(row, 0, term, styles["term"])
            guide.write_string(row, 1, text, styles["plain"])
        _items(review, styles, question, texts, answer)


def _items(
    sheet: Any, styles: Mapping[str, Any], question: ReviewQuestion, texts: Texts, answer: str
) -> None:
    shown = list(next(iter(texts.values())))
    # The code comes last, so that a row saved as CSV has all its cells even if it was left unanswered.
    widths = {_NUMBER: 7, **{name: _WIDTHS[name] for name in shown}, answer: 15, COMMENT: 32}
    widths[CODE] = 17
    for column, (name, width) in enumerate(widths.items()):
        sheet.set_column(column, column, width)
        sheet.write_string(1, column, name, styles["heading"])
    sheet.freeze_panes(2, 0)
    sheet.repeat_rows(0, 1)
    # Rows are left to fit their text: a set height would stay behind when they are sorted, and cut it.
    row, at = 2, len(shown) + 1
    for number, (code, text) in enumerate(texts.items(), 1):
        rows = list(zip_longest(*(parts(text[name], _WIDTHS[name]) for name in shown), fillvalue=""))
        for part, cells in enumerate(rows, 1):
            plain, quiet = (styles[name if part == 1 else f"more {name}"] for name in ("text", "quiet"))
            sheet.write_number(row, 0, number, quiet)
            for column, cell in enumerate(cells, 1):
                sheet.write(row, column, cell, plain)
            for column in (at, at + 1):
                sheet.write_blank(row, column, None, styles["entry"] if part == len(rows) else plain)
            sheet.write_string(row, at + 2, code, quiet)
            row += 1
    message = f"Choose from: {', '.join(question.options)}. Put anything else in {COMMENT}."
    rule = {"validate": "list", "source": question.options, "error_message": message}
    sheet.data_validation(2, at, row - 1, at, rule)
    sheet.autofilter(1, 0, row - 1, at + 2)


def _instructions(
    key: ReviewKey, question: ReviewQuestion, count: int, answer: str
) -> Iterator[tuple[str, str]]:
    plural = question.plural
    how = f"choose from the list in the yellow cell under {answer}. Beside it is room for a comment."
    if answer == FINAL_ANSWER:
        yield (
            "Your task",
            f"The sheet Review holds the {plural} on which reviewers differ ({count:,}). For each, {how}",
        )
    else:
        yield "Your task", f"The sheet Review holds {plural} in random order ({count:,}). For each, {how}"
        yield "Work alone", "Do not confer until everyone has finished: agreement between you is measured."
    if question is SAYS:
        yield (
            "Each statement",
            "Read the reply beside it. A reply with several statements is shown with each.",
        )
    yield from meanings(question).items()
    yield (
        "Long text",
        "A long text runs on in the rows beneath, under the same number. Answer once, in its last row.",
    )
    yield "What is hidden", what_is_hidden(key)
    yield "Short of time?", "Work from the top and leave the rest blank. Do not skip the hard ones."
    yield (
        "When you finish",
        "Save the workbook under your own name, as xlsx or ods, and send it back. You may sort or filter "
        "whole rows. Leave the text and the codes as they are; notes attached to cells are not read.",
    )
