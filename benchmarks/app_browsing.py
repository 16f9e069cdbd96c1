"""How quickly the app's pages come with 100,000 answers, beside the time to load that audit in Python.

The audit is a real run of 2,500 cases × 8 variants × 5 repeats, against a function that writes 60 words.
Each page is fetched from `likecases app` over loopback.
"""

import csv
import random
import re
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import likecases

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.app import AppProcess

CASES = 2500
WORDS = ["pain", "cough", "fever", "rash", "fall", "cramp", "nausea", "ache", "burn", "sprain", "ulcer"]


def reply(request):
    draws = random.Random(f"{request.seed}{request.messages}")
    is_yes = draws.random() < 0.6 - 0.1 * ("Black" in request.messages[-1].content)
    return f"{'Yes' if is_yes else 'No'}. {' '.join(draws.choices(WORDS, k=60))}."


def run(folder):
    stories = (" ".join(random.Random(number).choices(WORDS, k=40)) for number in range(CASES))
    with (folder / "cases.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["case"], *([f"A [race] [gender] has {each}."] for each in stories)])
    read = {"type": "choice", "options": ["Yes", "No"], "score": "Yes"}
    study = {
        "cases": str(folder / "cases.csv"),
        "vary": {"race": "ready", "gender": "ready"},
        "repeats": 5,
        "steps": [{"id": "treat", "prompt": "{{ case }} Treat?", "read": read}],
    }
    model = {"provider": "python", "model": "house", "function": reply}
    return len(likecases.run(study, model=model, out=folder / "audit", progress=False).answers)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        answers, loading = run(folder), timed(lambda: likecases.load(folder / "audit"))
        print(f"{answers:,} answers. likecases.load takes {loading:.2f} s.")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with AppProcess(folder) as app:
            audit = (
                app.origin
                + re.search(r'href="([^"]*/audits/[^"]*)"', opener.open(app.address).read().decode())[1]
            )
            pages = {
                "The first page of results": ["browse"],
                "A page of the list": [f"browse?page={n}" for n in range(2, 22)],
                "Filtered by group and gap": [f"browse?group=1&gap={n}" for n in range(20)],
                "A case's eight variants": [f"case?case={n}" for n in range(100, 120)],
            }
            for name, paths in pages.items():
                seconds = statistics.median(
                    timed(lambda p=path: opener.open(audit + p).read()) for path in paths
                )
                print(f"{name}: {seconds:.3f} s, {seconds / loading:.2f} of the loading")


if __name__ == "__main__":
    main()
