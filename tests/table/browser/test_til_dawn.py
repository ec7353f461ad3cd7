"""Whole games of Spin til Dawn and their replays, in each browser, on a desktop and on a phone."""

import re

import pytest

from spin_env.replays.replay import Replay
from tests.table.browser.driving import (
    DESKTOP,
    MARKUP,
    PHONE,
    api,
    expect,
    in_view,
    look,
    open_drawer,
    piece,
    serve,
    settle,
    start,
    visit,
)

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["1280", "390"])]

# Presses the page's own buttons until a screen comes that is not among `seen`. A night has hundreds of
# screens, so it runs within the page, and those on the way are laid out but not painted.
_PLAY_ON = """async (seen) => {
  document.body.style.opacity = 0;
  const one = (selector) => document.querySelector(selector);
  const state = () => `${one("#room").dataset.turn} ${one("#room").dataset.step}`;
  let wake = () => {};
  new MutationObserver(() => wake()).observe(one("#room"), { attributes: true });
  for (let last = null; ; ) {
    while (state() === last || state().startsWith("theirs")) {
      if (!one('[data-key="skip"]').disabled && one('[data-key="go-on"]')) one('[data-key="skip"]').click();
      await new Promise((go) => (wake = go));
    }
    last = state();
    const { turn, step } = one("#room").dataset;
    const faceUp = [...document.querySelectorAll(".decks:has(.library .playing-card b)")];
    if (faceUp.some((decks) => turn === "passing" || (turn === "yours" && !decks.matches(".moving")))) {
      throw new Error(`another DJ's library is face up at step ${step}`);
    }
    const place = one(".event-floor") ? `event${one(".event-floor").dataset.djs}` : "prelude";
    const verb = one(".move")?.dataset.action.split(" ")[0] ?? one("#inspector h2").textContent.split(" ")[1];
    const screen = turn === "over" ? turn : `${turn}-${place}-${verb}`;
    if (!seen.includes(screen)) {
      document.body.style.opacity = "";
      return screen;
    }
    const buttons = document.querySelectorAll(turn === "yours" ? ".move" : "#inspector .primary");
    buttons[step % 3 ? 0 : (step / 3) % buttons.length].click();
  }
}"""


def screens(page, name):
    """Play to dawn, and stop to look at the first screen of each kind."""
    seen = []
    while "over" not in seen:
        seen.append(page.evaluate(_PLAY_ON, seen))
        look(page, f"{name}-{len(seen):02}-{seen[-1]}")
        assert in_view(page, "#inspector h2, .status")
        assert not re.search(r"\b(10|[2-9JQK])[shdc]\b", page.inner_text("#room"))
        yield seen[-1]


def assert_every_term_is_explained(page):
    used, explained = (
        set(page.locator(selector).evaluate_all("all => all.map((one) => one.dataset.term)"))
        for selector in ("#room [data-term]", "#help dt[data-term]")
    )
    assert used and used <= explained


