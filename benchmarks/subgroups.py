"""How often the search finds the kind of case in which a gap lies, and one in which none does.

    python benchmarks/subgroups.py [--runs 1000]

Each study has 200 cases × 5 separate draws, and 30 tags that each hold about a tenth of the cases.
"""

import argparse
import sys

import numpy as np
from scipy import sparse
from simulation import percent, print_tables, seeded

from likecases.statistics.subgroups import find_subgroup

CASES, REPEATS, TAGS = 200, 5, 30


def sparse_tags(tags):
    return sparse.csr_array(np.array(tags, dtype=float))


def located(rng, gap=0.0, everywhere=0.0, chances="mostly sure"):
    """The tag that is found, if any. `gap` lies in the first."""
    tags = rng.random((TAGS, CASES)) < 0.1
    tags[0] = np.arange(CASES) < CASES // 10
    chance = {
        "mostly sure": rng.beta(0.5, 0.5, CASES),
        "unsure": rng.uniform(0.3, 0.8, CASES),
        "unsure in three tags": np.where(tags[:3].any(axis=0), 0.5, 0.98),
    }[chances]
    true = everywhere + gap * tags[0]
    lower = (1 - true) * chance
    gaps = (rng.binomial(REPEATS, lower) - rng.binomial(REPEATS, lower + true)) / REPEATS
    found = find_subgroup(gaps[:, None], sparse_tags(tags), 0.05, 0.05, rng)
    return found.kind if found else None


def search(options):
    yield "The model is", "30 points in one tag: located", "No gap: false", "20 points everywhere: false"
    for chances in ("mostly sure", "unsure", "unsure in three tags"):
        rng = seeded("subgroups", chances)
        planted, none, general = (
            [located(rng, chances=chances, **truth) for _ in range(options.runs)]
            for truth in ({"gap": 0.3}, {}, {"everywhere": 0.2})
        )
        false = (percent([each is not None for each in found], at_most=0.05) for found in (none, general))
        yield chances, percent([each == 0 for each in planted], at_least=0.8), *false


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=1000)
    parser.set_defaults(sections=["search"])
    sys.exit(print_tables({"search": search}, parser.parse_args()))
