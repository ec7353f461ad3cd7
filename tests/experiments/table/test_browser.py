"""The page in real Chromium, against servers started from the command line."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from spin_env.games import make_game
from spin_env.games.duel.display.board import board
from spin_env.replays.replay import Replay
from tests.recorded import random_game, record

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
PATIENCE = 300_000  # milliseconds; a server may have to compile
WAITING = '[data-turn="yours"], [data-turn="over"]'
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{x}" for x in QUIET])
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Runs a command, opens its page, and fails on any error there or any request to elsewhere."""

    @contextmanager
    def run(*words, width=1100):
        command = [sys.executable, "-m", "spin_env", *map(str, words)]
        no_window = os.environ | {"BROWSER": "true"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=no_window) as server:
            page = browser.new_page(viewport={"width": width, "height": 800}, reduced_motion="reduce")
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
                faults = []
                page.set_default_timeout(PATIENCE)
                page.on("pageerror", faults.append)
                page.on("console", lambda said: said.type == "error" and faults.append(said.text))
                page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
                page.add_init_script("localStorage.pace = 'instant'")
                page.goto(address)
                yield page
                assert [fault for fault in faults if "409" not in str(fault)] == []
            finally:
                page.close()
                server.terminate()
        assert server.returncode == 0

    return run


def api(page, route=""):
    return page.url.replace("#", "api/games/") + route


def settle(page, after=-1):
    """Wait until the page is past step `after` and needs the person, and return what it was told."""
    page.wait_for_selector(f'#room:is({WAITING}):not([data-step="{after}"])')
    return page.request.get(api(page)).json()


def click_move(page, game, action):
    subject = next(offer for offer in game["offers"] if offer["action"] == action)["subjects"][0]
    if subject != "prompt":
        page.locator(f'[data-key="{subject}"]').first.click()
    page.click(f'[data-action="{action}"]')
    return settle(page, game["step"])


def meters(page):
    return page.get_by_role("meter").evaluate_all("all => all.map(meter => Number(meter.ariaValueNow))")


def test_a_whole_game_by_clicking_and_then_its_replay(visit, tmp_path):
    saved = tmp_path / "night.json"
    options = ["--seed", 3, "--seat", 1, "--option", "curfew=50", "--record", saved]
    with visit("play", "--no-browser", *options) as page:
        page.get_by_role("button", name="Start the night").click()
        game, clicked = settle(page), []
        while not game["board"]["ending"]:
            asked = {"step": game["step"], "agent": "heuristic-v0"}
            clicked.append(page.request.post(api(page, "/hint"), data=asked).json()["moves"][0]["action"])
            game = click_move(page, game, clicked[-1])
            assert meters(page) == [*game["board"]["bands"], game["board"]["level"]]
            if len(clicked) == 8:
                table = page.inner_text("#table")
                page.reload()
                assert settle(page) == game
                assert page.inner_text("#table") == table
        last, title = game["step"], {1: "You win!", 0: "A draw", -1: "heuristic-v0 wins"}
        expect(page.locator(".ending h2")).to_have_text(title[game["board"]["rewards"][1]])
        expect(page.locator("#log li")).to_have_count(last)

        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_text() == saved.read_text()
        assert [move["action"] for move in Replay.load(saved).moves if move["seat"] == 1] == clicked

        page.get_by_role("link", name="Watch the replay").click()
        expect(page.locator(".status")).to_have_text(f"Move 0 of {last}")
        assert meters(page) == [0] * 5
        page.get_by_role("button", name="Next move").click()
        expect(page.locator(".caption")).to_contain_text("heuristic-v0 queues")
        page.keyboard.press("End")
        expect(page.locator(".status")).to_have_text(f"Move {last} of {last}")
        assert meters(page) == [*game["board"]["bands"], game["board"]["level"]]
        page.get_by_label("Seen by").select_option("0")
        expect(page.locator("#near h2")).to_have_text("heuristic-v0")
        expect(page.locator("#near .hand .piece")).to_have_count(game["board"]["djs"][0]["hand_size"])


def test_keyboard_phone_and_markup_in_titles(visit, tmp_path):
    def tab_to(selector):
        for _ in range(80):
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    card = (
        f'title = "{MARKUP}"\nkind = "sample"\nbands = ["bass"]\nvolume = 3\ndice = 3\nclave = "{"x..." * 4}"'
    )
    (tmp_path / "cards.toml").write_text(f"[[card]]\n{card}\n")
    (tmp_path / "crate.txt").write_text("9 img-src-x-onerror-alert-1\n")
    options = ["--cards", tmp_path / "cards.toml", "--crates", tmp_path / "crate.txt", "--seat", 0]
    with visit("play", "--no-browser", *options, width=360) as page:
        page.wait_for_selector("#lobby[open]")
        tab_to("#start")
        game = settle(page)
        for _ in range(3):
            tab_to('[data-action^="pick"]')
            game = settle(page, game["step"])
        tab_to("#near .queue .card")
        expect(page.locator(".details h2")).to_have_text(MARKUP)
        expect(page.locator(".move:focus")).to_contain_text("volume 0 → 3")
        expect(page.locator(".volume .foreseen")).to_have_count(3)
        expect(page.locator('.move[aria-disabled][data-action^="dequeue"]')).to_contain_text("you can pay 0")
        page.keyboard.press("Enter")
        game = settle(page, game["step"])
        expect(page.locator("#log")).to_contain_text(f"DJ You plays {MARKUP} at the head")
        assert page.locator('img[src="x"]').count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.get_by_label("Hints by").select_option("heuristic-v0")
        page.keyboard.press("h")
        expect(page.locator("#inspector h2")).to_have_text("heuristic-v0 would play")
        page.keyboard.press("Escape")
        page.keyboard.press("1")
        expect(page.locator(".move:focus")).to_contain_text("Set die 1 to 1")

        # A move made in another tab makes this page's stale.
        page.request.post(api(page, "/move"), data={"step": game["step"], "action": "tempo 2 6"})
        page.keyboard.press("Enter")
        settle(page, game["step"])
        expect(page.locator("#log")).to_contain_text("DJ You sets die 2 to 6")
        expect(page.locator("#error")).to_contain_text("that move was not made")
        page.keyboard.press("?")
        expect(page.get_by_role("dialog", name="How to play")).to_be_visible()


