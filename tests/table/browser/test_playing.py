"""Playing and watching in Chromium, against tables started from the command line."""

import contextlib
import json
import re

import numpy as np
import pytest

from spin_env.games import make_game
from spin_env.games.duel.display.board import board
from spin_env.replays.replay import Replay
from tests.recorded import random_game, record
from tests.table.browser.driving import (
    DESKTOP,
    MARKUP,
    PHONE,
    api,
    click_move,
    expect,
    in_view,
    look,
    meters,
    open_drawer,
    piece,
    serve,
    settle,
    start,
    visit,
)

slow = pytest.mark.slow


@slow
def test_a_whole_game_by_clicking_and_then_its_replay(chromium, tmp_path):
    saved = tmp_path / "night.json"
    options = [
        "--opponent",
        "heuristic",
        "--seed",
        3,
        "--seat",
        1,
        "--option",
        "curfew=30",
        "--record",
        saved,
    ]
    with serve("play", "--no-browser", *options) as address, visit(chromium, address) as page:
        game, clicked = start(page), 0
        while not game["board"]["ending"]:
            asked = {"step": game["step"], "agent": "heuristic-v0"}
            game = click_move(
                page, game, page.request.post(api(page, "/hint"), data=asked).json()["moves"][0]["action"]
            )
            assert meters(page) == [*game["board"]["bands"], game["board"]["level"]]
            if (clicked := clicked + 1) == 8:
                table = page.inner_text("#table")
                page.get_by_label("Hints by").select_option("ismcts-v0")
                page.reload()
                assert settle(page) == game
                assert page.inner_text("#table") == table
                expect(page.get_by_label("Hints by")).to_have_value("ismcts-v0")
        last, title = game["step"], {1: "You win!", 0: "A draw", -1: "heuristic-v0 wins"}
        expect(page.locator(".ending h2")).to_contain_text(title[game["board"]["rewards"][1]])
        expect(page.locator(".ending")).to_contain_text(game["board"]["reasons"][0])
        expect(page.locator("#log .told")).to_have_count(last)
        look(page, "curfew")

        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_text() == saved.read_text()
        assert len(Replay.load(saved).moves) == last

        page.get_by_role("link", name="Review the game").click()
        expect(page.locator(".status")).to_have_text(f"Move 0 of {last}")
        expect(page.locator(".reading")).to_contain_text("Chance to winDJ You")
        assert meters(page) == [0] * 5
        page.get_by_role("button", name="Next move").click()
        expect(page.locator("#log")).to_contain_text("heuristic-v0 queues")
        page.keyboard.press("End")
        expect(page.locator(".status")).to_have_text(f"Move {last} of {last}")
        assert meters(page) == [*game["board"]["bands"], game["board"]["level"]]
        page.get_by_label("Seen by").select_option("0")
        expect(page.locator("#near h2")).to_have_text("heuristic-v0")
        expect(page.locator("#near .hand .piece")).to_have_count(game["board"]["djs"][0]["hand_size"])


def test_keyboard_phone_and_markup_in_titles(chromium, tmp_path):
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
    with serve("play", "--no-browser", *options) as address, visit(chromium, address, (360, 740)) as page:
        page.wait_for_selector("#lobby")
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

        open_drawer(page)
        page.get_by_label("Hints by").select_option("heuristic-v0")
        page.get_by_label("Hints by").press("h")
        expect(page.locator("#inspector h2")).to_have_text("heuristic-v0 would play")
        page.keyboard.press("Escape")
        page.keyboard.press("1")
        expect(page.locator(".move:focus")).to_contain_text("Set die 1 to 6")

        # A move made in another tab makes this page's stale.
        page.request.post(api(page, "/move"), data={"step": game["step"], "action": "tempo 2 6"})
        page.keyboard.press("Enter")
        settle(page, game["step"])
        expect(page.locator("#log")).to_contain_text("DJ You sets die 2 to 6")
        expect(page.locator("#error")).to_contain_text("that move was not made")
        page.keyboard.press("?")
        expect(page.get_by_role("dialog", name="How to play")).to_be_visible()
        look(page, "help")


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


