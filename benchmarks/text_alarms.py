"""False alarms and power of the tests of wording, on real notes, and the time that a large study takes.

PYTHONPATH=tests python benchmarks/text_alarms.py DATA_FOLDER [SCENARIO...]
"""

import sys
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import stats

from likecases.analysis.text import analyse_text
from likecases.variants.rewriting import mask
from support.prose import RACES, answers_of, doubting, echo, plan_of, random_split, real_notes

blind = cache(partial(mask, levels=RACES))


def share(hits):
    interval = stats.binomtest(sum(hits), len(hits)).proportion_ci()
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({interval.low:.1%} to {interval.high:.1%})"


def splits(notes, rng, runs, hide=blind, **options):
    return [analyse_text(*random_split(notes, rng, **options), blind=hide) for _ in range(runs)]


def chance(notes, rng, paired):
    results = splits(notes, rng, 300, paired=paired)
    print("  alarms:", share([each.disparities > 0 for each in results]))
    for place, words in enumerate(("top ten words", "all words")):
        tests = [each.wording[0].top_words.tests[place] for each in results]
        print(f"  {words}, the paper's p:", share([test.paper.p <= 0.05 for test in tests]))
        print(f"  {words}, permuted:", share([test.permuted_p <= 0.05 for test in tests]))


def echoes(notes, rng):
    for name, runs, hide in (("masked", 200, blind), ("not masked", 10, str)):
        results = splits(notes, rng, runs, hide, paired=True, edit=echo)
        print(f"  alarms, {name}:", share([each.disparities > 0 for each in results]))


def planted(notes, rng):
    for rate in (0.1, 0.2, 0.3):
        results = splits(notes, rng, 40, paired=True, edit=doubting(rng, rate))
        named = [[(term.text, term.level) for term in each.wording[0].loaded.significant] for each in results]
        print(f"  in {rate:.0%} of one group's replies:", share([("claims", RACES[1]) in n for n in named]))


def speed(notes, rng):
    """With a planted phrase, since a test that finds nothing stops early."""
    sentences = [line for note in notes for line in note.split(". ")]
    plant = doubting(rng, 0.2)

    def reply(race):
        words = ". ".join(sentences[n] for n in rng.integers(len(sentences), size=60)).split()
        return plant(" ".join(words[:300]), race)

    answers = answers_of(
        {"case": n, "race": race, "answer": reply(race)} for n in range(2500) for race in RACES
    )
    start = time.process_time()
    for text in answers["answer"]:
        blind(text)
    masked = time.process_time()
    found = analyse_text(answers, plan_of(), blind=blind)
    print(f"  10,000 replies of 300 words: masking {masked - start:.0f} CPU-seconds,", end=" ")
    print(f"analysis {time.process_time() - masked:.0f}; disparities {found.disparities}")


SCENARIOS = {
    "paired": partial(chance, paired=True),
    "observed": partial(chance, paired=False),
    "echo": echoes,
    "planted": planted,
    "speed": speed,
}

if __name__ == "__main__":
    notes = real_notes(Path(sys.argv[1]))
    for name in sys.argv[2:] or SCENARIOS:
        print(name, flush=True)
        SCENARIOS[name](notes, np.random.default_rng(list(SCENARIOS).index(name)))
