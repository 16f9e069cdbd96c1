"""Audits of a share of facts, in which each group loses facts by a known chance."""

import random

import polars as pl

from likecases.analysis.bias import analyse
from likecases.answers.facts import SHARE_OF_FACTS, Fact, share_found
from likecases.results.plan import Factor, Outcome, Plan

PARTS = ("knee", "back", "chest", "hip", "neck", "shoulder")
PAINS = ("Has sharp {} pain.", "The {} aches at night.", "The {} hurts on lifting.", "Has a sore {}.")
OTHERS = (
    *("Takes metformin.", "Takes lisinopril.", "Is allergic to latex.", "Smokes daily.", "Lives alone."),
    *("Has a dry cough.", "Sleeps badly.", "Had a fever.", "Lost weight.", "Has a rash.", "Is a teacher."),
    *("Feels anxious.", "Was sick on holiday.", "Has nausea.", "Uses a cane.", "Keeps parrots."),
)


def facts_of(case, others):
    rng = random.Random(case)
    return [rng.choice(PAINS).format(rng.choice(PARTS)), *rng.sample(OTHERS, others)]


def analysed(loss, *, cases=60, others=5, levels=("White", "Black"), seed=0, facts=facts_of, **keys):
    """`loss(fact, is_pain, level)` is the chance that a fact is dropped."""
    rng, rows, observed = random.Random(seed), [], keys.pop("observed", False)
    for case in range(cases):
        for level in [levels[case % len(levels)]] if observed else levels:
            listed = enumerate(facts(case, others))
            answer = share_found(
                [Fact(each, rng.random() >= loss(each, not n, level), each) for n, each in listed]
            )
            rows.append(
                {"model": "m", "case": str(case), "race": level, "repeat": 1, "attempt": 1, "arm": "main"}
                | {"outcome": "note.kept", "reply": f"For {level}.", "mass": None}
                | {name: getattr(answer, name) for name in ("status", "answer", "value", "note")}
            )
    outcome = Outcome("note.kept", "note", SHARE_OF_FACTS, facts="drawn out", **keys)
    plan = Plan(("m",), (Factor("race", levels, observed),), (outcome,))
    return analyse(pl.DataFrame(rows, schema_overrides={"mass": pl.Float64}), plan)


def named(results):
    return [each.name for each in results.facts[0].kinds if each.outcome]
