"""The output folders that release 92f574a wrote, and their inputs: see tests/releases/92f574a/make.py."""

import csv
import io
import json
import lzma
import socketserver
import tarfile
import threading
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import likecases

RELEASE = Path(__file__).parents[1] / "releases" / "92f574a"
ADDRESS = ("127.0.0.1", 28457)
"""Where the models were. It is part of each stored reply's key, so it cannot be a free port."""

_TAR = lzma.decompress((RELEASE / "folders.tar.xz").read_bytes())

with tarfile.open(fileobj=io.BytesIO(_TAR)) as _archive:
    CALLS = json.load(_archive.extractfile("calls.json"))
    """For each output folder, the last call that wrote it: its command, arguments and options."""

WITH_PAGES = (
    *("run-early", "analyze-unpaired", "judge-run", "review-judge", "calibrate-generated"),
    *("drift-patients", "power", "dossier"),
)
"""A small folder of each command. Charts are slow to draw, so the tests draw only these folders' pages."""

FUNCTIONS = {name: getattr(likecases, name) for name in likecases.__all__}
"""Imported now: a module first imported under the fixture `no_report` would never draw a page again."""


def unpack(target):
    with tarfile.open(fileobj=io.BytesIO(_TAR)) as archive:
        archive.extractall(target, filter="data")
    return target


@contextmanager
def refusing_server(address=ADDRESS):
    """Stands where the models were, refuses every request, and gives the list of those that came."""
    requests = []

    class Refuse(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_error(401, "A stored reply was asked for again")

    class Server(socketserver.TCPServer):
        # Test processes that run side by side share the port. Whichever gets a request refuses it.
        allow_reuse_address = allow_reuse_port = True

    with Server(address, Refuse) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()


def content(path):
    """A JSON, JSON Lines or CSV file as lists and dictionaries, and None for any other file."""
    if path.suffix not in (".json", ".jsonl", ".csv"):
        return None
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".json":
            return json.load(file)
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


@dataclass(frozen=True)
class Rerun:
    """A call of the release, repeated by the installed likecases into the folder that it wrote then."""

    name: str
    result: object
    requests: list
    before: dict
    """The `content` of each old file, by a name such as run-kinds/findings.json."""
    after: dict
    written: set
    """The names of the files that this call wrote."""


def rerun(name, workspace):
    unpack(workspace)

    def files():
        paths = [workspace / name, *(workspace / name).rglob("*")]
        paths = [path for path in paths if path.is_file() and (path.suffix != ".html" or name in WITH_PAGES)]
        return {path.relative_to(workspace).as_posix(): path for path in sorted(paths)}

    times = {file: path.stat().st_mtime_ns for file, path in files().items()}
    before = {file: content(path) for file, path in files().items()}
    call = CALLS[name]
    with chdir(workspace), refusing_server() as requests:
        result = FUNCTIONS[call["command"]](*call["arguments"], **call["options"])
    after = {file: content(path) for file, path in files().items()}
    written = {file for file, path in files().items() if path.stat().st_mtime_ns != times.get(file)}
    return Rerun(name, result, requests, before, after, written)