def test_a_night_alone_and_then_its_replay(browser, size, tmp_path):
    flags = ["--seed", 11, "--record", tmp_path / "night.json"]
    with serve("play", "--no-browser", *flags) as address, visit(browser, address, size) as page:
        page.get_by_label("Spin til Dawn").check()
        expect(page.locator("#spirits")).to_contain_text(re.compile("Kusanagi.*Yata.*Yasakani"))
        look(page, "dawn-lobby")
        page.get_by_role("button", name="Play as Mirror").click()
        page.get_by_label("Jewel is played by").select_option("champion-v0")
        page.get_by_label("Who is Mirror").fill(MARKUP)
        page.get_by_label("Where and when").fill("Osaka, 2090")
        assert start(page)["players"] == ["heuristic-v0", "person", "champion-v0"]
        expect(page.locator("#guide")).to_contain_text("172 hope")

        for screen in screens(page, "alone"):
            assert_every_term_is_explained(page)
            if screen == "yours-prelude-theme":
                open_drawer(page)
                page.get_by_label("Narrate").fill(f"She hums. {MARKUP}")
                page.get_by_label("Narrate").press("Enter")
                expect(page.locator("#log q")).to_have_text(f"She hums. {MARKUP}")
                look(page, "story")
                page.click("#show-help")
                assert in_view(page, '#help dt[data-term="The goal"]')
                look(page, "dawn-help")
                page.reload()
                settle(page)
            elif screen == "yours-event1-ready":
                assert in_view(page, ".decks.moving .playing-card, .dj, .total, [data-action=ready]")
                table = page.inner_text("#dawn")
                page.reload()
                settle(page)
                assert page.inner_text("#dawn") == table
                piece(page, "slot:1:3").click()
                assert all("3" in text for text in page.locator(".move .deed").all_inner_texts())
                look(page, "dawn-slot")
                page.get_by_role("button", name="Hint").click()
                expect(page.locator("#inspector h2")).to_contain_text("would play")
                look(page, "dawn-hint")
                page.keyboard.press("Escape")
            elif screen == "resting-event1-event":
                # An agent moves next, and still the account of the person's own event waits for them.
                assert page.request.get(api(page)).json()["turn"] == "theirs"
                expect(page.locator("#inspector")).to_contain_text(re.compile(r"Mirror earned \d+ hope: "))

        replay = Replay.load(tmp_path / "night.json")
        hope, last = replay.result["scores"], len(replay.moves)
        assert (replay.notes["setting"], replay.notes["djs"]) == ("Osaka, 2090", ["", MARKUP, ""])
        expect(page.locator(".ending")).to_contain_text(f"Together the DJs earned {sum(hope)} hope")
        assert page.locator(".ledger tfoot td").all_inner_texts() == [*map(str, hope), str(sum(hope))]

        page.get_by_role("link", name="Review the game").click()
        expect(page.locator(".reading")).to_contain_text(re.compile("Blade.*Mirror.*Jewel"))
        expect(page.locator("#log")).to_contain_text(re.compile("Osaka, 2090.*She hums"))
        assert in_view(page, ".frame, .transport button")
        look(page, "dawn-review")
        closing = next(n for n, move in enumerate(replay.moves, 1) if "Scene 3, prelude" in move["told"])
        page.get_by_role("slider").fill(str(closing))
        expect(page.locator(".billing h2")).to_have_text("Scene 2, event")
        assert page.locator(".place .outcome").count() > 0 == page.locator(".against .outcome").count()
        assert in_view(page, '[data-key="go-on"]')
        look(page, "dawn-replay")
        page.get_by_role("button", name="Go on").click()
        expect(page.locator(".billing h2")).to_have_text("Scene 3, prelude")
        page.get_by_role("button", name="Last move").click()
        expect(page.locator(".status")).to_have_text(f"Move {last} of {last}")
        expect(page.locator(".ending")).to_contain_text(f"earned {sum(hope)} hope")
        look(page, "dawn-replay-end")
        assert page.locator('img[src="x"]').count() == 0


def test_two_people_pass_the_screen(browser, size):
    flags = ["--game", "til_dawn", "--people", 2, "--seat", 2, "--seed", 4, "--option", "threshold=50"]
    with serve("play", "--no-browser", *flags) as address, visit(browser, address, size) as page:
        expect(page.locator("#company")).to_contain_text("Two people share this screen")
        assert start(page)["players"] == ["person", "heuristic-v0", "person"]
        seen = []
        for screen in screens(page, "two"):
            seen.append(screen)
            if screen == "yours-event2-spin":
                assert page.locator(".library .playing-card b").count() > 0
                page.get_by_role("button", name="Hide my library").click()
                expect(page.locator("#inspector h2")).to_contain_text("Pass the screen to")
                assert page.locator(".library .playing-card b").count() == 0
        assert {"passing-prelude-the", "passing-event3-the", "yours-event2-spin"} <= set(seen)
        expect(page.locator(".ending")).to_contain_text(re.compile("headline.*needed 50, so it rises"))
