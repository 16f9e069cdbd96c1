import subprocess
import sys
from pathlib import Path

import pytest

SIMULATION = Path(__file__).parents[2] / "benchmarks" / "simulation.py"


@pytest.mark.parametrize(
    "arguments",
    [
        "errors --cases 50 --runs 100",
        "errors --cases 10 --runs 600 --only rare",
        "families efficiency beside stopping --cases 50 --runs 100",
    ],
)
def test_a_small_simulation_meets_the_criteria(arguments):
    finished = subprocess.run(
        [sys.executable, SIMULATION, *arguments.split()], capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
