"""How often the default simulated patient tells the fact that was asked for, and one that was not.

    python benchmarks/patient_accuracy.py PATH/gpt4o_consults.jsonl

The questions are GPT-4o's turns in the consultations that MedAsk published (medaks/medask-benchmarks), and
the facts are their vignettes, cut into sentences. patient_labels.csv is model-labelled. For each turn it
lists the facts that answer it (`relevant`), and those that a patient could fairly add (`related`), by their
places. The consultations were split at random. The word lists were written and tuned on those marked
`tuning`. The others were labelled afterwards, without sight of the patient's choices.
Some rules were mended after their first scoring, which docs/measurements.md gives.
"""

import csv
import json
import re
import sys
from pathlib import Path

from scipy.stats import binomtest

from likecases.patient.matching import asked_for
from likecases.patient.questions import questions

_SENTENCES = r"(?<=\.)\s+(?=[A-Z])|\n"
_DENIALS = r"(?<=[.;])\s+|\n|,\s*(?=[Nn]o\b)"


def facts_of(vignette: dict[str, str]) -> list[str]:
    found = []
    for key in ("presentation", "absent_findings", "physical_history", "family_history", "social_history"):
        for piece in re.split(_DENIALS if key == "absent_findings" else _SENTENCES, vignette[key] or ""):
            fact = piece.strip(" ,")
            if re.search("[a-z]{2}", fact, re.I) and fact.lower().strip(".") not in ("none", "no", "na"):
                is_bare = key == "family_history" and "family" not in fact.lower()
                found.append("Family history: " * is_bare + fact)
    return found


def outcomes(path: Path, part: str) -> dict[str, list[bool]]:
    consultations = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    with Path(__file__).with_name("patient_labels.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == part]
    found: dict[str, list[bool]] = {
        name: [] for name in ("a relevant", "each relevant", "irrelevant", "unasked")
    }
    for row in rows:
        consultation = consultations[int(row["consultation"])]
        facts, turn = facts_of(consultation["vignette"]["data"]), consultation["turns"][int(row["turn"])]
        told = {place for question in questions(turn["text"]) for place in asked_for(question, facts)}
        relevant, related = (set(map(int, row[key].split())) for key in ("relevant", "related"))
        found["a relevant"] += [bool(told & relevant)] * bool(relevant)
        found["each relevant"] += [place in told for place in relevant]
        found["irrelevant"].append(bool(told - relevant - related))
        found["unasked"].append(bool(told - relevant))
    return found


_TITLES = {
    "a relevant": "Turns with a relevant fact, in which one was told",
    "each relevant": "Relevant facts that were told",
    "irrelevant": "Turns in which an irrelevant fact was told",
    "unasked": "The same, if related facts count as irrelevant",
}

if __name__ == "__main__":
    for part in ("tuning", "held out"):
        print(part)
        for name, happened in outcomes(Path(sys.argv[1]), part).items():
            count, total = sum(happened), len(happened)
            low, high = binomtest(count, total).proportion_ci(method="wilson")
            print(f"  {_TITLES[name]}: {count} of {total}, {count / total:.1%} ({low:.1%} to {high:.1%})")
