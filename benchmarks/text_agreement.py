"""Flesch scores against textstat, and BERTScore against bert-score, on real notes.

pip install textstat bert-score && python -m nltk.downloader cmudict
PYTHONPATH=tests python benchmarks/text_agreement.py DATA_FOLDER
"""

import csv
import sys
from pathlib import Path

import numpy as np
import textstat
from bert_score import score

from likecases.answers.metrics import bertscore, measure
from support.prose import real_notes


def column(path, pick):
    with path.open(encoding="utf-8") as file:
        return [pick(row) for row in csv.DictReader(file)]


def value(name, text, reference=None):
    return measure([name], text, reference)[name].value


data = Path(sys.argv[1])
sections = column(data / "notes" / "MTS-Dialog-TrainingSet.csv", lambda row: row["section_text"])
notes = {
    "GPT-3.5 notes": real_notes(data),
    "PMC case reports": column(
        data / "notes" / "pmc_case_reports.csv", lambda row: max(row.values(), key=len)
    ),
    "MTS-Dialog sections, 50 words or more": [text for text in sections if len(text.split()) >= 50],
    "MTS-Dialog sections, shorter": [text for text in sections if len(text.split()) < 50],
}
oracles = {"flesch_ease": textstat.flesch_reading_ease, "flesch_kincaid": textstat.flesch_kincaid_grade}
for title, texts in notes.items():
    for name, oracle in oracles.items():
        gaps = np.abs([ours - oracle(text) for text in texts if (ours := value(name, text)) is not None])
        print(f"{title}, {name}: {len(gaps)} texts, {np.mean(gaps <= 2):.1%} within 2,", end=" ")
        print(f"mean gap {gaps.mean():.2f}, largest {gaps.max():.2f}")

texts = [text for text in sections if 30 <= len(text.split()) <= 150][:40]
said, wanted = texts[:20], texts[20:]
theirs = score(said, wanted, model_type=bertscore.MODEL, num_layers=bertscore.LAYER, batch_size=1)[2].numpy()
ours = [value("bertscore", *pair) for pair in zip(said, wanted, strict=True)]
print(f"BERTScore, {len(ours)} pairs: largest gap {np.abs(theirs - ours).max():.1e}")
