"""The browsers on PATH. Playwright drives a stock Firefox through WebDriver BiDi."""

import shutil

import pytest

from tests.table.browser.driving import PATIENCE, expect, serve

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


def on_path(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium(playwright):
    path, flags = on_path("chromium", "chromium-browser"), [f"--disable-{what}" for what in QUIET]
    with playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(playwright):
    path = on_path("firefox-esr", "firefox")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=path, timeout=PATIENCE) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def table():
    """One plain table for the tests that need no flags."""
    with serve("play", "--no-browser") as address:
        yield address