RENDER = """async ([voices, excess]) => {
  const { Mix } = await import("/static/sound.js");
  const context = new OfflineAudioContext(1, 2 * 22050, 22050);
  const mix = new Mix(context);
  mix.set(voices, excess);
  mix.playUntil(1.9);
  return Array.from((await context.startRendering()).getChannelData(0));
}"""
COUNT_SOUNDS = """
  window.sounds = 0;
  const start = AudioScheduledSourceNode.prototype.start;
  AudioScheduledSourceNode.prototype.start = function (time) { window.sounds++; start.call(this, time); };
"""


def test_watching_two_agents_and_hearing_the_mix(visit):
    def heard(excess=0, **card):
        voice = {
            "id": "x",
            "kind": "synth",
            "bands": ["tenor"],
            "volume": 2,
            "colors": [],
            "clave": "",
        } | card
        return np.array(page.evaluate(RENDER, [[voice], excess]))

    def power(wave):
        return np.abs(np.fft.rfft(wave)) ** 2, np.fft.rfftfreq(len(wave), 1 / 22050)

    def share_above(hertz, wave):
        energy, pitches = power(wave)
        return energy[pitches > hertz].sum() / energy.sum()

    with visit(
        "play", "--no-browser", "--watch", "heuristic", "random", "--seed", 1, "--option", "curfew=15"
    ) as page:
        page.evaluate(f"() => {{{COUNT_SOUNDS}}}")
        page.get_by_role("button", name="Start the night").click()
        assert settle(page)["players"] == ["heuristic-v0", "random-v0"]
        assert page.locator("#playlists .strip").count() > 0
        assert page.evaluate("sounds") == 0
        page.get_by_role("button", name="Sound off").click()
        page.evaluate("async () => { while (!sounds) await new Promise((go) => setTimeout(go, 50)); }")
        page.get_by_role("button", name="Sound on").click()

        assert not np.any(page.evaluate(RENDER, [[], 3]))
        loudness = [heard(volume=volume).std() for volume in range(4)]
        assert 0.001 < loudness[0] < loudness[1] < loudness[2] < loudness[3] < 0.5
        for band, low in {"bass": 40, "tenor": 160, "alto": 600, "soprano": 2400}.items():
            energy, pitches = power(heard(bands=[band]))
            assert low < pitches[energy.argmax()] < 3 * low
        clean, loud, louder = (share_above(600, heard(excess)) for excess in (0, 1, 4))
        assert 20 * clean < loud < louder

        clave, step = "x..x..x...x.x...", round(22050 * 60 / 122 / 4)
        drum = np.abs(heard(kind="sample", bands=["soprano"], clave=clave))
        onsets = drum[: 16 * step].reshape(16, step)[:, : step // 4].max(axis=1)
        assert "".join("x" if level > 0.3 * onsets.max() else "." for level in onsets) == clave


def test_a_replay_file_with_its_links_its_culprit_and_peoples_words(visit, tmp_path):
    def moments(seed):
        boards = [board(game, state, 0) for state in random_game(game, seed)[1]]
        links = [sum(song.link == "opponent" for dj in one.djs for song in dj.playlist) for one in boards]
        spoiled = [n for n, one in enumerate(boards) if one.spoiled and one.culprit is not None]
        return max(links) and spoiled and (seed, links, spoiled[0], boards[spoiled[0]])

    game = make_game("duel")
    seed, links, spoiled, blamed = next(filter(None, map(moments, range(200))))
    fields = json.loads(record(game, seed, notes={"setting": MARKUP}).to_json())
    fields["players"] = players = [MARKUP, "<b>bold</b>"]
    (tmp_path / "night.json").write_text(json.dumps(fields))
    with visit("replay", tmp_path / "night.json", "--browser") as page:
        expect(page.locator(".caption")).to_have_text(MARKUP)
        assert page.locator(".plate h2").all_inner_texts() == players[::-1]
        assert page.locator(".link").count() == 0
        page.get_by_role("slider").fill(str(links.index(max(links))))
        expect(page.locator(".link")).to_have_count(max(links))
        page.get_by_role("slider").fill(str(spoiled))
        expect(page.locator(".mood")).to_contain_text(f"Culprit: {players[blamed.culprit]}")
        expect(page.locator(".patience .lit")).to_have_count(5 - blamed.spoiled)


def test_a_replay_of_a_game_with_no_page_shows_its_text(visit, tmp_path):
    game = make_game("til_dawn")
    replay = record(game)
    replay.save(tmp_path / "dawn.json")
    with visit("replay", tmp_path / "dawn.json", "--browser") as page:
        page.get_by_role("button", name="Last move").click()
        expect(page.locator("#log li")).to_have_count(len(replay.moves))
        assert page.text_content("#plain-table") == game.text(list(replay.frames())[-1].state, 0)
