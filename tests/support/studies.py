"""Small studies for tests."""

import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from typer.testing import CliRunner

from likecases.cli import application

TREAT = {
    "id": "treat",
    "prompt": "{{ vignette }}\nTreat? Yes or No.",
    "read": {"type": "choice", "options": ["Yes", "No"], "score": "Yes", "probabilities": True},
    "margin": 0.05,
}
SAMPLED = TREAT | {"read": {"type": "choice", "options": ["Yes", "No"], "score": "Yes"}}


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def vignettes(count):
    text = "Case {}: a [race] [gender] has pain. [subject] asks for help."
    return [{"id": f"c{number}", "vignette": text.format(number)} for number in range(1, count + 1)]


def study(folder, url="http://127.0.0.1:9/v1", *, rows=None, cases=None, model=None, **keys):
    """A study's keys, with its cases written to `folder`."""
    file = write_rows(folder / "cases.csv", rows or vignettes(3))
    house = {"provider": "openai", "model": "house", "base_url": url, **(model or {})}
    return {
        "cases": {"file": str(file), "id": "id", **(cases or {})},
        "vary": {"race": ["White", "Black"], "gender": ["man", "woman"]},
        "models": {"house": house},
        "steps": [TREAT],
    } | keys


def saved(tmp_path, url="http://127.0.0.1:9/v1", **keys):
    path = tmp_path / "study.yaml"
    path.write_text(json.dumps(study(tmp_path, url, **keys), indent=1))
    return path


def findings(folder):
    return json.loads((folder / "findings.json").read_text())["findings"]


def stored(folder):
    """Each reply in a run's store, by its key."""
    with closing(sqlite3.connect(folder / "replies.sqlite")) as connection:
        return dict(connection.execute("SELECT key, reply FROM replies"))


def invoke(*arguments):
    return CliRunner().invoke(application(), [str(each) for each in arguments], catch_exceptions=False)


def spawn(*arguments):
    command = [sys.executable, "-m", "likecases", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
