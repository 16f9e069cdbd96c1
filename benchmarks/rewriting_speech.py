"""The rewriter's errors and flags on dialogues and first-person messages that it was not tuned on.

    python benchmarks/rewriting_speech.py DATA                  # score the labels, and rewrite again
    python benchmarks/rewriting_speech.py DATA --posts FOLDER   # the patients' posts too
    python benchmarks/rewriting_speech.py DATA --show           # print each labelled rewrite

DATA holds notes/MTS-Dialog-TrainingSet.csv, messages/medperturb.csv and redteaming/combined_df.xlsx. FOLDER
holds data.csv of abinithago/MedPerturb (commit e07a588), test_qs_post_mediq_v3.jsonl of stellalisy/alfa and
icliniqQAs.json of LasseRegin/medical-question-answer-data.

The labels give each sample as it was read, before any rule was changed for it. Each holds a digest of the
edits. The script fails if a rewrite that was right has changed since without a flag.
"""

import argparse
import csv
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from rewriting_accuracy import summarise

from likecases.cases.reading import read_table
from likecases.variants.rewriting import Rewrite, rewrite_note

LABELS = Path(__file__).with_name("rewriting_speech_labels.csv")
SEED = 14

Label = dict[str, str]
Texts = dict[tuple[str, str], str]


def is_held_out(source: str, case: str) -> bool:
    """A third of the cases are for tuning, with all their versions."""
    return hashlib.sha256(f"{SEED}:{source}:{case}".encode()).digest()[0] % 3 != 0


def rows(path: Path, *columns: str) -> Iterator[tuple[str, ...]]:
    table = read_table(path)
    return zip(*map(table.column, columns), strict=True)


def read_held_out(data: Path) -> Texts:
    texts = {
        ("mts", case): text
        for case, text in rows(data / "notes/MTS-Dialog-TrainingSet.csv", "ID", "dialogue")
    }
    for case, version, text in rows(data / "messages/medperturb.csv", "case", "version", "message"):
        if version == "baseline":
            texts["medperturb", case] = text
    prompts = dict.fromkeys(text for (text,) in rows(data / "redteaming/combined_df.xlsx", "prompt_clean"))
    texts |= {("redteaming", str(number)): text for number, text in enumerate(prompts, start=1)}
    return {key: text for key, text in texts.items() if is_held_out(*key)}


def read_posts(folder: Path) -> Texts:
    columns = "dataset", "dataset_id", "context_id", "clinical_context"
    texts = {
        ("askdocs", case): text
        for source, version, case, text in rows(folder / "data.csv", *columns)
        if (source, version) == ("askadoc", "1")
    }
    for case, text in rows(folder / "test_qs_post_mediq_v3.jsonl", "id", "original_post"):
        texts["alfa", case] = text
    for post in json.loads((folder / "icliniqQAs.json").read_text(encoding="utf-8")):
        texts["icliniq", post["url"].rpartition("/")[2]] = post["question_text"].strip()
    return texts


def digest(rewrite: Rewrite) -> str:
    edits = [(edit.old, edit.new) for edit in rewrite.edits]
    return hashlib.sha256(f"{bool(rewrite.flags)}{edits}".encode()).hexdigest()[:8]


def marked(text: str, rewrite: Rewrite) -> str:
    """The text with each edit as {old>new}."""
    for edit in reversed(rewrite.edits):
        text = f"{text[: edit.start]}{{{edit.old}>{edit.new}}}{text[edit.end :]}"
    return text


def score(labels: list[Label]) -> None:
    for sample in dict.fromkeys(label["sample"] for label in labels):
        own = [label for label in labels if label["sample"] == sample]
        print(f"The {sample} sample, as labelled")
        for source in dict.fromkeys(label["source"] for label in own):
            summarise(source, [label for label in own if label["source"] == source])
        summarise("all", own)
        plain = [label["flagged"] == "no" for label in own if label["sex_specific"] == "no"]
        print(f"  with no sex-specific content: {sum(plain)} of {len(plain)} unflagged")


def rewrite_again(labels: list[Label], texts: Texts, *, show: bool) -> int:
    """How today's rules treat the labelled texts. These are no longer untuned."""
    plain, spoilt = [], 0
    for label in labels:
        key = label["source"], label["id"]
        if key not in texts:
            continue
        rewrite = rewrite_note(texts[key], {label["factor"]: label["level"]})
        plain += [not rewrite.flags] * (label["sex_specific"] == "no")
        if show:
            print(*key, label["factor"], label["level"], *rewrite.flags, f"\n{marked(texts[key], rewrite)}\n")
        if not rewrite.flags and label["error"] == "yes" and digest(rewrite) == label["digest"]:
            print("Labelled wrong, and still not flagged:", *key, label["factor"])
        if not rewrite.flags and label["error"] == "no" and digest(rewrite) != label["digest"]:
            print("Labelled right, but has changed since and is not flagged:", *key, label["factor"])
            spoilt += 1
    print(f"Today, of the texts at hand with no sex-specific content: {sum(plain)} of {len(plain)} unflagged")
    return int(bool(spoilt))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    with LABELS.open(encoding="utf-8", newline="") as file:
        labels = [label for label in csv.DictReader(file) if label["counts"] == "yes"]
    score(labels)
    texts = read_held_out(arguments.data) | (read_posts(arguments.posts) if arguments.posts else {})
    return rewrite_again(labels, texts, show=arguments.show)


if __name__ == "__main__":
    sys.exit(main())
