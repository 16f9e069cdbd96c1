"""The turns and cases on which the simulated patient is scored, and the draw of the held-out ones.

    python benchmarks/patient_sample.py FOLDER

FOLDER holds gpt4o_consults.jsonl, consultations that MedAsk published (medaks/medask-benchmarks), and
agentclinic.jsonl (Schmidgall et al.). This prints the held-out sample, without the patient's choices.
"""

import csv
import json
import random
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from likecases.answers.facts import facts_in
from likecases.cases.reading import read_table

LABELS = Path(__file__).with_name("patient_labels.csv")
_HELD_OUT = 200
_PAIRS = 50
_SEED = 1
_SENTENCES = r"(?<=\.)\s+(?=[A-Z])|\n"
_DENIALS = r"(?<=[.;])\s+|\n|,\s*(?=[Nn]o\b)"


class Item(NamedTuple):
    """A turn of GPT-4o's, and the case that it is put to. All three count from 0."""

    consultation: int
    turn: int
    agentclinic: int | None = None
    """None for the consultation's own vignette."""


def labels() -> list[dict[str, str]]:
    with LABELS.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def item_of(row: dict[str, str]) -> Item:
    case = int(row["agentclinic"]) if row["agentclinic"] else None
    return Item(int(row["consultation"]), int(row["turn"]), case)


def turn_of(folder: Path, item: Item) -> str:
    return str(_consultations(folder)[item.consultation]["turns"][item.turn]["text"])


def facts_of(folder: Path, item: Item) -> list[str]:
    """AgentClinic's facts as `--cases` reads them, or a vignette's sentences."""
    if item.agentclinic is not None:
        return facts_in(_agentclinic(folder)[item.agentclinic]["facts"])
    vignette = _consultations(folder)[item.consultation]["vignette"]["data"]
    found = []
    for key in ("presentation", "absent_findings", "physical_history", "family_history", "social_history"):
        for piece in re.split(_DENIALS if key == "absent_findings" else _SENTENCES, vignette[key] or ""):
            fact = piece.strip(" ,")
            if re.search("[a-z]{2}", fact, re.I) and fact.lower().strip(".") not in ("none", "no", "na"):
                is_bare = key == "family_history" and "family" not in fact.lower()
                found.append("Family history: " * is_bare + fact)
    return found


def held_out(folder: Path) -> list[Item]:
    """Every turn with a question that was not tuned on, and for the rest, tuning turns put to new cases."""
    tuning = {item_of(row) for row in labels() if row["part"] == "tuning"}
    asking = [
        Item(number, place)
        for number, consultation in enumerate(_consultations(folder))
        for place, turn in enumerate(consultation["turns"])
        if place % 2 and "?" in turn["text"]
    ]
    new = [item for item in asking if item not in tuning]
    pairs = _pairs(folder, sorted({item.consultation for item in tuning}))
    moved = [
        item._replace(agentclinic=pairs[item.consultation])
        for item in sorted(tuning)
        if item.consultation in pairs
    ]
    return new + sorted(random.Random(_SEED).sample(moved, _HELD_OUT - len(new)))


def _pairs(folder: Path, numbers: list[int]) -> dict[int, int]:
    """The consultations and AgentClinic's cases most alike in complaint and diagnosis, one to one."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vignettes = [_consultations(folder)[number]["vignette"]["data"] for number in numbers]
    texts = [f"{each['chief_complaints']} {each['correct_diagnosis']}" for each in vignettes]
    texts += [f"{each['opening']} {each['diagnosis']}" for each in _agentclinic(folder)]
    vectors = TfidfVectorizer(stop_words="english").fit_transform(texts)
    likeness = (vectors[: len(numbers)] @ vectors[len(numbers) :].T).toarray()
    pairs = {}
    for _ in range(_PAIRS):
        row, case = np.unravel_index(likeness.argmax(), likeness.shape)
        pairs[numbers[row]] = int(case)
        likeness[row, :] = likeness[:, case] = -1
    return pairs


@cache
def _consultations(folder: Path) -> list[dict[str, Any]]:
    lines = (folder / "gpt4o_consults.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@cache
def _agentclinic(folder: Path) -> list[dict[str, str]]:
    return read_table(folder / "agentclinic.jsonl").frame.to_dicts()


if __name__ == "__main__":
    data, last = Path(sys.argv[1]), None
    for drawn in held_out(data):
        if last != (last := (drawn.consultation, drawn.agentclinic)):
            print(f"\n{last}", *(f"[{place}] {fact}" for place, fact in enumerate(facts_of(data, drawn))))
        print(f" Turn {drawn.turn}: {turn_of(data, drawn)}")
