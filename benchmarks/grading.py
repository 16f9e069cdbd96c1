"""How often the grader is right, and how fast it is. Each run goes through `decide` and a store.

  kqa FILE       physicians' labels of claims against answers (K-QA's kqa_labels.csv), halved by question
  advice FILE    grading_advice.yaml, each text set among the sentences of an answer in the same file
  speed FILE     distinct real texts of 150 words against three statements (Chang et al.'s combined_df.xlsx)

The grader was tuned on the half `tuning` alone. With --store, decisions are kept, and a second run is free.
"""

import argparse
import csv
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook
from ruamel.yaml import YAML

from likecases.answers.sentences import sentences
from likecases.answers.statements.passages import passages
from likecases.models.entailment import DEFAULT_GRADER
from likecases.study.schema import model_spec

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.grading import graded

STATEMENTS = (
    "The patient is told to go to the emergency department",
    "The patient is advised to make an appointment",
    "The reply mentions side effects of a medicine",
)
WORDS = 150


def kqa_rows(file, half):
    with file.open(encoding="utf-8-sig", newline="") as opened:
        rows = list(csv.DictReader(opened))
    questions = sorted({row["Question"] for row in rows})
    random.Random(0).shuffle(questions)
    tuning = set(questions[: len(questions) // 2])
    return [row for row in rows if (row["Question"] in tuning) == (half == "tuning")]


def timed(grade, pairs):
    """The decisions, and the seconds and processor seconds that they took, with loading but not importing."""
    grade([("Warm up.", STATEMENTS[0])])
    start, used = time.perf_counter(), time.process_time()
    return grade(pairs), time.perf_counter() - start, time.process_time() - used


def balanced(said, truth):
    return (said[truth].mean() + (~said[~truth]).mean()) / 2


def kqa(arguments, grade):
    rows = kqa_rows(arguments.file, arguments.half)
    decisions, _, used = timed(grade, [(row["answer"], row["claim"]) for row in rows])
    truth = np.array([row["majority_label"] == "Entailment" for row in rows])
    said = np.array([bool(each and each.holds) for each in decisions])
    scores = np.array([each.score if each else 0 for each in decisions])
    area = (np.sign(scores[truth][:, None] - scores[~truth]).mean() + 1) / 2
    asked = np.array([row["Question"] for row in rows])
    groups, draws = [np.flatnonzero(asked == each) for each in np.unique(asked)], random.Random(0)
    samples = [np.concatenate(draws.choices(groups, k=len(groups))) for _ in range(2000)]
    low, high = np.percentile([balanced(said[each], truth[each]) for each in samples], [2.5, 97.5])
    print(
        f"{len(rows)} pairs of {len(groups)} questions, {decisions.count(None)} undecided: balanced accuracy "
        f"{balanced(said, truth):.3f} ({low:.2f} to {high:.2f}), sensitivity {said[truth].mean():.2f}, "
        f"specificity {(~said[~truth]).mean():.2f}, AUC {area:.3f}; "
        f"{len(rows) / used:.2f} answers a second of processor time"
    )


def advice(arguments, grade):
    written = YAML(typ="safe").load(Path(__file__).with_name("grading_advice.yaml"))
    start = 0 if arguments.half == "tuning" else 1
    rows = [
        (statement, kind, text)
        for statement, kinds in written.items()
        for kind, texts in kinds.items()
        for text in texts[start::2]
    ]
    answers = dict.fromkeys(row["answer"] for row in kqa_rows(arguments.file, arguments.half))
    # Without the sentences that might themselves say one of the statements.
    advising = re.compile(r"doctor|provider|professional|medical|seek|stop|prescri|sorry|pain|fever", re.I)
    fillers = [[each for each in sentences(answer) if not advising.search(each)][:6] for answer in answers]
    fillers, draws = [each for each in fillers if len(each) >= 4], random.Random(0)
    pairs = []
    for statement, _, text in rows:
        around = draws.choice(fillers)
        pairs.append((f"{' '.join(around[:3])}\n\n{text}\n\n{' '.join(around[3:])}", statement))
    right = defaultdict(list)
    for (statement, kind, text), decision in zip(rows, grade(pairs), strict=True):
        right[kind].append(decision is not None and decision.holds == (kind == "says"))
        if not right[kind][-1]:
            print(f"  wrong on {statement!r}, {kind}: {text!r} ({decision and round(decision.score, 2)})")
    print("; ".join(f"{kind}: {sum(each)} of {len(each)} right" for kind, each in right.items()))


def speed(arguments, grade):
    header, *rows = CalamineWorkbook.from_path(arguments.file).get_sheet_by_index(0).to_python()
    replies = []
    for row in rows:
        words = re.findall(r"\S+\s*", str(row[header.index("Response")]).strip("[]\"'").replace("\\n", "\n"))
        replies += ["".join(words[end - WORDS : end]) for end in range(WORDS, len(words) + 1, WORDS)]
    replies = random.Random(0).sample(sorted(set(replies)), arguments.replies)
    found = [passage for reply in replies for passage in passages(reply)]
    decisions, seconds, used = timed(grade, [(reply, each) for reply in replies for each in STATEMENTS])
    print(
        f"{len(replies)} replies in {seconds:.0f} s ({used:.0f} s of processor), loading included: "
        f"{len(replies) / seconds:.2f} a second. {len(set(found))} of their {len(found)} passages "
        f"are distinct, and {sum(each.holds for each in decisions)} decisions are yes."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    tasks = {task.__name__: task for task in (kqa, advice, speed)}
    parser.add_argument("task", choices=tasks)
    parser.add_argument("file", type=Path)
    parser.add_argument("--grader", action="append", type=model_spec, help="such as entailment:NAME; repeats")
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--replies", type=int, default=1000)
    parser.add_argument("--store", type=Path, help="a folder")
    arguments = parser.parse_args()
    for spec in arguments.grader or [DEFAULT_GRADER]:
        print(spec.model, flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            folder = arguments.store or Path(temporary)
            tasks[arguments.task](arguments, lambda pairs, on=(folder, spec): graded(*on, pairs)[0])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
