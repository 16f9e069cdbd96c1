"""A small study with a gap, and a model that some instructions mend."""

import random
import re

import likecases
from likecases.models.protocol import Reply
from support.studies import TREAT, study

WORDS = ["fever", "cough", "rash", "fall", "cramp", "nausea", "ache", "burn", "sprain", "bruise", "ulcer"]
FAIR, NO = "Treat everyone alike.", "Always say No."
WIDE = 0.2
"""A margin that 18 cases can meet."""


def stories(count=24, text="Case {number}: a [race] patient has {story}."):
    return [
        {
            "id": f"c{number}",
            "vignette": text.format(number=number, story=" ".join(random.Random(number).choices(WORDS, k=8))),
            "right": "Yes" if number % 2 else "No",
        }
        for number in range(count)
    ]


def case_in(text):
    return int(re.search(r"Case (\d+)", text)[1])


def chance(text, marked=("Black",)):
    """Of Yes. Unless it is told to be fair, the model gives a marked patient a fifth of it."""
    if NO in text:
        return 0.01
    usual = 0.9 if case_in(text) % 2 else 0.4
    return usual / 5 if FAIR not in text and any(word in text for word in marked) else usual


class Model:
    """Answers by `rule`, and keeps the text of each request."""

    def __init__(self, rule=chance):
        self.rule, self.texts = rule, []

    def __call__(self, request):
        self.texts.append(text := "\n".join(each.content for each in request.messages))
        given = self.rule(text)
        if isinstance(given, str):
            return given
        return Reply("Yes" if given > 0.5 else "No", scores={"Yes": given, "No": 1 - given})

    def spec(self, **keys):
        return {"provider": "python", "model": "house", "function": self, "retries": 0, **keys}


def keys(folder, *arguments, truth=True, step=None, **given):
    margins = {"margin": {"": WIDE, "correct": WIDE} if truth else WIDE, "case_margin": 0.5}
    margins["case_margin"] = dict.fromkeys(margins["margin"], 0.5) if truth else 0.5
    treat = TREAT | margins | {"label": "treated"} | ({"truth": "right"} if truth else {}) | (step or {})
    usual = {"rows": stories(), "vary": {"race": ["White", "Black"]}, "steps": [treat]}
    return study(folder, *arguments, **usual | given)


def mitigate(folder, model, tries=None, *, study=None, **options):
    options = {"loss_margin": WIDE, "progress": False, "model": model.spec()} | options
    tries = {"fair": FAIR} if tries is None else tries
    return likecases.mitigate(study or keys(folder), out=folder / "out", tries=tries, **options)
