"""The reports in a browser."""

import json
import shutil

import pytest

from spin_env.experiments.evaluation.reports import balance, tournament
from tests.experiments.evaluation.ratings.invented_games import invented_standings
from tests.games.duel.cards.saved_forms import SAMPLES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [f"--disable-{part}" for part in ("gpu", "background-networking", "component-update", "sync")]
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]
NAMES = ["random-v0", "runs/a-long-sweep/learning-rate=0.0003/snapshots/000120000.safetensors", *"abcde"]

# With every table scrolled to its end: what is cut off, or too small to read.
FAULTS = """() => {
    const faults = [], inView = box => box.left >= 0 && box.right <= innerWidth;
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    for (const frame of document.querySelectorAll(".scroll")) {
        frame.scrollLeft = frame.scrollWidth;
        if (frame.scrollLeft && !frame.querySelector(".grid")) faults.push("cut off: " + frame.innerText);
        for (const cell of frame.querySelectorAll("td:first-child, td:last-child"))
            if (!inView(cell.getBoundingClientRect())) faults.push("out of view: " + cell.innerText);
        for (const cell of frame.querySelectorAll("td"))
            if (cell.scrollWidth > cell.clientWidth + 1) faults.push("overflows: " + cell.innerText);
    }
    for (const text of document.querySelectorAll("svg text")) {
        const box = text.getBoundingClientRect();
        if (box.width && (box.height < 11 || !inView(box))) faults.push("unreadable: " + text.textContent);
    }
    return faults;
}"""

PAGES = {
    "tournament": lambda: tournament.to_html(
        invented_standings(NAMES, lambda a, b: 90 * (a - b), 60, game="til_dawn")
    ),
    "gauntlet": lambda: tournament.to_html(invented_standings(NAMES[1:4], lambda a, b: 50, 60, [0, 1000])),
    "balance": lambda: balance.to_html(json.loads((SAMPLES / "balance-v1.json").read_text())),
}


@pytest.fixture(scope="module")
def page():
    sync_api = pytest.importorskip("playwright.sync_api")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()


@pytest.mark.parametrize("report", PAGES)
def test_tables_and_plots_are_readable_on_a_phone_and_a_desktop(page, report):
    page.set_content(PAGES[report]())
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("svg:visible").count() == page.locator("figure").count() > 0
        assert page.evaluate(FAULTS) == []
