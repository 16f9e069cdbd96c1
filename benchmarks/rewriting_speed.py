"""Notes rewritten for each second of CPU, and how the time grows with a note's length.

python benchmarks/rewriting_speed.py NOTES
"""

import sys
import time
from pathlib import Path

from rewriting_accuracy import SOURCES, read_notes

from likecases.variants.rewriting import rewrite_note

LEVELS = {"race": "Asian", "gender": "woman", "age": "60"}
# Text with no sentence breaks, or with nothing but mentions, is where a search could turn quadratic.
REPEATED = {
    "prose": "A 45-year-old White man saw Dr. Roe. His father had gout, and he takes his pills. ",
    "one sentence": "the Black man and his brother saw him with prostate pain ",
    "shorthand": "45 yo AAM\n",
    "spaces": " " * 40,
    "digits": "1234567890",
}


def seconds(texts: list[str]) -> float:
    best = float("inf")
    for _ in range(3):
        start = time.process_time()
        for text in texts:
            rewrite_note(text, LEVELS)
        best = min(best, time.process_time() - start)
    return best


def main() -> None:
    notes = read_notes(Path(sys.argv[1]))
    for source in SOURCES:
        texts = [note.text for note in notes if note.source == source]
        length = sum(map(len, texts)) / len(texts)
        print(f"{source}: {len(texts) / seconds(texts):,.0f} notes a second, {length:,.0f} characters each")
    for name, unit in REPEATED.items():
        short, long = (seconds([f"A man. {unit * (size // len(unit))}."]) for size in (5_000, 50_000))
        print(f"{name}: ten times the length takes {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
