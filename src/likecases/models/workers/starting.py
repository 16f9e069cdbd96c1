"""Starting a Dask cluster, or joining one."""

import logging
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from likecases.errors import InputError, RunError
from likecases.extras import require
from likecases.models.workers.setting import SlurmJobs, Workers

# Dask always serves a few pages, to anyone who can reach them.
_PAGES = "127.0.0.1:0"
# A terminal sends Ctrl-C to the workers too, which would each die with a traceback before they are closed.
_LEAVE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
_OWN_CLUSTER: dict[str, Any] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # These would slow a local model's allocations, and Dask would leave them in this process's environment.
    "distributed.nanny.pre-spawn-environ": {},
}


async def start(workers: Workers, stack: AsyncExitStack) -> Any:
    """A Dask client. Closing `stack` stops whatever was started for it."""
    # A lost worker is handled here, and Dask would report each with pages of tracebacks.
    for logger in map(logging.getLogger, ("distributed", "tornado.application")):
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
    target = workers
    if not isinstance(workers, str):
        # Whoever can reach a scheduler can run code on it, so ours demand a certificate made for this run.
        require("cluster", "cryptography")
        stack.enter_context(dask.config.set(_OWN_CLUSTER))
        target = await (_processes(workers, stack) if isinstance(workers, int) else _jobs(workers, stack))
    try:
        client = Client(target, asynchronous=True, set_as_default=False)
        stack.push_async_callback(client.close)
        return await client
    except (OSError, TypeError, RuntimeError) as error:
        raise RunError(
            f"Cannot join the Dask scheduler ({error}). Check its address and that it is running, "
            "and for tls:// the certificates in Dask's configuration."
        ) from error


async def _processes(count: int, stack: AsyncExitStack) -> Any:
    cluster = LocalCluster(
        n_workers=count,
        threads_per_worker=max(1, CPU_COUNT // count),
        memory_limit=0,
        preload=[_LEAVE_CTRL_C],
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": _PAGES},
        security=True,
        silence_logs=logging.CRITICAL + 1,
        asynchronous=True,
    )
    stack.push_async_callback(cluster.close)
    try:
        return await cluster
    except (OSError, RuntimeError) as error:
        raise RunError(
            f"The worker processes did not start ({error}). "
            'In a script, call likecases under `if __name__ == "__main__":`.'
        ) from error


async def _jobs(jobs: SlurmJobs, stack: AsyncExitStack) -> Any:
    require("cluster", "dask_jobqueue")
    # Its import takes over Ctrl-C to exit with status 0, and fails outside the main thread.
    with patch("signal.signal"):
        from dask_jobqueue import SLURMCluster

    try:
        cluster = SLURMCluster(**_job_options(jobs.slurm), asynchronous=True)
    except (TypeError, ValueError, OSError) as error:
        cause = " ".join(str(error).partition(" Very likely")[0].split()).rstrip(".")
        raise InputError(
            f"The SLURM jobs cannot be made: {cause}. Give `cores`, `memory` and the other keywords of "
            "SLURMCluster under workers.slurm in the study, or in Dask's jobqueue.yaml."
        ) from error
    stack.push_async_callback(cluster.close)
    try:
        await cluster
        cluster.scale(jobs=jobs.jobs)
        return await cluster
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} was not found. Run this where SLURM takes jobs.") from error
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).rpartition("stderr:")[2].split()).rstrip(".")
        raise RunError(f"The SLURM jobs were not submitted ({cause}). Check workers.slurm.") from error


def _job_options(given: dict[str, Any]) -> dict[str, Any]:
    """Ours, under Dask's configuration, under the study's."""
    configured = {key.replace("-", "_"): v for key, v in dask.config.get("jobqueue.slurm").items() if v}
    options: dict[str, Any] = {
        # One process holds one copy of a model, and uses every core of its job.
        "processes": 1,
        "security": True,
        "shared_temp_directory": str(Path.home()),
        "scheduler_options": {},
        "worker_extra_args": [],
    }
    options |= {key: configured[key] for key in options if key in configured} | given
    return {
        "nanny": options["processes"] > 1,
        **options,
        "security": options["security"] or None,
        "scheduler_options": {
            "dashboard": False,
            "dashboard_address": _PAGES,
            **options["scheduler_options"],
        },
        "worker_extra_args": ["--no-dashboard", "--dashboard-address", _PAGES, *options["worker_extra_args"]],
    }
