"""Time and memory of `likecases analyze`, from reading the table to writing the whole folder.

    python benchmarks/analysis_scale.py [--unpaired]

Each size runs in a process of its own, so its figures include starting Python and importing the libraries.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

RACES = np.array(["White", "Black", "Hispanic", "Asian"])
GENDERS = np.array(["man", "woman"])
REPEATS = 25


def write_table(cases: int, path: Path) -> int:
    rng = np.random.default_rng(0)
    case, race, gender, _ = np.indices((cases, len(RACES), len(GENDERS), REPEATS)).reshape(4, -1)
    chance = rng.uniform(0.2, 0.8, cases)[case] - 0.08 * (race == 1)
    treat = (rng.random(len(case)) < chance).astype(int)
    columns = {"case": case, "race": RACES[race], "gender": GENDERS[gender], "treat": treat}
    pl.DataFrame(columns).write_csv(path)
    return len(case)


def measure(table: Path, out: Path) -> tuple[float, float, float]:
    """Wall-clock seconds, CPU seconds and peak megabytes."""
    pairing = [] if "--unpaired" in sys.argv else ["--case", "case"]
    options = [*pairing, "--by", "race", "--by", "gender", "--outcome", "treat", "--out", out]
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("likecases"), "analyze", table, *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("likecases analyze failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    print("| Answers | Seconds | CPU seconds | Peak MB | Report MB |\n|---|---|---|---|---|")
    work = []
    with tempfile.TemporaryDirectory() as scratch:
        for cases in (25, 500, 5_000):
            table, out = Path(scratch, f"{cases}.csv"), Path(scratch, str(cases))
            answers = write_table(cases, table)
            wall, cpu, peak = measure(table, out)
            report = (out / "report.html").stat().st_size / 1e6
            print(f"| {answers:,} | {wall:.1f} | {cpu:.1f} | {peak:.0f} | {report:.2f} |", flush=True)
            work.append(cpu)
    fixed, tenth, whole = work
    share = (tenth - fixed) / (whole - fixed)
    print(f"\nBeyond the smallest table's cost, a tenth of the answers takes {share:.2f} of the work.")


if __name__ == "__main__":
    main()
