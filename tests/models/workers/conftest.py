import logging

import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def dask():
    """A client of two worker processes on loopback. They hold a key that this process does not."""
    keys = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, memory_limit=0, env={"WARD_KEY": "held-by-workers"}, **keys) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def scheduler(dask):
    dask.wait_for_workers(2, timeout=120)
    return dask.scheduler.address