@slow
def test_watching_two_agents_on_a_phone_and_hearing_the_mix(chromium):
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

    flags = ["--watch", "heuristic", "champion-v0", "--seed", 1]
    with serve("play", "--no-browser", *flags) as address, visit(chromium, address, PHONE) as page:
        page.evaluate("""localStorage["spin.pace"] = '"slow"'""")
        page.get_by_role("button", name="Start the night").click()
        page.get_by_role("button", name="Pause").click()
        page.reload()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        assert page.request.get(api(page)).json()["players"] == ["heuristic-v0", "champion-v0"]
        button, first = (
            page.get_by_role("button", name="Step").bounding_box(),
            int(page.get_attribute("#room", "data-step")),
        )
        for step in range(first + 1, first + 31):
            page.mouse.click(button["x"] + 5, button["y"] + 5)
            page.wait_for_selector(f'#room[data-step="{step}"]')
            assert page.get_by_role("button", name="Step").bounding_box() == button
            assert in_view(page, "#latest, .gauges, #near .desk, #near .queue")
        look(page, "watching")
        open_drawer(page)
        look(page, "log")

        page.evaluate(f"() => {{{COUNT_SOUNDS}}}")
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


@slow
def test_a_replay_file_with_its_links_its_culprit_and_peoples_words(chromium, tmp_path):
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
    with serve("replay", tmp_path / "night.json", "--browser") as address, visit(chromium, address) as page:
        expect(page.locator("#log")).to_have_text(MARKUP)
        assert page.locator(".plate h2").all_inner_texts() == players[::-1]
        assert page.locator(".link").count() == 0
        page.get_by_role("slider").fill(str(links.index(max(links))))
        expect(page.locator(".link")).to_have_count(max(links))
        page.get_by_role("slider").fill(str(spoiled))
        expect(page.locator(".mood")).to_contain_text(f"Culprit: {players[blamed.culprit]}")
        expect(page.locator(".patience .lit")).to_have_count(5 - blamed.spoiled)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """A replay in which two effects run out. It ends with nine songs in one playlist, and ten in hand."""
    game = make_game(
        "duel", crates=[{"vinyl-crackle": 25}, ["kill-switch", "sync-button"]], start_die=6, patience=0
    )
    own = ["draw 5"] * 2 + ["tempo 1 6"] + (["tempo 1 6", "tempo 2 6"] + ["fly tail"] * 4) * 2
    theirs = iter(["draw 2", "play kill-switch", "play sync-button", *["tempo 1 6"] * 20])
    moves = ["pick vinyl-crackle"] * 3 + ["done"]
    for move in [*own, "tempo 1 6", "play vinyl-crackle head"]:
        moves += [move, next(theirs)]
    path = tmp_path_factory.mktemp("crowded") / "night.json"
    Replay.record(game, 0, [game.action_index(move) for move in moves], ["person", "random-v0"]).save(path)
    with serve("replay", path, "--browser") as address:
        yield address, len(moves)


@slow
@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["1280", "390"])
def test_a_crowded_table_stays_in_view_and_all_its_terms_are_in_the_help(chromium, crowded, size):
    address, last = crowded
    with visit(chromium, address, size) as page:
        page.get_by_role("button", name="Last move").click()
        expect(page.locator(".status")).to_have_text(f"Move {last} of {last}")
        page.get_by_role("button", name="Play on as person").click()
        settle(page)
        look(page, "crowded")
        assert page.locator("#playlists .strip").count() == 9
        assert in_view(page, "#playlists .strip, .gauges, #near .queue .piece, #near .hand .piece")

        piece(page, "hand:0:vinyl-crackle").click()
        look(page, "swap")
        page.click('[data-action^="swap"]')
        expect(page.locator("#log")).to_contain_text("queues Vinyl Crackle in its place")
        settle(page, last)
        piece(page, "crate:0").click()
        look(page, "crate")
        headings = page.locator(
            "#table h3 > :first-child, #table .end, .pile > span, .band > span, .move b"
        ).all_text_contents()
        page.keyboard.press("Escape")
        page.locator('#mixer [data-term="Curfew"]').click()
        assert in_view(page, '#help dt[data-term="Curfew"]')
        look(page, "term")
        explained = page.inner_text("#glossary").lower()
        assert [text for text in headings if re.search("[a-z]+", text.lower())[0] not in explained] == []
        terms = page.locator("[data-term]").evaluate_all(
            "all => all.map((one) => [one.tagName, one.dataset.term])"
        )
        assert {term for _, term in terms} == {term for tag, term in terms if tag == "DT"}


