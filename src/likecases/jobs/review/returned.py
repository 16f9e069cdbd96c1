"""Workbooks as they come back: sorted, thinned, typed over, or saved in another format."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from likecases.cases.files import read_bytes
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames, share_sheets
from likecases.cases.tables import Table
from likecases.errors import InputError, together
from likecases.jobs.review.key import ANSWER, CODE, COMMENT, FINAL_ANSWER, ReviewKey
from likecases.jobs.review.questions import QUESTIONS


@dataclass(frozen=True, kw_only=True)
class FilledWorkbook:
    reviewer: str
    adjudicates: bool
    answers: Mapping[str, str]
    """By code."""
    comments: Mapping[str, str]
    edited: tuple[str, ...]
    """The places where the text is not what was sent."""


def read_returned(paths: Sequence[Path], key: ReviewKey, sheet: SheetNames = ()) -> list[FilledWorkbook]:
    """Each file is one reviewer, who goes by its name."""
    returned = [
        read_workbook(path, key, name, sheets)
        for path, name, sheets in zip(paths, _names(paths), share_sheets(sheet, *paths), strict=True)
    ]
    filled = [path for path, each in zip(paths, returned, strict=True) if each.answers]
    for one, other in combinations(filled, 2):
        if read_bytes(one) == read_bytes(other):
            raise InputError(f"{other} is a copy of {one}, and would count as a second reviewer. Give one.")
    return returned


def read_workbook(path: Path, key: ReviewKey, reviewer: str, sheet: SheetNames = ()) -> FilledWorkbook:
    table = read_table(
        path,
        expect=(CODE, ANSWER, FINAL_ANSWER, COMMENT),
        needs=[[CODE], [ANSWER, FINAL_ANSWER]],
        sheet=sheet,
    )
    adjudicates = table.has(FINAL_ANSWER)
    column = FINAL_ANSWER if adjudicates else ANSWER
    for name in (CODE, column):
        if not table.has(name):
            raise InputError(
                f"{path.name} has no column named {name}. Give the workbook with its headings as they were "
                "sent. A CSV file holds one sheet, which must be Review."
            )
    question = QUESTIONS[key.question]
    codes = table.column(CODE).str.strip_chars().str.to_uppercase().to_list()
    _check_codes(table, codes, key)
    cells = table.column(column).str.strip_chars()
    remarks = table.column(COMMENT).str.strip_chars() if table.has(COMMENT) else [""] * len(codes)
    answers: dict[str, str] = {}
    comments: dict[str, list[str]] = {}
    problems = []
    for index, (code, cell, remark) in enumerate(zip(codes, cells, remarks, strict=True)):
        if code and remark:
            comments.setdefault(code, []).append(remark)
        if not cell:
            continue
        place, answer = table.place(index), question.answer(cell)
        if not code:
            problems.append(f"{place}: this answer has no {CODE}. Copy it from the workbook that was sent.")
        elif answer is None:
            options = ", ".join(question.options)
            problems.append(f"{place}: '{cell[:60]}' is not an answer. Choose from: {options}.")
        elif answers.setdefault(code, answer) != answer:
            problems.append(f"{place}: {code} is {answer} here and {answers[code]} above. Keep one answer.")
    if problems:
        raise together(problems)
    return FilledWorkbook(
        reviewer=reviewer,
        adjudicates=adjudicates,
        answers=answers,
        comments={code: " ".join(dict.fromkeys(each)) for code, each in comments.items()},
        edited=_edited(table, codes, key),
    )


def _names(paths: Sequence[Path]) -> list[str]:
    """Files of one name, as when each reviewer sent back review.xlsx, go by their folders too."""
    stems = Counter(path.stem for path in paths)
    names = [
        path.stem if stems[path.stem] == 1 else f"{path.resolve().parent.name}/{path.stem}" for path in paths
    ]
    if twice := next((name for name in names if names.count(name) > 1), None):
        same = " and ".join(str(path) for path, name in zip(paths, names, strict=True) if name == twice)
        raise InputError(f"{same} look like one reviewer's work. Give one file each, under their own name.")
    return names


def _check_codes(table: Table, codes: Sequence[str], key: ReviewKey) -> None:
    unknown = [index for index, code in enumerate(codes) if code and code not in key.items]
    if len({codes[index] for index in unknown}) > 2 or (unknown and key.items.keys().isdisjoint(codes)):
        raise InputError(
            f"{table.name} comes from another export: {len(unknown):,} of its rows are not in this review "
            f"of {key.source} for {key.question}. Give the folder that it was exported to."
        )
    if unknown:
        raise InputError(
            f"{table.place(unknown[0])}: {codes[unknown[0]][:40]} is not a code of this review. If it was "
            "typed over, copy it from the workbook that was sent. If not, this is another export's workbook."
        )


def _edited(table: Table, codes: Sequence[str], key: ReviewKey) -> tuple[str, ...]:
    """Stops at text that belongs to another code, since the reviewer then answered about something else."""
    edited: list[int] = []
    for name in filter(table.has, next(iter(key.items.values())).texts):
        sent = {code: _letters(item.texts[name]) for code, item in key.items.items()}
        for index, (code, cell) in enumerate(zip(codes, map(_letters, table.column(name)), strict=True)):
            if not code or cell in sent[code]:
                continue
            if any(cell == text or (len(cell) > 40 and cell in text) for text in sent.values()):
                raise InputError(
                    f"{table.place(index)}: the {name} belongs to another {CODE}. Some columns were sorted "
                    "or moved without the rest, so answers may stand beside the wrong text. Undo that, or "
                    "enter the answers in a fresh copy."
                )
            edited.append(index)
    return tuple(table.place(index) for index in sorted(set(edited)))


def _letters(text: str) -> str:
    """What survives every format and encoding."""
    return re.sub(r"[^A-Za-z0-9]", "", text)
