"""Headless Chromium, driven by Playwright. $ALSOLIKED_TEST_BROWSER names another executable."""

import os
import shutil
from contextlib import contextmanager

import pytest

from tests.clusters.needs import needs

_KEEP_TO_ITSELF = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    program = shutil.which(os.environ.get("ALSOLIKED_TEST_BROWSER", "chromium"))
    needs(modules=["playwright"], missing=[] if program else ["chromium"])
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_KEEP_TO_ITSELF)


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive the tests that use it
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A new tab. Its `problems` and `requests` list console errors and all that it asked for."""
    with browser.new_context() as context:
        tab = context.new_page()
        tab.set_default_timeout(20_000)
        tab.problems, tab.requests = [], []
        tab.on("pageerror", lambda error: tab.problems.append(str(error)))
        tab.on("console", lambda line: line.type == "error" and tab.problems.append(line.text))
        tab.on("request", lambda request: tab.requests.append(request.url))
        yield tab
