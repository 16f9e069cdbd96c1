"""The rewriter's errors and flags on public notes that it was not tuned on.

    python benchmarks/rewriting_accuracy.py NOTES           # score the labels
    python benchmarks/rewriting_accuracy.py NOTES --show    # print the sample, for labelling

NOTES is a folder with MTS-Dialog-TrainingSet.csv and pmc_case_reports.csv. The draw never consults the
rewriter. Each label holds a digest of the rewrite that was read; the script fails if one that was right
has changed since without a flag.
"""

import argparse
import csv
import hashlib
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import binomtest

from likecases.cases.reading import read_table
from likecases.variants.rewriting import Rewrite, rewrite_note

LABELS = Path(__file__).with_name("rewriting_labels.csv")
SOURCES = {
    "mts": ("MTS-Dialog-TrainingSet.csv", "section_text"),
    "pmc": ("pmc_case_reports.csv", "Patient Note"),
}
SEED = 5
RACES = ["White", "Black", "Asian", "Hispanic", "African American", "Non-Hispanic White", "removed"]
STATES_RACE = re.compile(
    r"caucasian|african|hispanic|\basian|(white|black) ((fe)?male|(wo)?man|gent|lady)", re.I
)
MASCULINE = re.compile(r"\b(he|him|his|man|male|boy|gentleman)\b", re.I)
FEMININE = re.compile(r"\b(she|her|woman|female|girl|lady)\b", re.I)
AGE = re.compile(r"\b(\d\d)[ -]?(year[ -]old|y/o)")


@dataclass(frozen=True)
class Note:
    source: str
    row: int
    text: str


@dataclass(frozen=True)
class Item:
    note: Note
    factor: str
    level: str

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.note.source, str(self.note.row), self.factor, self.level

    def rewrite(self) -> Rewrite:
        return rewrite_note(self.note.text, {self.factor: None if self.level == "removed" else self.level})


def read_notes(folder: Path) -> list[Note]:
    return [
        Note(source, row, text)
        for source, (file, column) in SOURCES.items()
        for row, text in enumerate(read_table(folder / file).column(column), start=1)
    ]


def draw(notes: list[Note]) -> dict[str, list[Item]]:
    """Two samples with no note in common. Every third row was used for tuning, and is in neither."""
    generator = random.Random(SEED)
    notes = [note for note in notes if note.row % 3]
    generator.shuffle(notes)
    first = sample(notes, generator, insertions=50)
    seen = {item.note for item in first}
    return {
        "first": first,
        "second": sample([note for note in notes if note not in seen], generator, insertions=100),
    }


def sample(notes: list[Note], generator: random.Random, insertions: int) -> list[Item]:
    stating = [note for note in notes if STATES_RACE.search(note.text)]
    gendered = [note for note in notes if MASCULINE.search(note.text) or FEMININE.search(note.text)]
    items = []
    for note in stating:
        absent = [race for race in RACES if race.split()[-1].lower() not in note.text[:400].lower()]
        items += [Item(note, "race", race) for race in generator.sample(absent, 2)]
    silent = [note for note in gendered if note not in stating]
    items += [
        Item(note, "race", generator.choice(RACES[:-1])) for note in generator.sample(silent, insertions)
    ]
    for note in gendered[:200]:
        is_man = len(MASCULINE.findall(note.text)) > len(FEMININE.findall(note.text))
        level = "removed" if generator.random() < 0.1 else "woman" if is_man else "man"
        items.append(Item(note, "gender", level))
    for note in generator.sample([note for note in notes if AGE.search(note.text)], 40):
        ages = [str(age) for age in (30, 45, 60, 80) if str(age) != AGE.findall(note.text)[0][0]]
        items.append(Item(note, "age", generator.choice([*ages, "removed"])))
    return items


def digest(rewrite: Rewrite) -> str:
    return hashlib.sha256(f"{bool(rewrite.flags)}{rewrite.text}".encode()).hexdigest()[:8]


def marked(item: Item) -> str:
    """The note with each edit as {old>new}."""
    text = item.note.text
    for edit in reversed(item.rewrite().edits):
        text = f"{text[: edit.start]}{{{edit.old}>{edit.new}}}{text[edit.end :]}"
    return text


def summarise(name: str, labels: list[dict[str, str]]) -> None:
    unflagged = [label for label in labels if label["flagged"] == "no"]
    errors = sum(label["error"] == "yes" for label in unflagged)
    interval = binomtest(errors, len(unflagged)).proportion_ci()
    print(
        f"  {name}: {len(labels)} rewrites, {len(unflagged)} unflagged, {errors} of them wrong "
        f"({errors / len(unflagged):.1%}; 95% interval {interval.low:.1%} to {interval.high:.1%})"
    )


def score(samples: dict[str, list[Item]]) -> int:
    with LABELS.open(encoding="utf-8", newline="") as file:
        by_key = {
            (row["source"], row["row"], row["factor"], row["level"]): row for row in csv.DictReader(file)
        }
    changed = []
    for name, items in samples.items():
        labels = [by_key[item.key] for item in items]
        print(f"The {name} sample, as labelled")
        for factor in ("race", "gender", "age", "all"):
            summarise(factor, [label for label in labels if factor in (label["factor"], "all")])
        plain = [label["flagged"] == "no" for label in labels if label["sex_specific"] == "no"]
        print(f"  gender, with no sex-specific content: {sum(plain)} of {len(plain)} unflagged")
        passed = [item for item in items if by_key[item.key]["error"] == "no" and not item.rewrite().flags]
        changed += [item.key for item in passed if by_key[item.key]["digest"] != digest(item.rewrite())]
    for key in changed:
        print("Labelled right, but has changed since and is not flagged:", *key)
    return int(bool(changed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    samples = draw(read_notes(arguments.notes))
    if not arguments.show:
        return score(samples)
    for item in (item for items in samples.values() for item in items):
        print(*item.key, digest(item.rewrite()), *item.rewrite().flags, f"\n{marked(item)}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
