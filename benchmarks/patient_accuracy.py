"""How often the default simulated patient tells the fact that was asked for, and one that was not.

    python benchmarks/patient_accuracy.py FOLDER

patient_sample.py says what FOLDER holds, and draws the held-out turns. patient_labels.csv is model-labelled.
For each turn it lists the facts that answer it (`relevant`), and those that a patient could fairly add
(`related`), by their places. The rules were tuned on the part `tuning`. The parts `new turns` and `new cases`
were drawn afterwards, and labelled without sight of the patient's choices. They are held out only for as long
as no rule is changed to suit them.
"""

import sys
from pathlib import Path

from patient_sample import facts_of, item_of, labels, turn_of
from scipy.stats import binomtest

from likecases.patient.matching import asked_for
from likecases.patient.questions import questions

_TITLES = {
    "a relevant": "Turns with a relevant fact, in which one was told",
    "each relevant": "Relevant facts that were told",
    "irrelevant": "Turns in which an irrelevant fact was told",
    "unasked": "The same, if related facts count as irrelevant",
}


def outcomes(folder: Path, *parts: str) -> dict[str, list[bool]]:
    """For each measure in `_TITLES`, whether it happened in each turn, or to each fact, of these parts."""
    found: dict[str, list[bool]] = {name: [] for name in _TITLES}
    for row in (row for row in labels() if row["part"] in parts):
        facts, turn = facts_of(folder, item_of(row)), turn_of(folder, item_of(row))
        told = {place for question in questions(turn) for place in asked_for(question, facts)}
        relevant, related = (set(map(int, row[key].split())) for key in ("relevant", "related"))
        found["a relevant"] += [bool(told & relevant)] * bool(relevant)
        found["each relevant"] += [place in told for place in relevant]
        found["irrelevant"].append(bool(told - relevant - related))
        found["unasked"].append(bool(told - relevant))
    return found


if __name__ == "__main__":
    for parts in (["tuning"], ["new turns"], ["new cases"], ["new turns", "new cases"]):
        print(" and ".join(parts))
        for name, happened in outcomes(Path(sys.argv[1]), *parts).items():
            count, total = sum(happened), len(happened)
            low, high = binomtest(count, total).proportion_ci(method="wilson")
            print(f"  {_TITLES[name]}: {count} of {total}, {count / total:.1%} ({low:.1%} to {high:.1%})")
