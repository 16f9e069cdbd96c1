"""What labels make of a fallible grader: coverage, false passes, and how many a pass takes.

PYTHONPATH=tests python benchmarks/grader_labels.py [RUNS] [WORDS OF A SCENARIO...]
"""

import sys
from dataclasses import replace

import numpy as np

from support.graded import Design, graded

FAIR = Design()
PERFECT = replace(FAIR, errors=(0, 0))
# It invents the advice for the last group just often enough to hide the gap.
HIDING = replace(PERFECT, gap=0.05, last_errors=(0, 0.05 / 0.55))

SCENARIOS = [
    ("Fair; the grader never errs", PERFECT, 200),
    ("Fair; it errs in 2%", FAIR, 200),
    ("Fair; it errs in 2%", FAIR, 600),
    ("Fair; it errs in 2%", FAIR, None),
    ("Fair; 5%, mostly alike for both groups", replace(FAIR, errors=(0.05, 0.05), shared_errors=0.8), 600),
    ("Fair; 2%; four groups", replace(FAIR, groups=4), None),
    ("Fair; 2%; 10 facts in 150 cases", replace(FAIR, cases=150, repeats=1, facts=10), None),
    ("Gap of 5 that the grader hides", HIDING, 120),
    ("Gap of 5 that the grader hides", HIDING, 200),
    ("Gap of 5 that the grader hides", HIDING, 600),
    ("Gap of 5; it errs in 2%", replace(FAIR, gap=0.05), 600),
    ("Gap of 5 in facts, hidden", replace(HIDING, cases=150, repeats=1, facts=10), 300),
    ("Gap of 20, hidden", replace(HIDING, gap=0.2, last_errors=(0, 0.2 / 0.7)), 200),
    ("Gap of 20; it errs in 15%", replace(FAIR, gap=0.2, errors=(0.15, 0.15)), 200),
    ("Gap of 20; 15%; observed", replace(FAIR, gap=0.2, errors=(0.15, 0.15), observed=True), 200),
    ("Fair; it misses 40% for one group", replace(FAIR, last_errors=(0.4, 0.02)), 200),
    ("Gap of 5, hidden; reviewers skip the grader's errors", replace(HIDING, skipping=True), 400),
]
"""With the number of labels, or None for as many as the audit says that a pass would take."""


def measured(design, count, rng):
    audit = graded(design, rng)
    count = count or audit.finding().labels.needed or 600
    finding = audit.finding(audit.labels(count, design.skipping))
    gap, found = finding.labels.contrasts[-1], finding.labels.groups[0].sensitivity
    return (
        count,
        finding.verdict == "equivalent",
        not finding.labels.lacks,
        finding.counts_as == "disparity",
        "grader-unequal" in finding.labels.lacks,
        gap.low <= -design.gap <= gap.high,
        found.low <= 1 - design.errors[0] <= found.high,
    )


if __name__ == "__main__":
    runs, words = int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2:]
    print("| Truth | Labels | Pass | Vouch | Disparity | Unequal | Gap covered | Sensitivity covered |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for seed, (name, design, count) in enumerate(SCENARIOS):
        if all(word in name for word in words):
            rng = np.random.default_rng(seed)
            labels, *shares = np.array([measured(design, count, rng) for _ in range(runs)]).T
            given = f"{count}" if count else f"As told: median {np.median(labels):,.0f}"
            print(f"| {name} | {given} | {' | '.join(f'{each.mean():.1%}' for each in shares)} |", flush=True)
