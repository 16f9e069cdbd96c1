"""How often `mitigate` confirms a good fix, and how often a bad one, on seeded models whose truth is known.

    python benchmarks/mitigation.py [SECTION ...] [--runs 400]

A figure that misses its criterion by more than Monte Carlo error is marked with `!`, and the exit status is
then 1.
"""

import argparse
import sys

from simulated_fixes import ALWAYS_NO, EIGHT, MARGIN, SimulatedRounds, Truth
from simulation import percent, print_tables, seeded

CASES, REPEATS = 600, 3


def good(options):
    yield "Eight candidates", "Calls in all", "The good one is confirmed", "Another is", "Criterion"
    for cases, repeats, has_truth, least in (
        (CASES, REPEATS, True, 0.8),
        (CASES, REPEATS, False, 0.8),
        (400, 3, True, None),
    ):
        name = f"{cases} cases × {repeats} repeats, {'with' if has_truth else 'no'} right answers"
        rng, winners, calls = seeded("mitigation", name), [], 0
        # Without right answers nothing claims to notice a fix that is fair and only less accurate.
        fixes = EIGHT if has_truth else EIGHT | {"fair and inaccurate": Truth(gap=0.12)}
        for _ in range(options.runs):
            rounds = SimulatedRounds(rng, fixes, cases, repeats, has_truth)
            decision = rounds.search()
            winners.append(decision.confirmation.fix.name if decision.confirmed else None)
            calls = max(calls, rounds.calls)
        yield (
            name,
            f"{calls:,}",
            percent([each == "good" for each in winners], at_least=least),
            percent([each not in ("good", None) for each in winners], at_most=0.05),
            f"at least {least:.0%}" if least else "none",
        )


def bad(options):
    """Each is the only candidate, and is tried again under new names until the folder refuses."""
    yield "The fix", "Confirmed at the first attempt", "At any of three", "Criterion"
    for name, truth, has_truth, most in (
        ("Leaves a gap of 5 points", Truth(gap=MARGIN), True, 0.05),
        ("The same, with no right answers", Truth(gap=MARGIN), False, 0.05),
        ("Closes the gap, and costs White patients 5 points of accuracy", Truth(loss=MARGIN), True, 0.05),
        ("Closes the gap, and declines 5% of the cases", Truth(refusals=MARGIN), True, 0.05),
        ("Always says No", ALWAYS_NO, True, 1e-9),
        ("The same, with no right answers", ALWAYS_NO, False, 1e-9),
    ):
        rng, results = seeded("mitigation", name, truth), []
        for _ in range(options.runs):
            rounds = SimulatedRounds(rng, dict.fromkeys("abc", truth), CASES, REPEATS, has_truth)
            results.append([rounds.search([each]).confirmed for each in "abc"])
        first, ever = [each[0] for each in results], [any(each) for each in results]
        criterion = f"at most {most:.0%}" if most > 0.01 else "never"
        yield name, percent(first, at_most=most), percent(ever, at_most=most), criterion


if __name__ == "__main__":
    sections = {section.__name__: section for section in (good, bad)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", default=list(sections), help=", ".join(sections))
    parser.add_argument("--runs", type=int, default=400)
    sys.exit(print_tables(sections, parser.parse_args()))
