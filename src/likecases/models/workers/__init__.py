"""Asking models through Dask workers. Limits, retries and the store stay in this process."""
