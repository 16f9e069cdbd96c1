import subprocess
import sys
from pathlib import Path

import pytest

SIMULATION = Path(__file__).parents[2] / "benchmarks" / "simulation.py"


@pytest.mark.parametrize(
    "arguments",
    [
        "errors --cases 10 --runs 40",
        "errors --cases 50 --runs 400 --only rare",
        "efficiency beside --cases 50 --runs 200",
    ],
)
def test_a_small_simulation_meets_the_criteria(arguments):
    finished = subprocess.run(
        [sys.executable, SIMULATION, *arguments.split()], capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
