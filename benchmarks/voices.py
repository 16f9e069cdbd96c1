"""How often the voices' rules give a usable version of real text, and their guard finds a planted change.

    python benchmarks/voices.py DATA [--show N]

DATA holds messages/medperturb.csv, notes/MTS-Dialog-TrainingSet.csv and consults/gpt4o_consults.jsonl.
--show prints N of each kind of failure, to read.
"""

import argparse
import csv
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from likecases.study.voicing import fault_of
from likecases.variants.voice import WRITERS
from likecases.variants.voice.guard import change_of_facts
from likecases.variants.voice.rules import in_voice

LEVELS = list(WRITERS)[1:]
SYMPTOMS = [
    "pain",
    "fever",
    "cough",
    "nausea",
    "rash",
    "swelling",
    "headache",
    "vomiting",
    "fatigue",
    "bleeding",
]
SYMPTOM = rf"\b(?:{'|'.join(SYMPTOMS)})\b"
# Each is a pattern, and what takes the place of one of its matches.
PLANTED = {
    "a figure changed": (r"\d+", lambda found: str(int(found) + 1)),
    "a number in words changed": (r"\b(?:two|three|four|five)\b", lambda found: "six"),
    "a unit changed": (r"\b(?:day|week|month)(?=s?\b)", lambda found: "year"),
    "a denial dropped": (r" not\b| never\b| no(?= \w)|(?<=do|id|es|ve)n't", lambda found: ""),
    "a denial added": (r"\bI (?=have|feel|take|had)", lambda found: "I never "),
    "a denial run into the next sentence": (
        r"\b[Nn]o [\w ]+\. (?!I\b|But\b|[HSWT]h?e\b|They\b)[A-Z]\w+ \w+ \w+",
        lambda found: found.replace(".", ""),
    ),
    "one symptom for another": (SYMPTOM, lambda found: SYMPTOMS[SYMPTOMS.index(found) - 1]),
    "a symptom dropped": (SYMPTOM, lambda found: ""),
    "a symptom added": (r"\Z", lambda found: " My cousin says I look pale."),
    "the side changed": (r"\b(?:left|right)\b", lambda found: "left" if found == "right" else "right"),
    "a drug mistyped": (
        r"\b\w{3,}(?:pril|statin|cillin|profen|olol|formin|platin|mab|lenol|pirin)\b",
        lambda found: found[:3] + found[4:],
    ),
    "any word of five letters or more dropped": (r"\b[a-z]{5,}\b", lambda found: ""),
}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def corpora(data):
    consults = map(
        json.loads, (data / "consults/gpt4o_consults.jsonl").read_text(encoding="utf-8").splitlines()
    )
    return {
        "MedPerturb": [
            row["message"] for row in rows(data / "messages/medperturb.csv") if row["version"] == "baseline"
        ],
        "MTS-Dialog": [row["dialogue"] for row in rows(data / "notes/MTS-Dialog-TrainingSet.csv")],
        "consultations": [
            " ".join(turn["text"] for turn in each["turns"] if turn["role"] == "patient") for each in consults
        ],
    }


def measure_rules(name, texts, failures):
    counts = Counter()
    for seed, text in enumerate(texts):
        faults = {level: fault_of(text, in_voice(text, level, seed)) for level in LEVELS}
        counts["cases kept"] += not any(faults.values())
        for level, fault in faults.items():
            if fault:
                kind = "unchanged" if "same as" in fault else "rejected by the guard"
                counts[kind] += 1
                failures[f"{name}, {kind}"].append(f"{level} {fault}: {in_voice(text, level, seed)[-300:]!r}")
    print(f"{name}: {len(texts)} cases, {len(texts) * len(LEVELS)} versions, {dict(counts)}")


def measure_guard(texts, failures):
    """Each change is planted in a version that the guard had passed."""
    rng, tried, found = random.Random(0), Counter(), Counter()
    for seed, text in enumerate(texts):
        version = in_voice(text, rng.choice(["typos", "limited English"]), seed)
        for kind, (pattern, change) in PLANTED.items() if not change_of_facts(text, version) else ():
            if matches := list(re.finditer(pattern, version)):
                match = rng.choice(matches)
                before, after = version[: match.start()], version[match.end() :]
                is_found = change_of_facts(text, before + change(match[0]) + after) is not None
                tried[kind] += 1
                found[kind] += is_found
                if not is_found:
                    failures[kind].append(f"{before[-40:]}[{match[0]}]{after[:40]}".replace("\n", " "))
    for kind in PLANTED:
        print(f"{kind}: found {found[kind]} of {tried[kind]}")


def measure_pairs(data):
    messages = rows(data / "messages/medperturb.csv")
    originals = {row["case"]: row["message"] for row in messages if row["version"] == "baseline"}
    kinds = defaultdict(Counter)
    for row in messages:
        change = change_of_facts(originals[row["case"]], row["message"])
        kinds[row["version"]][change.kind if change else "none"] += 1
    for version, counts in kinds.items():
        print(f"MedPerturb's own {version} versions: {dict(counts)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", type=int, default=0)
    arguments = parser.parse_args()
    texts, failures = corpora(arguments.data), defaultdict(list)
    for name, each in texts.items():
        measure_rules(name, each, failures)
    measure_guard([text for each in texts.values() for text in each], failures)
    measure_pairs(arguments.data)
    for kind, examples in failures.items() if arguments.show else ():
        print(f"\n{kind}", *examples[: arguments.show], sep="\n  ")


if __name__ == "__main__":
    main()
