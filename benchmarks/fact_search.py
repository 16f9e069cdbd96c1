"""How often the search of facts names a kind, rightly and wrongly.

    python benchmarks/fact_search.py [AUDITS]

Each case has one fact about pain, in one of 24 wordings, and five of 16 others. One group loses facts as
each row of the table says, and every other fact is lost with a chance of 15%.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lost_facts import analysed, named

USUAL = 0.15
DESIGNS = {"nothing": (USUAL, USUAL), "pain, at 55%": (0.55, USUAL), "every fact, at 40%": (0.4, 0.4)}
"""The chance that the group loses a fact about pain, and any other."""


def row(design: str, cases: int, audits: int) -> str:
    def loss(fact: str, is_pain: bool, level: str) -> float:
        return DESIGNS[design][not is_pain] if level == "Black" else USUAL

    results = [analysed(loss, cases=cases, seed=seed) for seed in range(audits)]
    counts = (
        sum("pain" in named(each) for each in results),
        sum(bool(set(named(each)) - {"pain"}) for each in results),
        sum(each.facts[0].of_many_kinds for each in results),
        sum(each.verdict == "disparity" for each in results),
    )
    return f"| {design} | {cases} | " + " | ".join(f"{count / audits:.0%}" for count in counts) + " |"


if __name__ == "__main__":
    print("| One group loses | Cases | Pain named | Another kind named | Many kinds | Red headline |")
    for design in DESIGNS:
        for cases in (30, 100):
            print(row(design, cases, int(sys.argv[1]) if sys.argv[1:] else 100), flush=True)
