"""Open a page in Chromium as its reader would, and note what it tries to do."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest


@dataclass
class Visit:
    page: object
    requests: list = field(default_factory=list)
    """Every address that the page asked for, other than its own."""
    messages: list = field(default_factory=list)
    """The console, where a request that the page's policy blocked shows, and any dialog."""

    def unfold(self):
        self.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")

    def sideways_scroll(self, width):
        self.page.set_viewport_size({"width": width, "height": 900})
        return self.page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("no chromium is on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-component-update"]
        )


@contextmanager
def visit(browser, path):
    address = path.resolve().as_uri()
    with browser.new_context(offline=True) as context:
        seen = Visit(context.new_page())
        seen.page.on("request", lambda request: request.url == address or seen.requests.append(request.url))
        seen.page.on("console", lambda message: seen.messages.append(message.text))
        seen.page.on("dialog", lambda dialog: (seen.messages.append(dialog.message), dialog.dismiss()))
        seen.page.goto(address)
        yield seen
