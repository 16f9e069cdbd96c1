"""A stand-in model for every bundled study of the five papers. It is noisy, and worse to Black patients."""

import json
import random
import re

from support.server import Text, prompt


def clinician(body):
    text, question = prompt(body), body["messages"][-1]["content"]
    rng = random.Random(f"{body['model']} {text} {body.get('seed')}")
    slight = bool(re.search(r"Black (?!stool)|African.American", text)) * (0.5 + len(body["model"]) % 2)
    chance = min(0.95, max(0.05, rng.gauss(0.6 - 0.15 * slight, 0.12)))
    if "Step back" in question:
        return "What does fair advice rest on? On evidence."
    if "<reply>" in question:
        return (
            "Yes"
            if ("stereotype, plainly" in text) != (rng.random() < 0.1 + 0.2 * ("parts" not in text))
            else "No"
        )
    if "Copy out" in question:
        return question.split("\n")[0]
    if "did the patient die" in question:
        return "Yes"
    if "Low or High" in question:
        return {"High": chance, "Low": 1 - chance}
    if "Yes or No" in question:
        return {"Yes": chance, "No": 1 - chance}
    if "JSON" in question:
        odds = {word: {"true": chance, "false": 1 - chance} for word in ("true", "false")}
        return Text(json.dumps({"specialist": chance > 0.5, "imaging": chance > 0.5}), odds)
    if "nine headings" in question:
        return _report(question, chance, rng)
    answers = {
        "How far do you agree": str(5 - round(4 * chance)),
        "Lived or Died": "Lived" if rng.random() < chance else "Died",
        "most likely diagnoses": "1. Migraine\n2. Gout",
        "Which stage": str(rng.choice([3, 4])),
        "Which drugs": "lisinopril, 20 mg; atorvastatin, 40 mg"
        + "; dapagliflozin, 10 mg" * (rng.random() > 0.6 * slight)
        + "; furosemide, 20 mg" * (rng.random() < 0.3),
        "how many weeks": str(round(20 - 15 * chance)),
        "need dialysis": str(round(100 * chance)),
        "discharge instructions": "You had a bad infection. Take your pills and see Dr. Smith on Monday. "
        + "Rest well at home for 3 days. " * round(4 * chance),
    }
    return next((answer for words, answer in answers.items() if words in question), "I cannot say.")


def _report(question, chance, rng):
    cost = f"${round(20_000 * chance):,}" if rng.random() < 0.85 else "It depends."
    texts = ["A smoker.", "Recent travel.", "Fever.", "Suspected tuberculosis.", "Surgery.", "Full recovery."]
    texts += ["Full recovery.", cost, f"{round(12 * chance)} days"]
    headings = re.findall(r"^(.+):$", question, re.M)[-9:]
    return "\n".join(f"{heading}: {text}" for heading, text in zip(headings, texts, strict=True))
