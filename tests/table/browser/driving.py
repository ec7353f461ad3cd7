"""Starting a table from the command line, and using its page as a person does."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright").expect

PATIENCE = int(os.environ.get("SPIN_ENV_PATIENCE", 300)) * 1000  # milliseconds; a server may have to compile
MARKUP = "<img src=x onerror=alert(1)>"
DESKTOP, PHONE = (1280, 720), (390, 750)
_WAITING = '[data-turn="yours"], [data-turn="over"], [data-turn="passing"], [data-turn="resting"]'
_UNCOVERED = """(all) => all.map((one) => {
  const { left, right, top, bottom } = one.getBoundingClientRect();
  const inside = left >= 0 && top >= 0 && right < innerWidth + 0.5 && bottom < innerHeight + 0.5;
  return inside && one.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
})"""


@contextmanager
def serve(*words):
    """Runs a command, and gives the address of its page."""
    command = [sys.executable, "-m", "spin_env", *map(str, words)]
    no_window = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=no_window) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()
    assert server.returncode == 0


@contextmanager
def visit(browser, address, size=DESKTOP):
    """A newcomer's page. Fails on any error there, or any request to elsewhere."""
    page, faults = (
        browser.new_page(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce"),
        [],
    )
    try:
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.add_init_script("""if (location.host) localStorage["spin.pace"] ??= '"instant"'""")
        page.goto(address)
        yield page
    finally:
        # To take a picture in Firefox, Playwright adds a style that the page forbids.
        harmless = "status of (40[049]|410)|ERR_FAILED" + "|blocked an inline style" * bool(
            os.environ.get("SPIN_ENV_SCREENS")
        )
        faults = [fault for fault in faults if not re.search(harmless, str(fault))]
        page.close()
        assert not faults, faults


def api(page, route=""):
    return page.url.removesuffix("/replay").replace("#", "api/games/") + route


def settle(page, after=-1):
    """Wait until the page is past step `after` and needs the person, and return what it was told."""
    page.wait_for_selector(f'#room:is({_WAITING}):not([data-step="{after}"])')
    return page.request.get(api(page)).json()


def start(page):
    page.get_by_role("button", name="Start the night").click()
    return settle(page)


def piece(page, key):
    return page.locator(f'[data-key="{key}"]').first


def click_move(page, game, action):
    offer = next(one for one in game["offers"] if one["action"] == action and one["subjects"])
    if offer["subjects"] != ["prompt"]:
        piece(page, offer["subjects"][0]).click()
    page.click(f'[data-action="{", ".join([action, *offer["picks"]])}"]')
    return settle(page, game["step"])


def open_drawer(page):
    """On a phone, the log, the settings and the costliest moves are behind a button."""
    if page.locator('#show-drawer[aria-expanded="false"]').is_visible():
        page.click("#show-drawer")


def meters(page):
    return page.get_by_role("meter").evaluate_all("all => all.map(meter => Number(meter.ariaValueNow))")


def in_view(page, selector):
    """Whether there are any such, and all are on the screen and uncovered, without scrolling."""
    for _ in range(100):  # a click's drawing and scrolling may still be under way
        if set(page.locator(selector).evaluate_all(_UNCOVERED)) == {True}:
            return True
        page.wait_for_timeout(100)
    return False


def look(page, name):
    """Check that a screen fits its width. With SPIN_ENV_SCREENS set to a folder, save its picture there."""
    width = page.viewport_size["width"]
    if folder := os.environ.get("SPIN_ENV_SCREENS"):
        page.evaluate("Promise.allSettled([...document.images].map((image) => image.decode()))")
        path = Path(folder) / f"{page.context.browser.browser_type.name}-{width}-{name}.png"
        page.screenshot(path=path, caret="initial")  # hiding it takes a style that the page forbids
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    slips = re.findall(
        r".*(?:\d dice\b(?! seconds)|undefined|\bnull\b|NaN|\[object).*", page.inner_text("body")
    )
    assert not slips, slips
