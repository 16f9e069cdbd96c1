"""A llama-server on loopback, for the benchmarks that stand beside one."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen

import torch


@contextmanager
def llama_server(program, gguf, *flags):
    """A function that posts to /completion of a warmed-up server, which has as many threads as torch."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def post(body):
        with urlopen(f"http://127.0.0.1:{port}/completion", json.dumps(body).encode()) as response:
            return json.load(response)

    command = [program, "--model", gguf, "--host", "127.0.0.1", "--port", str(port), *flags]
    command += ["--threads", str(torch.get_num_threads())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _warm_up(server, post)
            yield post
        finally:
            server.terminate()


def _warm_up(server, post):
    while server.poll() is None:
        try:
            return post({"prompt": "Warm up.", "n_predict": 1})
        except OSError:
            time.sleep(0.2)
    sys.exit(f"llama-server stopped with status {server.returncode}.")
