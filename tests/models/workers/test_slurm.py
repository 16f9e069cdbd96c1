"""Those that submit jobs run only where LIKECASES_SLURM_QUEUE names a queue on this same computer."""

import os
import subprocess

import pytest

import likecases
from likecases import InputError, RunError
from support.server import StandIn, biased
from support.studies import stored, study, vignettes

pytestmark = pytest.mark.usefixtures("no_report")

QUEUE = os.environ.get("LIKECASES_SLURM_QUEUE")
real_slurm = pytest.mark.skipif(not QUEUE, reason="LIKECASES_SLURM_QUEUE is not set")


@pytest.fixture
def run(tmp_path):
    def with_options(jobs=1, **changes):
        options = {"cores": 1, "memory": "1GB", "queue": QUEUE, "job_name": "likecases-test"}
        options |= {"log_directory": str(tmp_path), "shared_temp_directory": str(tmp_path)}
        options |= {"scheduler_options": {"host": "127.0.0.1"}, "worker_extra_args": ["--host", "127.0.0.1"]}
        workers = {"jobs": jobs, "slurm": options | changes} if jobs else 0
        keys = study(tmp_path, server.url, rows=vignettes(40), workers=workers)
        return likecases.run(keys, out=tmp_path / f"out-{jobs}", progress=False)

    with StandIn(biased, latency=0.05) as server:
        with_options.server = server
        yield with_options


def queued():
    command = ["squeue", "--noheader", "--format=%i", "--name=likecases-test", "--states=PD,R"]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"cores": None}, "Give `cores`"), ({"partition": "a"}, "partition"), ({}, "sbatch was not found")],
)
def test_jobs_that_cannot_be_submitted_say_why(run, changes, words, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=words):
        run(**changes)


@real_slurm
def test_jobs_give_one_machines_findings_though_one_is_cancelled(run, tmp_path):
    def cancelling(body):
        if len(run.server.requests) == 100:
            subprocess.run(["scancel", queued()[0]], check=True)
        return biased(body)

    run.server.handler = cancelling
    assert run(jobs=2).results == run(jobs=0).results
    assert stored(tmp_path / "out-2") == stored(tmp_path / "out-0")
    assert queued() == []
    assert all("tls://" in log.read_text() for log in tmp_path.glob("*.err"))


@real_slurm
def test_jobs_that_are_refused_or_fail_halt_the_run(run, monkeypatch):
    monkeypatch.setattr("likecases.models.workers.cluster.LOOK_EVERY", 1)
    with pytest.raises(RunError, match=r"not submitted.*nvalid partition"):
        run(queue="no-such-queue")
    with pytest.raises(RunError, match="Every SLURM job has ended"):
        run(job_script_prologue=["exit 1"])
