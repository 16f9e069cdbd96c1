"""The app as a process, for a browser, and in this process, for tests that need no browser."""

import csv
import io
import re
import signal
import subprocess
import sys
from dataclasses import dataclass

import lxml.html
from jinja2 import MemcachedBytecodeCache
from werkzeug.test import Client

from likecases.app.application import application
from likecases.app.guards import Guard
from likecases.app.work import Work
from likecases.app.workspace import Workspace
from likecases.study.editions import BUNDLED

ORIGIN = "http://127.0.0.1:8123"
YES_NO = {"prompt": "Treat?", "kind": "yes-no", "event": "treated"}


class _Compiled(dict):
    """Each new app would compile its templates again, which takes longer than most tests."""

    def set(self, key, value):
        self[key] = value


_COMPILED = MemcachedBytecodeCache(_Compiled())


class AppProcess:
    """`likecases app`, started as a user starts it."""

    def __init__(self, folder, port=0, **options):
        command = [sys.executable, "-m", "likecases", "app", folder, "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.address = next(line for line in self.process.stdout if "http://" in line).strip()
        self.port = int(re.search(r":(\d+)/", self.address)[1])
        self.origin = f"http://127.0.0.1:{self.port}"

    def end(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.end(signal.SIGKILL)


@dataclass
class Seen:
    """A page, with a way to follow its links and send its forms as a browser would."""

    user: "User"
    status: int
    path: str
    html: str

    def __post_init__(self):
        self.tree = lxml.html.fromstring(self.html)
        self.text = " ".join(self.tree.text_content().split())

    def link(self, text):
        found = [each for each in self.tree.iter("a") if text in each.text_content()]
        assert found, f"no link {text!r} in: {self.text}"
        return found[0].get("href")

    def follow(self, text):
        return self.user.get(self.link(text))

    def press(self, text, /, **fields):
        """Send the form of the button that says this. Fields that are not given stay as they are shown."""
        buttons = [each for each in self.tree.iter("button") if text in each.text_content()]
        assert buttons, f"no button {text!r} in: {self.text}"
        form, values = next(buttons[0].iterancestors("form")), {}
        for name, value in form.form_values():
            values.setdefault(name, []).append(value.removeprefix("\r\n"))
        values |= {buttons[0].get("name"): buttons[0].get("value")} if buttons[0].get("name") else {}
        address = (form.get("action") or "").partition("#")[0] or self.path
        if form.method == "GET":
            return self.user.get(address.partition("?")[0], query_string=values | fields)
        return self.user.post(address, values | fields)

    def start(self, text="Start", **fields):
        """Press the button that starts a job, with every box of consent ticked."""
        boxes = {each.get("name"): "y" for each in self.tree.xpath("//input[starts-with(@name, 'agree_')]")}
        return self.press(text, **boxes | fields)

    def errors(self):
        """The message beside each field."""
        found = self.tree.xpath("//div[@class='error']")
        return {
            each.get("id").removesuffix("-error"): " ".join(each.text_content().split()) for each in found
        }

    def value(self, name):
        return next(form.fields[name] for form in self.tree.forms if name in form.fields)

    def column(self, place):
        return [" ".join(each.itertext()).strip() for each in self.tree.xpath(f"//tbody/tr/td[{place}]")]


class User:
    """Someone at an app that runs in this process. Every job has ended before they see a page."""

    def __init__(self, folder):
        self.folder, self.work = folder, Work()
        app = application(Workspace.opened(folder), self.work)
        app.jinja_env.bytecode_cache = _COMPILED
        self.guard = Guard(app)
        self.client = Client(self.guard)
        self.home = f"/{self.guard.secret}/"

    def raw(self, path, method="GET", **options):
        return self.client.open(path, method=method, base_url=ORIGIN, **options)

    def get(self, path=None, **options):
        return self._shown(self.raw(path or self.home, **options))

    def post(self, path, data):
        return self._shown(self.raw(path, "POST", data=data))

    def _shown(self, response):
        for job in self.work.running():
            job.wait()
        if response.location:
            return self.get(response.location.partition("#")[0])
        query = response.request.query_string.decode()
        return Seen(
            self, response.status_code, response.request.path + f"?{query}" * bool(query), response.text
        )

    def new(self, start="own", title="Trial"):
        return self.get().follow("New audit").press("Continue", start=start, title=title)

    def with_cases(self, rows, **columns):
        """A new audit of these rows, as far as the page of patients."""
        return self.new().press("Upload", file=upload(rows)).press("Continue", **columns)


def upload(rows, name="cases.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return io.BytesIO(text.getvalue().encode()), name


def bundled_rows(name):
    with (BUNDLED / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
