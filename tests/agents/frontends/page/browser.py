"""A real server, and headless Chromium on its page."""

import contextlib
import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}
LAPTOP = {"width": 1366, "height": 768}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTLED = "#desk[data-state=asking], #desk[data-state=over]"


class Server:
    """`zombi serve`, which comes back on the same port after a stop."""

    def __init__(self, bots):
        self.bots, self.port = bots, 0

    def start(self):
        command = ["serve", "--port", str(self.port), "--bots", self.bots]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "zombi_env", *command], stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().split()[2]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        self.process.kill()
        self.process.communicate()


@contextlib.contextmanager
def serving(bots):
    server = Server(bots)
    server.start()
    try:
        yield server
    finally:
        server.stop()


@contextlib.contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.fail("the page's tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextlib.contextmanager
def visit(browser, server, stored=None, **options):
    """The page, with `stored` in localStorage. It must log no error and call no other origin."""
    stored = {"pace": "instant"} | (stored or {})
    items = [{"name": f"zombi.{name}", "value": value} for name, value in stored.items()]
    state = {"origins": [{"origin": server.url, "localStorage": items}]}
    defaults = {"viewport": PHONE, "reduced_motion": "reduce", "locale": "en-GB"}
    with browser.new_context(storage_state=state, **defaults | options) as context:
        context.set_default_timeout(90_000)
        page, requests = context.new_page(), []
        page.errors = []
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.on("pageerror", lambda error: page.errors.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(server.url)
        page.wait_for_selector("body[data-mode]")
        yield page
        assert page.errors == []
        assert [url for url in requests if not url.startswith(f"{server.url}/")] == []


def forgive(page, cause):
    """Chromium logs each failed request. Expect some with this cause."""
    assert any(cause in error for error in page.errors)
    page.errors[:] = [error for error in page.errors if cause not in error]


def stored_save(page):
    return json.loads(page.evaluate("localStorage.getItem('zombi.save')"))


def fits(page):
    """Whether nothing scrolls sideways, or is cut off at the side of the feed."""
    return page.evaluate(
        """() => [...document.querySelectorAll("html, #feed, #desk, dialog")]
            .every((box) => box.scrollWidth <= box.clientWidth)"""
    )
