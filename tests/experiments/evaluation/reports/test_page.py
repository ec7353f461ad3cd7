"""The reports in a browser."""

import json
import shutil

import pytest

from spin_env.experiments.evaluation.reports import balance, tournament
from spin_env.experiments.evaluation.reports.page import Cell, Section, Table, render_page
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

# The least contrast of any cell's text with its background, by WCAG's measure.
LEAST_CONTRAST = """() => {
    const linear = part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
    const brightness = color => {
        const [red, green, blue, alpha] = color.match(/[0-9.]+/g).map(part => linear(part / 255));
        return alpha === 0 ? 1.05 : 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    return Math.min(...[...document.querySelectorAll("th, td, td small")].map(text => {
        const { color, opacity } = getComputedStyle(text);
        const behind = getComputedStyle(text.closest("th, td")).backgroundColor;
        const ratio = brightness(color) / brightness(behind);
        return opacity < 1 ? 0 : Math.max(ratio, 1 / ratio);
    }));
}"""
PLAIN = {"Agent", "Games", "Wins", "Losses", "Against", "Its Elo", "Against itself", "Card"}
PLAIN |= {"Setting", "Value", "Meaning", "Worth", "Played"}  # the last two are told in a paragraph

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


def test_a_cell_of_any_score_is_legible(page):
    cells = [Cell.of_score(score / 300, "a note") for score in range(301)]
    page.set_content(
        render_page("", "", {}, [Section("", [Table(["", ""], [["", cell] for cell in cells])])])
    )
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


@pytest.mark.parametrize(
    ("report", "explained", "seat"),
    [
        ("tournament", {"Headline share", "palace"}, "Seat 1 plays Mirror"),
        ("gauntlet", {"Implied Elo", "closed"}, "Seat 0 moves first"),
        ("balance", {"Closed", "curfew", "Moves"}, "The score of the DJ who moves first"),
    ],
)
def test_a_report_explains_its_columns_endings_seats_and_settings(page, report, explained, seat):
    page.set_content(PAGES[report]())
    assert explained <= set(page.locator("dfn").all_text_contents())
    assert seat in page.text_content("main")
    for section in page.locator("section").all():
        headings = set(section.locator("table:not(.grid) th").all_text_contents())
        assert headings - PLAIN <= set(section.locator("dfn").all_text_contents())
    unexplained = page.locator('tr:has([data-label="Meaning"]:empty) td:first-child').all_text_contents()
    assert [name for name in unexplained if not name.startswith("crate ")] == []
