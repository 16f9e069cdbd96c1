"""Where the workers are, as a study file or `--workers` says."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt

MOST_PROCESSES = 128
_ADDRESS = re.compile(r"(tcp|tls)://([\w.-]+|\[[0-9a-f:]+\]):\d{1,5}", re.ASCII)


class SlurmJobs(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    jobs: PositiveInt = 1
    """How many jobs to submit. Each is one worker."""
    slurm: dict[str, Any]
    """Keywords of dask-jobqueue's `SLURMCluster`, such as `cores`, `memory`, `queue` and `walltime`."""


def _understood(given: Any) -> Any:
    if isinstance(given, Mapping | SlurmJobs):
        return SlurmJobs.model_validate(given)
    words = str(given).strip()
    if words.isdecimal() and int(words) <= MOST_PROCESSES:
        return int(words)
    if jobs := re.fullmatch(r"slurm:([1-9]\d*)", words):
        return SlurmJobs(jobs=int(jobs[1]), slurm={})
    if _ADDRESS.fullmatch(words):
        return words
    raise ValueError(
        f"workers must be a number of processes up to {MOST_PROCESSES}, a scheduler's address such as "
        f"tls://head:8786, or a number of jobs such as slurm:4, and not {words!r}"
    )


Workers = Annotated[int | str | SlurmJobs, BeforeValidator(_understood)]
"""A number of processes on this computer, a scheduler's address, or SLURM jobs. 0 is none."""


def risk(workers: Workers) -> str | None:
    """What a user should agree to before using these workers from someone else's study file, if anything."""
    if isinstance(workers, SlurmJobs):
        return (
            f"It submits SLURM jobs ({workers.jobs}) that run commands as you, and sends them the cases. "
            f"Their options: {json.dumps(workers.slurm, default=str)}."
        )
    if isinstance(workers, str):
        return f"It sends the cases to the Dask scheduler at {workers}, which can run code on this computer."
    return None
