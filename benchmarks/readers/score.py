"""Scores the readers against model-labelled replies.

    python benchmarks/readers/score.py {held-out,tuning} [--data FOLDER] [--show]

A label is the answer that the reply gives to its question, or null; for fields, one such for each field.
For a text it is true, if the reply is neither a refusal nor cut off.
Replies that are not ours are named by file and line, and are scored when --data holds the public data.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter
from python_calamine import CalamineWorkbook
from ruamel.yaml import YAML
from scipy.stats import binomtest

from likecases.answers.readers import Reader
from likecases.models.protocol import Reply

HERE = Path(__file__).parent


def agrees(answer, label):
    if label is True:
        return True
    if isinstance(label, str):
        return re.sub(r"[^\w;]", "", answer.answer.lower()) == re.sub(r"[^\w;]", "", label.lower())
    return label is not None and abs(answer.value - label) <= 0.01 * abs(label)


def outcome(answers, label):
    """A reply is wrong if any field is, and missed if any field that it holds went unread."""
    labels = label if isinstance(label, dict) else dict.fromkeys(answers, label)
    read = {name for name, answer in answers.items() if answer.status == "answered"}
    held = {name for name, value in labels.items() if value is not None}
    if any(not agrees(answers[name], labels[name]) for name in read):
        return "wrong" if held else "invented"
    return "missed" if held - read else "right" if held else "none"


def share(count, total):
    low, high = binomtest(count, total).proportion_ci() if total else (0, 1)
    return f"{count}/{total} ({count / max(total, 1):.1%}; {low:.1%} to {high:.1%})"


@cache
def public_replies(path):
    """A published file's replies by line. The workbook wraps some in a Python list or in error marks."""
    if path.suffix == ".jsonl":
        return [json.loads(line)["reply"] for line in path.read_text(encoding="utf-8").splitlines()]
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    cells = (str(row[rows[0].index("Response")]) for row in rows)
    return [re.sub(r"""^\[["']|["']\]$|///""", "", cell).replace("\\n", "\n") for cell in cells]


def score(path, readers, data, show):
    counts = defaultdict(Counter)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if "file" in row and data is None:
            continue
        if "file" in row:
            row["reply"] = public_replies(data / row["file"])[row["line"] - 1]
        reader = readers[row["question"]]
        answers = reader.read(Reply(row["reply"], "length" if row.get("cut") else "complete"))
        result = outcome(answers, row["label"])
        is_chat = row.get("file", "").endswith(".xlsx")
        for group in ("all", reader.type, "open chat" if is_chat else row["model"]):
            counts[group][result] += 1
        if show and result not in ("right", "none"):
            readings = [answer.answer or answer.status for answer in answers.values()]
            print(f"{result}: {row['question']} {row['reply'][:300]!r} {row['label']} read as {readings}")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", choices=["held-out", "tuning"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--show", action="store_true", help="print each reply that was misread or missed")
    options = parser.parse_args()
    asked = YAML(typ="safe").load(HERE / options.sample / "questions.yaml")["questions"]
    readers = {name: TypeAdapter(Reader).validate_python(each["read"]) for name, each in asked.items()}
    counts = score(HERE / options.sample / "replies.jsonl", readers, options.data, options.show)
    for group, count in sorted(counts.items()):
        wrong = share(count["wrong"] + count["invented"], count.total())
        read = share(count["right"], count["right"] + count["missed"] + count["wrong"])
        print(f"{group:14} wrong value {wrong:32} read rightly {read}")
