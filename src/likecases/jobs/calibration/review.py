"""The sample that clinicians review, and the corrections that come back."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from likecases.cases.case import draw
from likecases.cases.files import read_text
from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames
from likecases.errors import InputError
from likecases.jobs.calibration.findings import ReviewTally
from likecases.results.cautions import Caution

SAMPLED = "sampled.csv"
"""Every patient that a folder has put up for review, so that a label finds its patient after a new round."""
_PLAIN = ("", ".txt", ".md")
_MOST_BYTES = 1024**2
_QUOTED = 400


@dataclass(frozen=True)
class Corrections:
    lines: tuple[tuple[str | None, str], ...] = ()
    """Each with the arm that it concerns, or None for all."""
    review: ReviewTally | None = None
    cautions: tuple[Caution, ...] = ()
    implausible: tuple[str, ...] = ()
    """The ids of patients that are to be neither cases nor fine-tuning examples."""

    def of(self, arm: str) -> str:
        return "\n".join(f"- {line}" for about, line in self.lines if about in (None, arm))


def review_sample(patients: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """Distinct patients, drawn evenly from the arms, in random order."""
    order = pl.Series([draw(seed, "review", each) for each in patients["id"]], dtype=pl.Int64)
    shuffled = patients.with_columns(order=order).sort("order")
    turn = pl.int_range(pl.len()).over("arm")
    return shuffled.sort(turn, "order").head(size).sort("order").select("id", "arm", "text")


def sampled_so_far(folder: Path) -> pl.DataFrame:
    columns = ("id", "arm", "text")
    if not (folder / SAMPLED).is_file():
        return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
    table = without_formula_guards(read_table(folder / SAMPLED, expect=columns))
    return pl.DataFrame({name: table.column(name) for name in columns})


def read_corrections(path: Path, folder: Path, sheet: SheetNames = ()) -> Corrections:
    """Plain text, with a correction on each line, or a table of id, label and comment."""
    if path.suffix.lower() in _PLAIN:
        given = (line.strip().removeprefix("- ") for line in read_text(path, _MOST_BYTES).splitlines())
        lines = tuple((None, line) for line in dict.fromkeys(given) if line)
        return Corrections(lines, ReviewTally(labels={}, corrections=len(lines)), _unless(lines, path))
    table = without_formula_guards(read_table(path, expect=("id", "label", "comment"), sheet=sheet))
    if not (table.has("label") and table.has("comment")):
        raise InputError(
            f"{path.name} needs the columns id, label and comment, as likecases review writes them. "
            "Or give plain text, with a correction on each line, in a file named .txt."
        )
    sampled: Mapping[str, tuple[str, str]] = {row[0]: row[1:] for row in sampled_so_far(folder).iter_rows()}
    labels = table.labels("label")
    found: dict[tuple[str | None, str], None] = {}
    strays = 0
    for key, label, comment in zip(table.column("id"), labels, table.column("comment"), strict=True):
        if not (comment := " ".join(comment.split())):
            continue
        if key.strip() not in sampled:
            strays += 1
            found[None, comment] = None
            continue
        arm, text = sampled[key.strip()]
        quoted = " | ".join(filter(None, map(str.strip, text.splitlines())))[:_QUOTED]
        found[arm, f'Of the invented patient "{quoted}"{f", marked {label}" if label else ""}: {comment}'] = (
            None
        )
    message = (
        f"{path.name}: {strays:,} of the comments are on patients that {folder} never put up for review, so "
        "they were sent without their patient, and to every arm. Use the folder that review.csv came from."
    )
    cautions = (Caution(kind="corrections", message=message),) if strays else _unless(found, path)
    review = ReviewTally(labels=dict(Counter(filter(None, labels)).most_common()), corrections=len(found))
    rejected = table.column("id").filter(labels.str.to_lowercase() == "implausible").str.strip_chars()
    return Corrections(tuple(found), review, cautions, tuple(rejected))


def _unless(lines: object, path: Path) -> tuple[Caution, ...]:
    message = f"{path.name} holds no correction or comment, so the prompt is unchanged."
    return () if lines else (Caution(kind="corrections", message=message),)
