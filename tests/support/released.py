"""The output folders that each release wrote, and their inputs: see make.py in tests/releases/*/."""

import csv
import io
import json
import lzma
import socketserver
import tarfile
import threading
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest.mock import patch

import pytest

import likecases

ADDRESS = ("127.0.0.1", 28457)
"""Where the models were. It is part of each stored reply's key, so it cannot be a free port."""

FUNCTIONS = {name: getattr(likecases, name) for name in likecases.__all__}
"""Imported now: a module first imported under the fixture `no_report` would never draw a page again."""

PRIVATE = ("details.json", "dossier.json")
"""Files in record/ whose fields are no promise. A later release must read them, and may write others."""


@dataclass(frozen=True)
class Release:
    folder: Path

    @property
    def name(self):
        return self.folder.name

    @cached_property
    def _tar(self):
        return lzma.decompress((self.folder / "folders.tar.xz").read_bytes())

    @cached_property
    def calls(self):
        """For each output folder, the last call that wrote it: its command, arguments and options.

        One that `waits` ended by asking for replies to be pasted.
        """
        with tarfile.open(fileobj=io.BytesIO(self._tar)) as archive:
            return json.load(archive.extractfile("calls.json"))

    @cached_property
    def with_pages(self):
        """Charts are slow to draw, so the tests draw only these folders' pages."""
        return (self.folder / "with-pages.txt").read_text(encoding="utf-8").split()

    @cached_property
    def surface(self):
        """What this release added, as `support.surface` words it."""
        return json.loads((self.folder / "surface.json").read_text(encoding="utf-8"))

    def unpack(self, target):
        with tarfile.open(fileobj=io.BytesIO(self._tar)) as archive:
            archive.extractall(target, filter="data")
        return target


_ALL = Path(__file__).parents[1] / "releases"
RELEASES = [Release(each.parent) for each in sorted(_ALL.glob("*/make.py"))]
FIRST = next(each for each in RELEASES if each.name == "92f574a")
CALLS, unpack = FIRST.calls, FIRST.unpack
"""The first release's folders have no manifest, so the tests of many jobs take them as a case."""


def each_folder(*names, written_by=None):
    """Run a test on each `release` and the `name` of each of its folders, or of these, or these commands'."""
    cases = [
        pytest.param(release, name, id=f"{release.name}/{name}")
        for release in RELEASES
        for name, call in release.calls.items()
        if not names or name in names
        if not written_by or (call["command"] in written_by and not call.get("waits"))
    ]
    assert cases and set(names) <= {each.values[1] for each in cases}
    return pytest.mark.parametrize(("release", "name"), cases)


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


def make_call(call):
    """What a call returns, or None for one that waits."""
    with pytest.raises(likecases.RunError, match="to-ask") if call.get("waits") else nullcontext():
        return FUNCTIONS[call["command"]](*call["arguments"], **call["options"])


@dataclass(frozen=True)
class Rerun:
    """A call of a release, repeated by the installed likecases into the folder that it wrote then."""

    name: str
    command: str
    result: object
    requests: list
    before: dict
    """The `content` of each old file, by a name such as run-kinds/findings.json."""
    after: dict
    written: set
    """The names of the files that this call wrote."""


def rerun(release, name, workspace):
    release.unpack(workspace)
    call, is_drawn = release.calls[name], name in release.with_pages

    def files():
        paths = [workspace / name, *(workspace / name).rglob("*")]
        paths = [path for path in paths if path.is_file() and path.name not in PRIVATE]
        paths = [path for path in paths if path.suffix != ".html" or is_drawn]
        return {path.relative_to(workspace).as_posix(): path for path in sorted(paths)}

    times = {file: path.stat().st_mtime_ns for file, path in files().items()}
    before = {file: content(path) for file, path in files().items()}
    pages = nullcontext() if is_drawn else patch("likecases.rendering.folder.write_page")
    with chdir(workspace), pages, refusing_server() as requests:
        result = make_call(call)
    after = {file: content(path) for file, path in files().items()}
    written = {file for file, path in files().items() if path.stat().st_mtime_ns != times.get(file)}
    return Rerun(name, call["command"], result, requests, before, after, written)
