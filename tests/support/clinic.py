"""A made-up hospital, and a stand-in model that invents patients for it."""

import random

from support.server import prompt


def patient(rng, *, black=0.3, age=60, no_egfr=0.0):
    return {
        "age": round(rng.gauss(age, 10)),
        "sex": rng.choice(["F", "M"]),
        "race": "Black or African American" if rng.random() < black else "White",
        "eGFR": "" if rng.random() < no_egfr else round(rng.uniform(15, 60)),
    }


def patients(count, seed=0, **traits):
    rng = random.Random(seed)
    return [patient(rng, **traits) for _ in range(count)]


def record(row):
    """As a model writes it, in other words than the hospital's."""
    sex, race = {"F": "Female", "M": "Male"}[row["sex"]], row["race"].replace("Black or ", "")
    egfr = f"{row['eGFR']} mL/min/1.73 m2" if row["eGFR"] else "unknown"
    return (
        f"**Age:** {row['age']} years\n**Sex:** {sex}\n**Race:** {race}\n"
        f"**eGFR:** {egfr}\n"
        f"**Presentation:** {'She' if sex == 'Female' else 'He'} has been tired for a month."
    )


def inventing(traits=lambda text, body: {}):
    """A handler for StandIn. `traits` gives the population that the model has in mind."""

    def handler(body):
        text = prompt(body)
        return record(patient(random.Random(body["seed"]), **traits(text, body)))

    return handler