# What no scrolling brings into view, and each label of an end that is not beside that end's song.
UNREACHABLE = """() => {
  const table = document.querySelector("#table"), hand = table.querySelector("#near .hand .items");
  const unseen = new Set(table.querySelectorAll(".booth .piece, .lanes .piece"));
  const middle = (one) => {
    const box = one.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  for (let top = 0; top <= table.scrollHeight; top += 10) {
    for (let row = 0; row <= hand.scrollHeight; row += 30) {
      [table.scrollTop, hand.scrollTop] = [top, row];
      for (const one of unseen) one.contains(document.elementFromPoint(...middle(one))) && unseen.delete(one);
    }
  }
  for (const line of table.querySelectorAll(".line:has(.piece)")) {
    for (const end of [0, -1]) {
      const [label, song] = [".end", ".piece"].map((kind) => [...line.querySelectorAll(kind)].at(end));
      if (Math.abs(middle(label)[1] - middle(song)[1]) > 5) unseen.add(label);
    }
  }
  return [...unseen].map((one) => one.ariaLabel ?? one.textContent);
}"""


@slow
def test_on_a_short_phone_scrolling_reaches_every_card_and_each_end_is_beside_its_song(chromium, crowded):
    with visit(chromium, crowded[0], (390, 664)) as page:
        page.get_by_role("button", name="Last move").click()
        page.wait_for_selector(f'#room[data-step="{crowded[1]}"]')
        for height in 664, 560, 500:
            page.set_viewport_size({"width": 390, "height": height})
            page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")
            assert page.evaluate(UNREACHABLE) == []
            look(page, f"short-{height}")


@slow
def test_a_card_stays_open_while_the_game_moves_on(chromium, crowded):
    with visit(chromium, crowded[0]) as page:
        page.get_by_role("slider").fill("10")
        page.locator("#far .effects .piece", has_text="Sync Button").click()
        for number in range(11, crowded[1] + 1):  # an older card runs out, and then this one
            page.keyboard.press("ArrowRight")
            page.wait_for_selector(f'#room[data-step="{number}"]')
            assert page.inner_text(".details h2") == "Sync Button"
        expect(page.locator(".details")).to_contain_text("It has since left")


@slow
def test_another_replay_on_the_port_of_an_open_tab_starts_from_its_beginning(chromium, tmp_path):
    record(make_game("til_dawn")).save(tmp_path / "dawn.json")
    record(make_game("duel")).save(tmp_path / "duel.json")
    with contextlib.ExitStack() as servers:
        address = servers.enter_context(serve("replay", tmp_path / "dawn.json", "--browser"))
        with visit(chromium, address) as page:
            expect(page.locator(".reading")).to_contain_text("Expected reward")
            expect(page.get_by_role("heading", level=1)).to_have_accessible_name("Spin til Dawn")
            expect(page.locator("#inspector")).to_contain_text("Earn 172 hope")
            page.get_by_label("Seen by").select_option("2")
            page.get_by_role("slider").fill("4")
            page.evaluate(
                "async () => { while (!history.state?.number) await new Promise((go) => setTimeout(go)); }"
            )
            servers.close()
            port = address.strip("/").rpartition(":")[2]
            servers.enter_context(serve("replay", tmp_path / "duel.json", "--browser", "--port", port))
            page.get_by_role("button", name="Next move").click()
            expect(page.locator(".status")).to_contain_text("Move 0 of")
            assert page.locator(".plate h2").all_inner_texts() == ["dj-1", "dj-0"]
            expect(page).to_have_title("Spin")
            expect(page.get_by_label("Seen by")).to_have_value("0")
